"""Quantised averages, rounded as a device rounds them.

Most classifiers end in one, where each step counts in the scores.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .arithmetic import apply
from .dims import product
from .graph import FLOAT, Value
from .registry import Operator
from .rounding import Rounding
from .steps import Grid, Steps, quantise, real
from .vectors import fixed

# Means of an even count are often ties.
_TIES_UP = 2**-15


def pool(op: Operator, x: Steps, attributes: Mapping[str, Any], grid: Grid) -> Steps:
    (mean,) = op.run([x.counted()], attributes)
    step = np.asarray(grid.scale / x.grid.scale, FLOAT)
    return Steps(
        quantise(apply("Add", real(mean), _TIES_UP), grid._replace(scale=step)).stored, grid
    )


def mean_of_planes(
    op: Operator, x: Steps, axes: Value, attributes: Mapping[str, Any], grid: Grid
) -> Steps | None:
    """None for any reduction but the mean over an image's fixed height and width."""
    if attributes["mode"] != "Mean" or attributes["reduce_to_end"]:
        return None
    dims = x.stored.dims or ()
    count = product(dims[1:3]) if len(dims) == 4 else None
    if not count or sorted(fixed(axes, "the axes")) != [1, 2]:
        return None
    # A device sums the stored int8 values, and cuts what the zero points add to a whole number.
    signed = Steps(x.stored, x.grid._replace(zero=np.array(128))).counted()
    (sums,) = op.run([signed, axes], {**attributes, "mode": "Sum"})
    ratio = np.float64(x.grid.scale) / grid.scale
    offset = int(grid.zero - 128 - (x.grid.zero - 128) * ratio)
    rounding = Rounding.of(np.asarray(ratio / count), keeps_negatives=True)
    first = apply("Round", apply("Mul", real(sums), float(rounding.gain)))
    mean = apply("Add", apply("Round", apply("Div", first, float(rounding.step))), offset)
    return Steps(quantise(mean, Grid(np.ones((), FLOAT), np.array(128))).stored, grid)
