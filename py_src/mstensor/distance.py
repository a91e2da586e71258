"""How far one array is from another, for `check`, `compare` and the workbench."""

import math
from decimal import Decimal

import numpy as np

from .dtypes import Array


def gap_between(x: Array, y: Array) -> Array:
    """`x - y` in float64 or wider. The same NaN or infinity on both sides is no gap."""
    with np.errstate(all="ignore"):
        gap: Array = np.subtract(x, y, dtype=np.result_type(x, y, np.float64))
        if x.dtype.kind in "iu" and y.dtype.kind in "iu" and 8 in (x.itemsize, y.itemsize):
            # float64 rounds such integers, so a small gap is taken from their wrapping difference.
            wrapped = np.subtract(x.astype(np.uint64), y.astype(np.uint64)).astype(np.int64)
            gap = np.where(np.abs(gap) < 2.0**62, wrapped, gap)
        else:
            gap = np.where((x == y) | (np.isnan(x) & np.isnan(y)), 0, gap)
    return gap


class Distance:
    """The figures for two real arrays, which `add` takes whole or block by block.

    They are over the places where both are finite, and NaN where that leaves them undefined.

    >>> distance = Distance().add(np.float32([3, 4]), np.float32([3, 5]))
    >>> distance.largest, distance.largest_at, distance.error
    (1.0, 1, 0.2)
    """

    def __init__(self) -> None:
        self.size = self.differing = 0
        # The places where either is not finite, and those of them that differ.
        self.skipped = self.skipped_differing = 0
        # The largest absolute gap, and its flat index.
        self.largest, self.largest_at = 0.0, 0
        # Decimal has the range for sums of squares of any float64.
        self._xx = self._yy = self._xy = self._gaps = self._squares = Decimal()

    def add(self, x: Array, y: Array) -> "Distance":
        """Take the next elements of both arrays."""
        x, y = x.reshape(-1), y.reshape(-1)
        gap = np.abs(gap_between(x, y))
        self.differing += int(np.count_nonzero(gap))
        finite = np.isfinite(x) & np.isfinite(y)
        if not finite.all():
            self.skipped += int(np.count_nonzero(~finite))
            self.skipped_differing += int(np.count_nonzero(gap[~finite]))
            x, y, gap = (np.where(finite, each, 0) for each in (x, y, gap))
        if gap.max(initial=0) > self.largest:
            self.largest, self.largest_at = float(gap.max()), self.size + int(gap.argmax())
        self.size += x.size
        (x, x_unit), (y, y_unit), (gap, unit) = map(_scaled, (x, y, gap))
        self._xx += Decimal(float(x @ x)) * x_unit**2
        self._yy += Decimal(float(y @ y)) * y_unit**2
        self._xy += Decimal(float(x @ y)) * x_unit * y_unit
        self._gaps += Decimal(gap.sum()) * unit
        self._squares += Decimal(float(gap @ gap)) * unit**2
        return self

    @property
    def mean(self) -> float:
        """Of the absolute gaps."""
        count = self.size - self.skipped
        return float(self._gaps / count) if count else math.nan

    @property
    def rms(self) -> float:
        """The root of the mean squared gap."""
        count = self.size - self.skipped
        return float((self._squares / count).sqrt()) if count else math.nan

    @property
    def cosine(self) -> float:
        """Blind to a wrong scale, which `error` is not."""
        norms = (self._xx * self._yy).sqrt()
        return float(self._xy / norms) if norms else math.nan

    @property
    def error(self) -> float:
        """The norm of the gaps over that of the first array."""
        if not self._squares:
            return 0.0
        return float((self._squares / self._xx).sqrt()) if self._xx else math.inf


def _scaled(values: Array) -> tuple[Array, Decimal]:
    """Divided by a power of two, so that their squares neither overflow nor vanish."""
    wide = values.astype(np.float64)
    unit = math.ldexp(0.5, math.frexp(np.abs(wide).max(initial=0))[1])
    wide /= unit
    return wide, Decimal(unit)
