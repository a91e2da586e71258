"""Numbers as the page shows them. Text keeps 64-bit integers exact and float32 short."""

import math
from typing import Any

import numpy as np


def exact(value: np.generic) -> str:
    """The shortest text that reads back as this element."""
    return str(value)


def measure(value: Any, digits: int = 6) -> str:
    return f"{float(value):.{digits}g}"


def digits_within(low: Any, high: Any) -> int:
    """Enough to tell apart the values from `low` to `high`, however far from zero they lie."""
    span, size = float(high) - float(low), max(abs(float(low)), abs(float(high)))
    return int(min(max(6, 4 + math.log10(size / span)), 17)) if 0 < span < size else 6
