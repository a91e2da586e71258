"""Matrix products, and scales and biases along an axis."""

from collections.abc import Sequence

from ...errors import FormatError
from ..arithmetic import apply, floats, numbers, unify
from ..dims import agree, broadcast, product
from ..graph import INT32, Value, emit
from ..layout import regroup, reshape, transpose, unsqueeze
from ..registry import flag, ignored, integer, operator
from ..vectors import join, size_of
from .activations import FUSED, activate


def _swap_last_axes(x: Value) -> Value:
    if x.rank < 2:
        raise FormatError(f"cannot transpose an operand of shape {list(x.shape)}")
    return transpose(x, (*range(x.rank - 2), x.rank - 1, x.rank - 2))


def _multiply(
    a: Value,
    b: Value,
    bias: Value | None,
    transpose_a: bool,
    transpose_b: bool,
    zero_points: Sequence[Value],
) -> Value:
    if not zero_points:
        a, b = floats(a), floats(b)
    left = _swap_last_axes(a) if transpose_a else a
    right = _swap_last_axes(b) if transpose_b else b
    biases = [] if bias is None else [reshape(floats(bias), [-1])]
    if left.dims is None:
        return _with_bias(emit("MatMul", [left, right], None), biases)
    inner = right.axis(-min(right.rank, 2))
    agree([left.shape[left.axis(-1)], right.shape[inner]], "the inner lengths of the operands")
    columns = right.shape[inner + 1 :]
    dims = (*broadcast([left.shape[:-2], right.shape[:-2]]), *left.shape[-2:-1], *columns)
    for each in biases:
        agree([each.shape[0], product(columns)], "the lengths of the bias and the result's rows")
    if zero_points:
        return emit("MatMulInteger", [left, right, *zero_points], dims, dtype=INT32)
    if a.rank == b.rank == 2:
        return emit("Gemm", [a, b, *biases], dims, transA=transpose_a, transB=transpose_b)
    return _with_bias(emit("MatMul", [left, right], dims), biases)


def _with_bias(y: Value, biases: list[Value]) -> Value:
    return apply("Add", y, *biases) if biases else y


@operator("MatMulFusion", transpose_a=flag(), transpose_b=flag(), activation_type=FUSED)
def matmul(
    a: Value,
    b: Value,
    bias: Value | None = None,
    *,
    transpose_a: bool,
    transpose_b: bool,
    activation_type: str,
    zero_points: Sequence[Value],
) -> Value:
    return activate(_multiply(a, b, bias, transpose_a, transpose_b, zero_points), activation_type)


@operator("FullConnection", has_bias=flag(), use_axis=flag(), axis=integer(), activation_type=FUSED)
def full_connection(
    x: Value,
    weight: Value,
    bias: Value | None = None,
    *,
    has_bias: bool,
    use_axis: bool,
    axis: int,
    activation_type: str,
    zero_points: Sequence[Value],
) -> Value:
    if weight.rank != 2 or not weight.shape[1]:
        raise FormatError(f"expected a weight of shape [out, in], got {list(weight.shape)}")
    if has_bias and bias is None:
        raise FormatError("has_bias is set, but there is no third input")
    if use_axis:
        axis = x.axis(axis)
        depth = agree([product(x.shape[axis:]), weight.shape[1]], "the input's and weight's depth")
        lengths = join([size_of(x, *range(axis)), x.graph.integers([weight.shape[1]])])
        rows = regroup("Reshape", x, lengths, (*x.shape[:axis], depth))
    elif x.dims and x.dims[1:] == weight.shape[1:]:
        rows = x
    else:
        rows = reshape(x, [-1, weight.shape[1]])
    return activate(_multiply(rows, weight, bias, False, True, zero_points), activation_type)


def _along(x: Value, parameter: Value, axis: int) -> Value:
    """A parameter whose first axis is lined up with `axis` of `x`."""
    if product(parameter.shape) == 1:
        return reshape(parameter, [])
    covered = x.shape[axis : axis + parameter.rank]
    if len(covered) < parameter.rank:
        raise FormatError(
            f"shape {list(parameter.shape)} does not fit {list(x.shape)} from axis {axis} on"
        )
    for lengths in zip(covered, parameter.shape, strict=True):
        agree(lengths, "the lengths of the input and the parameter")
    return unsqueeze(parameter, range(parameter.rank, x.rank - axis))


@operator("ScaleFusion", axis=integer(), activation_type=FUSED)
def scale(
    x: Value, factor: Value, offset: Value | None = None, *, axis: int, activation_type: str
) -> Value:
    y = apply("Mul", floats(x), _along(x, floats(factor), x.axis(axis)))
    if offset is not None:
        y = apply("Add", y, _along(x, floats(offset), x.axis(axis)))
    return activate(y, activation_type)


@operator("BiasAdd", format=ignored())
def bias_add(x: Value, bias: Value) -> Value:
    return apply("Add", *unify(numbers(x), _along(x, reshape(bias, [-1]), x.axis(-1))))
