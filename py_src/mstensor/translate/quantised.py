"""Runs the operators, which are written for real values, on quantised tensors.

Products and averages have ways of their own. Elsewhere inputs are dequantised and results quantised
again: the engine knows that pattern, and runs what it can of it on the integers.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from . import averages
from .graph import FLOAT, Value
from .products import WEIGHTED, dynamic_product, static_product
from .registry import Operator
from .steps import DynamicSteps, Grid, Operand, Steps, clamp, quantise, real

# The engine has integer kernels for these, even with a constant.
_BINARY = ("AddFusion", "MulFusion")
_BOUNDS = {"RELU": (0, math.inf), "RELU6": (0, 6)}


def run(
    op: Operator,
    inputs: Sequence[Operand],
    attributes: Mapping[str, Any],
    grids: Sequence[Grid | None],
) -> list[Operand]:
    """The node's results, each on its grid if it has one."""
    grid = grids[0]
    bounds = _BOUNDS.get(attributes.get("activation_type", "")) if grid else None
    if bounds and op.name != "Activation":
        # Between the operator and the rounding, it would hide the pattern.
        attributes = {**attributes, "activation_type": "NO_ACTIVATION"}
    if grid and attributes.get("coordinate_transform_mode") == "half_pixel":
        # A device's integer Resize has no such mode.
        attributes = {**attributes, "coordinate_transform_mode": "asymmetric"}
    results = []
    for y, own in zip(_results(op, inputs, attributes, grid, bool(bounds)), grids, strict=False):
        if own and isinstance(y, Value) and y.dtype == FLOAT:
            y = quantise(y, own)
        results.append(clamp(y, *bounds) if bounds and isinstance(y, Steps) else y)
    return results


def _results(
    op: Operator,
    inputs: Sequence[Operand],
    attributes: Mapping[str, Any],
    grid: Grid | None,
    is_clamped: bool,
) -> Sequence[Operand]:
    match inputs:
        case [Steps() as x] if grid and op.name == "QuantDTypeCast":
            # Between int8 and uint8, a device only shifts by 128.
            is_shift = x.grid.matches(grid) or attributes["src_t"] != attributes["dst_t"]
            return [Steps(x.stored, grid) if is_shift else x.real()]
        case [DynamicSteps() as dynamic, Steps() as weight, *biases] if op.name == "MatMulFusion":
            if y := dynamic_product(dynamic, weight, biases, attributes):
                return [y]
        case [Steps() as x, Steps() as weight, *biases] if (
            grid and op.name in WEIGHTED and x.grid.axis is None
        ):
            signed = bool(grid.zero) and not is_clamped
            if steps := static_product(op, x, weight, biases, attributes, grid, signed):
                return [steps]
        case [Steps() as x] if grid and op.name == "AvgPoolFusion":
            return [averages.pool(op, x, attributes, grid)]
        case [Steps() as x, Value() as axes] if grid and op.name == "ReduceFusion":
            if steps := averages.mean_of_planes(op, x, axes, attributes, grid):
                return [steps]
    if not grid or op.name in WEIGHTED:
        return op.run([real(each) for each in inputs], attributes)
    return op.run([_fusable(each, op.name in _BINARY) for each in inputs], attributes)


def _fusable(x: Operand, takes_constants: bool) -> Value:
    if isinstance(x, Steps) and (takes_constants or x.stored.data is None):
        return x.fusable()
    return real(x)
