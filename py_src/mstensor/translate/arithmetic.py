"""Casts and element-wise nodes. Small operands that are known are computed here and now."""

import numpy as np

from ..dtypes import DATA_TYPES
from ..errors import FormatError
from ..onnx.types import NUMBERS
from .dims import broadcast, product
from .folding import fold, fold_cast
from .graph import BOOL, FLOAT, INT32, INT64, MAX_TRACKED_ELEMENTS, Attribute, DType, Value, emit
from .layout import as_stored_like, inverse, transpose

# Each type, and the one that it is computed in: the browser's engine has few kernels for others.
_CARRIERS: dict[DType, DType] = {
    np.dtype(name): carrier
    for carrier, names in [
        (BOOL, ["bool"]),
        (INT32, ["int8", "uint8", "int16", "uint16", "int32"]),
        (INT64, ["uint32", "int64"]),
        (FLOAT, ["float16", "float32", "float64"]),
    ]
    for name in names
}
# The same types by their number in a model file.
NUMBERED_TYPES: dict[int, DType] = {DATA_TYPES[dtype]: dtype for dtype in _CARRIERS}
_COMPARISONS = frozenset({"Equal", "Less", "LessOrEqual", "Greater"})


def cast(x: Value, dtype: DType) -> Value:
    if dtype not in _CARRIERS:
        raise FormatError(f"type {dtype} is not supported")
    if x.dtype == dtype:
        return x
    if x.widened:
        return cast(x.widened, dtype)
    if x.transposed:
        return transpose(cast(x.transposed[0], dtype), x.transposed[1])
    # A large constant is left to the engine, so that a few nodes cannot multiply a file's size.
    result = emit("Cast", [x], x.dims, dtype=dtype, known=fold_cast(x, dtype), to=NUMBERS[dtype])
    if result.data is None and np.can_cast(x.dtype, dtype) and dtype != np.float64:
        result.widened = x
    return result


def carried(x: Value) -> Value:
    """`x` in the type that it is computed in."""
    return cast(x, _CARRIERS.get(x.dtype, x.dtype))


def floats(x: Value) -> Value:
    if x.dtype != FLOAT:
        raise FormatError(f"expected an input of floats, got {x.dtype}")
    return x


def numbers(x: Value) -> Value:
    return cast(x, INT32) if x.dtype == BOOL else x


def unify(*values: Value) -> list[Value]:
    """The values in the widest of their types."""
    dtype = max((value.dtype for value in values), key=[BOOL, INT32, INT64, FLOAT].index)
    return [cast(value, dtype) for value in values]


def scalar(like: Value, number: float) -> Value:
    return like.graph.constant(np.array(number, like.dtype))


def apply(op: str, x: Value, *others: Value | float, **attributes: Attribute) -> Value:
    """An operator that broadcasts operands of one type. A number takes the type of `x`."""
    operands = [other if isinstance(other, Value) else scalar(x, other) for other in others]
    return _broadcasting(op, [x, *operands], BOOL if op in _COMPARISONS else x.dtype, attributes)


def select(condition: Value, a: Value, b: Value) -> Value:
    if a.dtype == BOOL:
        return cast(select(condition, numbers(a), numbers(b)), BOOL)
    return _broadcasting("Where", [condition, a, b], a.dtype, {})


def _broadcasting(
    op: str, operands: list[Value], dtype: DType, attributes: dict[str, Attribute]
) -> Value:
    if any(operand.dims is None for operand in operands):
        return emit(op, operands, None, dtype=dtype, known=None, **attributes)
    dims = broadcast([operand.shape for operand in operands])
    for operand in operands:
        if operand.transposed and operand.rank == len(dims):
            order = operand.transposed[1]
            stored = [as_stored_like(each, order) for each in operands]
            stored_dims = [dims[axis] for axis in inverse(order)]
            result = emit(op, stored, stored_dims, dtype=dtype, known=None, **attributes)
            return transpose(result, order)
    known = fold(op, operands) if (product(dims) or 0) <= MAX_TRACKED_ELEMENTS else None
    return emit(op, operands, dims, dtype=dtype, known=known, **attributes)
