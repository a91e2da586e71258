"""How far the runtime's floats may be from the desktop's. docs/check.md states the rule."""

import math
from dataclasses import dataclass

import numpy as np

# By a float's bytes: the error allowed as a part of the element, and of the array's largest.
_RTOL = {2: 2e-3, 4: 1e-4, 8: 1e-9}
_NEAR_ZERO = {2: 1e-3, 4: 1e-6, 8: 1e-13}


@dataclass(frozen=True)
class Tolerance:
    rtol: float | None = None
    atol: float | None = None

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if limit is not None and not 0 <= limit < math.inf:
                raise ValueError(f"{name}: expected a finite number, 0 or more; got {limit}")

    @np.errstate(all="ignore")
    def exceeded(self, desktop: np.ndarray, runtime: np.ndarray, precision: int = 8) -> np.ndarray:
        """Which of two flat arrays' finite floats are too far apart. `precision` is in bytes."""
        eps, precision = np.finfo(desktop.dtype).eps, min(precision, desktop.real.itemsize)
        desktop = desktop.astype(np.result_type(desktop, np.float64))
        errors, sizes = np.abs(desktop - runtime), np.abs(desktop)
        unequal = np.concatenate([desktop[errors > 0], runtime[errors > 0]])
        # Float32's values stay as rough in `float(x)`. Unlike 20000.5, they use all 24 bits.
        last_bits = np.append(unequal, desktop).astype("c8").view("u4") % 16
        if np.array_equal(unequal, unequal.astype("c8")) and last_bits.any():
            precision = min(precision, 4)
        rtol = _RTOL[precision] if self.rtol is None else self.rtol
        # Rounding does not turn a whole number into another, where there is room for fractions.
        if self.rtol is None and np.all((unequal == unequal.round()) & (abs(unequal) < 0.1 / eps)):
            rtol = 0
        over: np.ndarray = errors > (self.atol or 0) + rtol * sizes
        if self.atol is not None or not over.any():
            return over

        # What cancellation leaves is near zero, and has the rounding error of larger values.
        seen = 10 * np.sort(np.append(errors[~over], [0, 0, 0]))[-3]
        possible = _NEAR_ZERO[precision] * sizes.max()
        # But that error has no direction. For a few float64s, one direction may be chance.
        is_most = 2 * over.sum() > max(over.size, 16)
        desktop, runtime = desktop[over], runtime[over]
        keeps_sign = (runtime * np.sign(desktop).conj()).real > 0
        growth = np.mean(np.sign(abs(runtime) - abs(desktop)) * keeps_sign)
        if is_most and max(abs(growth), abs(np.sign(runtime - desktop).mean())) > 0.9:
            return over
        if precision < 8 and abs(growth) == 1:
            possible = 0
        return np.asarray(over & (errors > min(max(seen, possible), rtol * sizes.max())))
