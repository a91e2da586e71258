"""`where` and sorting, for large arrays. Each answers NotImplemented for what it does not cover."""

from functools import cache
from typing import Any

import numpy as np

from ..dtypes import Array
from .native import KERNELS, bits_of, simd

_KINDS = "uif"  # In the order of sort.c's.
_STABLE = ("stable", "mergesort")
# Among more float32 numbers than this, some are nearly always equal.
_MOST_WITHOUT_TIES = 4096


def where(condition: Array, *choices: Any) -> Any:
    """Without a branch for each element, half of which a processor would guess wrong."""
    if condition.dtype != np.bool or not all(map(_is_real, choices)):
        return NotImplemented
    dtype = np.result_type(*choices)
    if not all(_holds(dtype, choice) for choice in choices if type(choice) is int):
        return NotImplemented
    return _where(dtype.char)(condition, *[np.asarray(choice, dtype) for choice in choices])


def _is_real(choice: Any) -> bool:
    if type(choice) is np.ndarray or isinstance(choice, np.generic):
        return choice.dtype.char in "?bBhHiIlLqQefd" and not choice.dtype.metadata
    return type(choice) is float or (type(choice) is int and abs(choice) <= 2**24)


def _holds(dtype: np.dtype[Any], number: int) -> bool:
    """True only where no dtype's range needs a look; NumPy decides on the other numbers."""
    return 0 <= number < 128 or (dtype.itemsize >= 4 and (number >= 0 or dtype.kind != "u"))


@cache
def _where(letter: str) -> Any:
    dtype = np.dtype(letter)
    types = bytes([0, dtype.num, dtype.num, dtype.num])
    return simd.make_ufunc("where", None, types, KERNELS[f"where_{bits_of(dtype)}"])


def sort(array: Array, *arguments: Any, **options: Any) -> Any:
    if _stability(array, *arguments, **options) is None or not array.flags.carray:
        return NotImplemented
    if not _has_one_order(array):
        return NotImplemented
    try:
        _radix_sort(array, None)
    except MemoryError:
        return NotImplemented
    return None


def argsort(array: Array, *arguments: Any, **options: Any) -> Any:
    """NumPy's default sort leaves ties in an order of its own, so those are left to it."""
    is_stable = _stability(array, *arguments, **options)
    if is_stable is None or not (is_stable or _seems_free_of_ties(array)):
        return NotImplemented
    # NumPy's stable sort of narrow integers is a radix sort already.
    if array.itemsize < 4 or not _has_one_order(array):
        return NotImplemented
    try:
        values, places = array.copy(), np.empty(array.shape, np.int32)
        _radix_sort(values, places)
        return places.astype(int) if is_stable or not _has_ties(values) else NotImplemented
    except MemoryError:
        return NotImplemented


def _stability(
    array: Array,
    axis: object = -1,
    kind: object = None,
    order: object = None,
    *others: object,
    stable: object = None,
    **named: object,
) -> bool | None:
    """Whether the call asks for a stable sort; None if it is not one of ours."""
    is_last = type(axis) is int and axis in (-1, array.ndim - 1)
    is_real = array.dtype.char in "bBhHiIlLqQfd" and array.dtype.isnative
    if not (is_last and is_real and array.size) or order is not None or others or named:
        return None
    if kind is None:
        return bool(stable) if stable is None or type(stable) is bool else None
    is_known = type(kind) is str and kind in ("quicksort", *_STABLE)
    return kind in _STABLE if is_known and stable is None else None


def _has_one_order(array: Array) -> bool:
    """False with NaN or -0.0, which compare otherwise than their bits."""
    if array.dtype.kind != "f":
        return True
    minus_zero = -(2 ** (8 * array.itemsize - 1))
    return not np.isnan(array.max()) and array.view(f"i{array.itemsize}").min() != minus_zero


def _seems_free_of_ties(array: Array) -> bool:
    if array.dtype.kind != "f" or (array.itemsize == 4 and array.shape[-1] > _MOST_WITHOUT_TIES):
        return False
    row = array[(0,) * (array.ndim - 1)]
    return not _has_ties(np.sort(row[:: max(len(row) // 512, 16)]))


def _has_ties(ordered: Array) -> bool:
    return bool((ordered[..., 1:] == ordered[..., :-1]).any())


def _radix_sort(values: Array, places: Array | None) -> None:
    length = values.shape[-1]
    both_places = (0, 0) if places is None else (places, np.empty(length, np.int32))
    kernel, kind = KERNELS[f"sort_{bits_of(values.dtype)}"], _KINDS.index(values.dtype.kind)
    spare = np.empty(length, values.dtype)
    simd.run(kernel, values, spare, *both_places, values.size // length, length, kind)
