"""Runs the operators, which are written for real values, on quantised tensors.

Inputs are dequantised and results quantised again. The engine knows that pattern, and runs what it
can of it on the integers.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..errors import FormatError
from .arithmetic import apply, cast
from .dims import agree
from .graph import FLOAT, INT32, Value, emit
from .layout import TO_NCHW, TO_NHWC, reshape, transpose
from .operators.activations import activate
from .registry import Operator
from .steps import DynamicSteps, Grid, Steps, clamp, quantise

Operand: TypeAlias = Value | Steps | DynamicSteps

# They take an input, a weight and a bias.
_WEIGHTED = ("Conv2DFusion", "Conv2dTransposeFusion", "FullConnection", "MatMulFusion")
# The engine has integer kernels for these, even with a constant.
_BINARY = ("AddFusion", "MulFusion")
_BOUNDS = {"RELU": (0, math.inf), "RELU6": (0, 6)}


def real(x: Operand) -> Value:
    return x if isinstance(x, Value) else x.real()


def run(
    op: Operator,
    inputs: Sequence[Operand],
    attributes: Mapping[str, Any],
    grids: Sequence[Grid | None],
) -> list[Operand]:
    """The node's results, each on its grid if it has one."""
    first, grid = inputs[0], grids[0]
    if op.name == "QuantDTypeCast" and isinstance(first, Steps) and grid:
        # Between int8 and uint8, a device only shifts by 128.
        if first.grid.matches(grid) or attributes["src_t"] != attributes["dst_t"]:
            return [Steps(first.stored, grid)]
        return [quantise(first.real(), grid)]
    if op.name == "MatMulFusion" and (product := _dynamic_product(inputs, attributes)):
        return [product]
    bounds = _BOUNDS.get(attributes.get("activation_type", "")) if grid else None
    if bounds and op.name != "Activation":
        attributes = {**attributes, "activation_type": "NO_ACTIVATION"}
    if grid and attributes.get("coordinate_transform_mode") == "half_pixel":
        # A device's integer Resize has no such mode.
        attributes = {**attributes, "coordinate_transform_mode": "asymmetric"}
    if op.name in _WEIGHTED and isinstance(first, Steps) and isinstance(inputs[1], Steps):
        values = _weighted(op.name, first, inputs[1], inputs[2:], attributes, grid is not None)
    else:
        fuses = grid is not None and op.name not in _WEIGHTED
        values = [
            each.fusable()
            if fuses
            and isinstance(each, Steps)
            and (each.stored.data is None or op.name in _BINARY)
            else real(each)
            for each in inputs
        ]
    results: list[Operand] = []
    for y, grid in zip(op.run(values, attributes), grids, strict=False):
        if grid and isinstance(y, Value) and y.dtype == FLOAT:
            results.append(clamp(quantise(y, grid), *bounds) if bounds else quantise(y, grid))
        else:
            results.append(y)
    return results


def _weighted(
    name: str,
    x: Steps,
    weight: Steps,
    others: Sequence[Operand],
    attributes: Mapping[str, Any],
    has_grid: bool,
) -> list[Value]:
    if x.grid.axis is not None:
        return [real(each) for each in (x, weight, *others)]
    scaled = weight.grid._replace(scale=np.asarray(weight.grid.scale * x.grid.scale))
    biases = [_bias(each, scaled) for each in others]
    if not (
        has_grid
        and all(isinstance(each, Steps) for each in biases)
        and _is_fast(name, weight, attributes)
    ):
        # The weight takes over the input's scale, which saves a pass over the input.
        counted = Steps(x.stored, x.grid._replace(scale=np.ones((), FLOAT)))
        return [real(each) for each in (counted, Steps(weight.stored, scaled), *biases)]
    if name == "Conv2DFusion":
        pair = [transpose(each.transposed(TO_NCHW).fusable(), TO_NHWC) for each in (x, weight)]
    else:
        pair = [x.fusable(), weight.fusable()]
    return pair + [each.fusable() for each in biases if isinstance(each, Steps)]


def _bias(bias: Operand, grid: Grid) -> Operand:
    """A device adds an int32 bias to the sums as it is, whatever scale it claims."""
    stored = bias.stored if isinstance(bias, Steps) else bias
    if not isinstance(stored, Value) or stored.dtype != INT32:
        return real(bias)
    stored = reshape(stored, [-1])
    if grid.axis is not None:
        agree([stored.shape[0], grid.scale.size], "the counts of biases and the weight's scales")
    return Steps(stored, Grid(grid.scale, 0 * grid.zero, None if grid.axis is None else 0))


def _is_fast(name: str, weight: Steps, attributes: Mapping[str, Any]) -> bool:
    """Whether the engine has an integer kernel for it that beats its float one."""
    if name == "Conv2dTransposeFusion" or np.ptp(weight.grid.zero):
        return False
    # In a browser, a depthwise convolution takes three times as long on integers.
    return name != "Conv2DFusion" or attributes["group"] == 1


def _dynamic_product(inputs: Sequence[Operand], attributes: Mapping[str, Any]) -> Value | None:
    """A dynamically quantised input times a weight, on integers; None for any other product."""
    x, weight, *biases = inputs
    if not (isinstance(x, DynamicSteps) and isinstance(weight, Steps)):
        return None
    if weight.stored.rank != 2 or not x.stored.dims or attributes["transpose_a"]:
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
