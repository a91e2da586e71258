"""`where` for large arrays. It answers NotImplemented for what it does not cover."""

from functools import cache
from typing import Any

import numpy as np

from ..dtypes import Array
from .native import KERNELS, bits_of, is_builtin, simd


def where(condition: Array, *choices: Any) -> Any:
    """Without a branch for each element, half of which a processor would guess wrong."""
    if condition.dtype != np.bool or not all(map(_is_real, choices)):
        return NotImplemented
    dtype = np.result_type(*choices)
    if not all(_holds(dtype, choice) for choice in choices if type(choice) is int):
        return NotImplemented
    kernel = _where(dtype.num, bits_of(dtype))
    return kernel(condition, *[np.asarray(choice, dtype) for choice in choices])


def _is_real(choice: Any) -> bool:
    if type(choice) is np.ndarray or isinstance(choice, np.generic):
        dtype = choice.dtype
        return is_builtin(dtype) and dtype.char in "?bBhHiIlLqQefd" and not dtype.metadata
    return type(choice) is float or (type(choice) is int and abs(choice) <= 2**24)


def _holds(dtype: np.dtype[Any], number: int) -> bool:
    """True only where no dtype's range needs a look; NumPy decides on the other numbers."""
    return 0 <= number < 128 or (dtype.itemsize >= 4 and (number >= 0 or dtype.kind != "u"))


@cache
def _where(number: int, bits: str) -> Any:
    types = bytes([0, number, number, number])
    return simd.make_ufunc("where", None, types, KERNELS[f"where_{bits}"])
