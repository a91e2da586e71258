"""Large products that never reach matmul's loop, rewritten so that they do.

Each answers NotImplemented for a call that it does not cover, and so for every wrong one.
"""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from ..dtypes import Array
from .native import einsumfunc, is_builtin, multiarray

_MULTIPLIED = "fdFDiIlLqQ"
# Planning an einsum costs as much as this many of its multiplications.
_PLANNING = 400_000
# A view has at most 2**31 elements, so a long signal goes in pieces of this many samples.
_PIECE = 2**18

# A planned einsum calls the plain one for its steps, and those must not be planned again.
_is_planned = False


def dot(a: Array, b: Array, out: object = None, *others: object, **named: object) -> Any:
    inner_axis = max(b.ndim - 2, 0)
    length = a.shape[-1]
    if others or named or length != b.shape[inner_axis] or not _are_numbers(a, b):
        return NotImplemented
    dtype = np.result_type(a, b)
    shape = a.shape[:-1] + b.shape[:inner_axis] + b.shape[inner_axis + 1 :]
    if dtype.char not in _MULTIPLIED:
        return NotImplemented
    if out is None:
        out = np.empty(shape, dtype)
    elif not (type(out) is np.ndarray and (out.shape, out.dtype) == (shape, dtype)):
        return NotImplemented
    if not out.flags.carray:
        return NotImplemented
    rows = a.reshape(-1, length)
    columns = (np.moveaxis(b, inner_axis, 0) if inner_axis else b).reshape(length, -1)
    np.matmul(rows, columns, out=out.reshape(len(rows), -1))
    return out


def inner(a: Array, b: Array, *others: object) -> Any:
    return NotImplemented if others else dot(a, b.swapaxes(-1, -2) if b.ndim > 1 else b)


def correlate(a: Array, v: Array, mode: object = "valid", *others: object, **named: object) -> Any:
    """The kernel times a matrix whose rows are the signal, each a sample later."""
    if others or named or a.ndim != 1 or v.ndim != 1 or not _are_numbers(a, v):
        return NotImplemented
    dtype, reach = np.result_type(a, v), len(v) - 1
    margins = {"valid": (0, 0), "same": (len(v) // 2, reach // 2), "full": (reach, reach)}
    if dtype.char not in "fd" or not isinstance(mode, str) or mode not in margins:
        return NotImplemented
    before, after = margins[mode]
    if before:
        # Zeros times an infinity would be NaN.
        if not np.isfinite(v).all():
            return NotImplemented
        signal = np.empty(before + len(a) + after, dtype)
        signal[:before] = signal[before + len(a) :] = 0
        signal[before : before + len(a)] = a
    else:
        signal = np.require(a, dtype, ["C", "A"])
    result = np.empty(len(signal) - reach, dtype)
    # A desktop's correlate reports no fault either.
    with np.errstate(all="ignore"):
        for start in range(0, len(result), _PIECE):
            out = result[start : start + _PIECE]
            windows = np.ndarray((len(v), len(out)), dtype, signal[start:], 0, 2 * signal.strides)
            np.matmul(v, windows, out=out)
    return result


def einsum(subscripts: object, *operands: Any, **options: Any) -> Any:
    if _is_planned or options or not (isinstance(subscripts, str) and _are_numbers(*operands)):
        return NotImplemented
    dtype = np.result_type(*operands)
    if dtype.char not in _MULTIPLIED or not _is_matrix_product(subscripts, operands):
        return NotImplemented
    return _by_matmul(subscripts, [operand.astype(dtype, copy=False) for operand in operands])


def _by_matmul(subscripts: str, operands: list[Array]) -> Any:
    global _is_planned
    _is_planned = True
    try:
        # A desktop's einsum reports no fault either.
        with np.errstate(all="ignore"):
            result: Array = np.einsum(subscripts, *operands, optimize=True)
    finally:
        _is_planned = False
    # A plan may add before it multiplies, which moves infinities and NaNs.
    if not np.isfinite(result).all():
        return NotImplemented
    if not result.ndim:
        return result[()]
    laid_out: Array = np.empty_like(_in_miniature(subscripts, operands), shape=result.shape)
    if laid_out.strides == result.strides:
        return result
    laid_out[...] = result
    return laid_out


def _in_miniature(subscripts: str, operands: Sequence[Array]) -> Any:
    """NumPy's own result for a corner of each operand, which shows how it would lay out all."""
    corners = [operand[(slice(2),) * operand.ndim] for operand in operands]
    # Any option keeps the call from coming back here.
    return multiarray.c_einsum(subscripts, *corners, order="K")


def _is_matrix_product(subscripts: str, operands: tuple[Array, ...]) -> bool:
    """Whether each element is used often enough to repay the copies that matmul needs."""
    if len(operands) < 2 or prod(operand.size for operand in operands) < _PLANNING:
        return False
    terms, arrow, result = subscripts.replace(" ", "").partition("->")
    inputs = terms.split(",")
    if "." in subscripts or not arrow:
        try:
            terms, result, _ = einsumfunc._parse_einsum_input((subscripts, *operands))
        except ValueError:
            return False
        inputs = terms.split(",")
    if [len(term) for term in inputs] != [operand.ndim for operand in operands]:
        return False
    lengths: dict[str, int] = {}
    for term, operand in zip(inputs, operands, strict=True):
        for index, length in zip(term, operand.shape, strict=True):
            if lengths.setdefault(index, length) != length:
                return False
    work = prod(lengths.values())
    moved = max(prod(lengths.get(index, work) for index in result), *(x.size for x in operands))
    return work >= max(_PLANNING, 3 * moved)


def _are_numbers(*operands: object) -> bool:
    return all(
        type(each) is np.ndarray and is_builtin(each.dtype) and each.dtype.kind in "biufc"
        for each in operands
    )
