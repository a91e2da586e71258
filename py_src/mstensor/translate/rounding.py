"""Rounds a product's integer sums to steps exactly as a device does.

A device splits the multiplier into a mantissa and a right shift, and rounds after each. Rounding
once differs in only one element of a thousand, but later layers spread each such step until a
classifier's scores are dozens of steps off.
"""

from typing import NamedTuple

import numpy as np

from ..dtypes import Array
from .arithmetic import apply
from .graph import FLOAT, Value
from .steps import TIES_AWAY, Grid, Steps, quantise


class Rounding(NamedTuple):
    """The steps are `(sum + nudge) * gain / step`, rounded before the division too if `twice`."""

    nudge: Array
    gain: Array
    step: Array
    twice: bool

    @classmethod
    def of(cls, multiplier: Array, keeps_negatives: bool) -> "Rounding":
        """For one multiplier, or one for each channel."""
        shifted = np.ldexp(1.0, np.maximum(-np.frexp(multiplier)[1], 0))
        mantissa = multiplier * shifted
        if keeps_negatives:
            return cls(0 * mantissa, mantissa, shifted * TIES_AWAY, twice=True)
        # Above 0, all that the first rounding does is to add a half.
        nudge = np.where(shifted > 1, 0.5 / mantissa, 0)
        return cls(nudge, multiplier, np.ones_like(multiplier), twice=False)

    def of_sums(self, sums: Value, bias: Array, grid: Grid) -> Steps:
        y = apply("Add", sums, _floats(sums, bias + self.nudge))
        if self.twice:
            return self.of_scaled(apply("Mul", y, _floats(y, self.gain)), grid)
        return _divided(y, 1 / self.gain, grid)

    def of_scaled(self, y: Value, grid: Grid) -> Steps:
        """For sums that have had their bias, nudge and gain."""
        return _divided(apply("Round", y) if self.twice else y, self.step, grid)


def _floats(like: Value, values: Array) -> Value:
    return like.graph.constant(np.asarray(values, FLOAT))


def _divided(y: Value, step: Array, grid: Grid) -> Steps:
    """Channels are the last axis."""
    if (step == step.flat[0]).all():
        channels = Grid(np.asarray(step.flat[0], FLOAT), grid.zero)
    elif y.transposed:
        channels = Grid(step.astype(FLOAT), np.full(step.shape, grid.zero), y.rank - 1)
    else:
        # Along the innermost axis, the engine would quantise one element at a time.
        y, channels = apply("Div", y, _floats(y, step)), Grid(np.ones((), FLOAT), grid.zero)
    return Steps(quantise(y, channels).stored, grid)
