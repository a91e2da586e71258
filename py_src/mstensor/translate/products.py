"""Quantised convolutions and matrix products, each in the form that a browser runs fastest."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import FormatError
from .arithmetic import apply, cast
from .dims import agree, product
from .graph import FLOAT, INT32, Value, emit
from .layout import TO_NCHW, TO_NHWC, reshape, transpose
from .operators.activations import activate
from .steps import UINT8, DynamicSteps, Grid, Operand, Steps, quantise, real

# They take an input, a weight and a bias.
WEIGHTED = ("Conv2DFusion", "Conv2dTransposeFusion", "FullConnection", "MatMulFusion")
# Floats are faster for a matrix of fewer rows, and for a convolution with shorter sums.
_LEAST_ROWS = 4
_LEAST_TERMS = 48


def weighted_inputs(
    name: str,
    x: Steps,
    weight: Steps,
    biases: Sequence[Operand],
    attributes: Mapping[str, Any],
    has_grid: bool,
) -> list[Value]:
    """Real values, in a form that has the engine compute on integers where that pays."""
    scaled = weight.grid._replace(scale=np.asarray(weight.grid.scale * x.grid.scale))
    biases = [_bias(each, scaled) for each in biases]
    counted = [each for each in biases if isinstance(each, Steps)]
    if not (has_grid and len(counted) == len(biases) and _pays(name, x, weight, attributes)):
        # The weight takes over the input's scale, which saves a pass over the input.
        unscaled = Steps(x.stored, x.grid._replace(scale=np.ones((), FLOAT)))
        return [real(each) for each in (unscaled, Steps(weight.stored, scaled), *biases)]
    if name == "Conv2DFusion":
        pair = [transpose(each.transposed(TO_NCHW).fusable(), TO_NHWC) for each in (x, weight)]
    else:
        pair = [x.fusable(), weight.fusable()]
    return pair + [each.fusable() for each in counted]


def pointwise(
    x: Steps, weight: Steps, biases: Sequence[Operand], attributes: Mapping[str, Any], grid: Grid
) -> Steps | None:
    """A convolution that only mixes channels; None for any other.

    The engine's QLinearConv would round element by element, and change the layout there and back.
    """
    settings = (attributes["group"], attributes["stride"], weight.stored.shape[1:-1])
    offsets = [each for bias in biases if isinstance(each := _bias(bias, weight.grid), Steps)]
    is_plain = weight.grid.axis in (None, 0) and not np.ptp(weight.grid.zero)
    if settings != (1, (1, 1), (1, 1)) or any(attributes["pad_list"]):
        return None
    if not (is_plain and weight.stored.data is not None and len(offsets) == len(biases)):
        return None
    image, kernel = (transpose(each.stored, TO_NCHW) for each in (x, weight))
    agree([image.shape[1], kernel.shape[1]], "the channels of the input and the weight")
    channels = len(weight.stored.data)
    zeros = [image.graph.constant(np.array(each.grid.zero.flat[0], UINT8)) for each in (x, weight)]
    dims = (image.shape[0], channels, *image.shape[2:])
    sums = cast(emit("ConvInteger", [image, kernel, *zeros], dims, dtype=INT32), FLOAT)
    for each in offsets:
        sums = apply("Add", sums, cast(reshape(each.stored, [channels, 1, 1]), FLOAT))
    step = np.full(channels, grid.scale / (weight.grid.scale * x.grid.scale))
    stored = quantise(sums, Grid(step, np.full(channels, grid.zero), axis=1)).stored
    return Steps(transpose(stored, TO_NHWC), grid)


def dynamic_product(
    x: DynamicSteps, weight: Steps, biases: Sequence[Operand], attributes: Mapping[str, Any]
) -> Value | None:
    """A dynamically quantised input times a matrix, on integers; None for any other product."""
    if weight.stored.rank != 2 or attributes["transpose_a"]:
        return None
    if not (x.stored.dims and _has_many_rows(x.stored)):
        return None
    weight = weight.transposed((1, 0) if attributes["transpose_b"] else (0, 1))
    matrix, (scale, zero, axis), graph = weight.stored, weight.grid, weight.stored.graph
    if axis == 0:
        raise FormatError("expected the weight's quant params along its columns")
    agree([x.stored.shape[-1], matrix.shape[0]], "the inner lengths of the operands")
    sums = emit(
        "MatMulInteger",
        [x.stored, matrix, None, graph.constant(zero.astype(matrix.dtype))],
        (*x.stored.shape[:-1], matrix.shape[1]),
        dtype=INT32,
    )
    # What the input's lowest value adds to each column.
    totals = emit("ReduceSum", [weight.real(), graph.integers([0])], matrix.shape[1:], keepdims=0)
    offset = apply("Mul", totals, x.lowest)
    for bias in biases:
        offset = apply("Add", offset, reshape(cast(real(bias), FLOAT), [-1]))
    y = apply("Mul", cast(sums, FLOAT), apply("Mul", x.scale, graph.constant(scale)))
    return activate(apply("Add", y, offset), attributes["activation_type"])


def _bias(bias: Operand, grid: Grid) -> Operand:
    """A device adds an int32 bias to the sums as it is, whatever scale it claims."""
    stored = bias.stored if isinstance(bias, Steps) else bias
    if not isinstance(stored, Value) or stored.dtype != INT32:
        return real(bias)
    stored = reshape(stored, [-1])
    if grid.axis is not None:
        agree([stored.shape[0], grid.scale.size], "the counts of biases and the weight's scales")
    return Steps(stored, Grid(grid.scale, 0 * grid.zero, None if grid.axis is None else 0))


def _pays(name: str, x: Steps, weight: Steps, attributes: Mapping[str, Any]) -> bool:
    """The engine has no fast integer kernel for groups, and none for differing zero points."""
    if name == "Conv2dTransposeFusion" or np.ptp(weight.grid.zero):
        return False
    if name != "Conv2DFusion":
        return _has_many_rows(x.stored)
    return attributes["group"] == 1 and (product(weight.stored.shape[1:]) or 0) >= _LEAST_TERMS


def _has_many_rows(x: Value) -> bool:
    rows = product(x.dims[:-1]) if x.dims else None
    return rows is None or rows >= _LEAST_ROWS
