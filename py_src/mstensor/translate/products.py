"""Quantised convolutions and matrix products, each in the form that a browser runs fastest."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..dtypes import Array
from ..errors import FormatError
from .arithmetic import apply, cast
from .dims import agree, product
from .graph import FLOAT, INT32, Value, emit
from .layout import reshape
from .operators.activations import activate
from .registry import Operator
from .rounding import Rounding
from .steps import UINT8, DynamicSteps, Grid, Operand, Steps, real

# They take an input, a weight and a bias.
WEIGHTED = ("Conv2DFusion", "Conv2dTransposeFusion", "FullConnection", "MatMulFusion")
# Floats are faster for a matrix of fewer rows.
_LEAST_ROWS = 4


def static_product(
    op: Operator,
    x: Steps,
    weight: Steps,
    biases: Sequence[Operand],
    attributes: Mapping[str, Any],
    grid: Grid,
    keeps_negatives: bool,
) -> Steps | None:
    """On integer sums, as a device computes it; None for a product that no device runs so."""
    bias, graph = _counted_bias(biases), x.stored.graph
    axis = _channel_axis(op.name, weight.stored, attributes)
    if bias is None or axis is None or weight.grid.axis not in (None, axis):
        return None
    channels = weight.stored.shape[axis]
    if biases:
        agree([bias.size, channels], "the counts of biases and channels")
    multiplier = np.asarray(x.grid.scale * weight.grid.scale, np.float64) / grid.scale
    rounding = Rounding.of(multiplier, keeps_negatives)
    if _integers_pay(op.name, x, weight, attributes):
        zeros = [graph.constant(np.array(each.grid.zero.flat[0], UINT8)) for each in (x, weight)]
        settings = {**attributes, "zero_points": zeros, "has_bias": False}
        (sums,) = op.run([x.stored, weight.stored], settings)
        return rounding.of_sums(cast(real(sums), FLOAT), bias, grid)
    # The weight and the bias take over the gain, which saves a pass over the result.
    scaled = Steps(weight.stored, weight.grid._replace(scale=np.asarray(rounding.gain)))
    offset = np.asarray((bias + rounding.nudge) * rounding.gain, FLOAT)
    inputs = [x.counted(), scaled.real(), graph.constant(np.full(channels or 1, offset))]
    (y,) = op.run(inputs, attributes)
    return rounding.of_scaled(real(y), grid)


def dynamic_product(
    x: DynamicSteps, weight: Steps, biases: Sequence[Operand], attributes: Mapping[str, Any]
) -> Value | None:
    """A dynamically quantised input times a matrix, on integers; None for any other product."""
    if weight.stored.rank != 2 or attributes["transpose_a"]:
        return None
    if not _has_many_rows(x.stored):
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


def _counted_bias(biases: Sequence[Operand]) -> Array | None:
    """A device adds an int32 bias to the sums as it is, whatever scale it claims."""
    if not biases:
        return np.zeros(())
    stored = biases[0] if isinstance(biases[0], Value) else biases[0].stored
    return stored.data.reshape(-1) if stored.data is not None and stored.dtype == INT32 else None


def _channel_axis(name: str, weight: Value, attributes: Mapping[str, Any]) -> int | None:
    """The weight's axis that becomes the result's last, if one does."""
    if weight.rank < 2:
        return None
    if name == "MatMulFusion":
        return weight.rank - (2 if attributes["transpose_b"] else 1)
    if name != "Conv2dTransposeFusion":
        return 0
    if attributes["group"] == 1:
        return weight.rank - 1
    return 0 if (attributes["group"], 1) == (weight.shape[0], weight.shape[-1]) else None


def _integers_pay(name: str, x: Steps, weight: Steps, attributes: Mapping[str, Any]) -> bool:
    """The engine has no fast integer kernel for groups, and none for differing zero points."""
    if name == "Conv2dTransposeFusion" or np.ptp(weight.grid.zero):
        return False
    return attributes["group"] == 1 if name == "Conv2DFusion" else _has_many_rows(x.stored)


def _has_many_rows(x: Value) -> bool:
    if not x.dims:
        return False
    rows = product(x.dims[:-1])
    return rows is None or rows >= _LEAST_ROWS
