"""Numbers as the page shows them. Text keeps 64-bit integers exact and float32 short."""

from typing import Any

import numpy as np


def exact(value: np.generic) -> str:
    """The shortest text that reads back as this element."""
    return str(value)


def measure(value: Any) -> str:
    return f"{float(value):.6g}"
