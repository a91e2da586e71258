"""Reductions of arrays with many short rows, where NumPy's iterator costs more than the loop."""

from functools import cache
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..dtypes import Array
from .native import KERNELS, LOOPS, NO_VALUE, is_builtin, simd

_FOLDED = {np.add: "iIlLqQfd", np.maximum: "bBhHiIlLqfd", np.minimum: "bBhHiIlLqfd"}
_SIGNATURES = {"fold_rows": "(n)->()", "fold_columns": "(m,n)->(n)"}
# NumPy converts a buffer at a time, and a fold converts all at once.
_MOST_CONVERTED = 2**23


def reduce(
    ufunc: np.ufunc,
    array: Array,
    axis: Any = 0,
    dtype: Any = None,
    out: object = None,
    keepdims: object = False,
    initial: object = NO_VALUE,
    where: object = True,
    *others: object,
    **named: object,
) -> Any:
    """Along the last axis, or along all the others; NotImplemented for any other call."""
    is_plain = out is None and initial is NO_VALUE and where is True and type(keepdims) is bool
    if ufunc not in _FOLDED or not is_plain or others or named or not _is_row_major(array):
        return NotImplemented
    if not all(type(each) is int for each in (axis if type(axis) is tuple else [axis])):
        return NotImplemented
    axes, last = normalize_axis_tuple(axis, array.ndim), array.ndim - 1
    if axes != (last,) and sorted(axes) != list(range(last)):
        return NotImplemented
    dtype = _result_dtype(ufunc, array.dtype) if dtype is None else np.dtype(dtype)
    if not _is_plain(dtype) or dtype.char not in _FOLDED[ufunc] or dtype.metadata:
        return NotImplemented
    if dtype != array.dtype and (
        array.size > _MOST_CONVERTED or not np.can_cast(array.dtype, dtype)
    ):
        return NotImplemented

    rows = array.reshape(-1, array.shape[-1])
    if axes == (last,):
        fold, first, rest, shape = "fold_rows", rows[:, 0], rows[:, 1:], array.shape[:-1]
    else:
        fold, first, rest, shape = "fold_columns", rows[0], rows[1:], array.shape[-1:]
    if keepdims:
        shape = tuple(1 if each in axes else length for each, length in enumerate(array.shape))
    result = np.empty(shape, dtype)
    flat = result.ravel()
    # As NumPy does, a sum starts from 0 and an extreme from the first element.
    flat[:], rest = (0, rows) if ufunc is np.add else (first, rest)
    _folding(fold, ufunc, dtype.char)(rest, flat)
    return result


def _is_plain(dtype: np.dtype[Any]) -> bool:
    return is_builtin(dtype) and dtype.kind in "biuf" and dtype.isnative


def _is_row_major(array: Array) -> bool:
    if not _is_plain(array.dtype) or not array.flags.aligned:
        return False
    return array.flags.c_contiguous or (array.ndim == 2 and array.strides[0] > array.strides[1] > 0)


def _result_dtype(ufunc: np.ufunc, dtype: np.dtype[Any]) -> np.dtype[Any]:
    if ufunc is np.add and dtype.char in "?bBhHiIlL":
        return np.dtype(np.uint if dtype.kind == "u" else np.int_)
    return dtype


@cache
def _folding(fold: str, ufunc: np.ufunc, letter: str) -> Any:
    types = bytes(2 * [np.dtype(letter).num])
    return simd.make_ufunc("reduce", _SIGNATURES[fold], types, KERNELS[fold], LOOPS[ufunc, letter])
