"""What expressions give. The same file runs on a desktop and in a page."""

import array
import ctypes
import warnings

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view

FLOATS = [-0.5, -1, -3.2, 300, -300, 70000, 2.0**31 - 128, 2.0**31, -(2.0**31), -(2.0**31) - 256]
FLOATS += [3e9, 5e9, -3e9, 2.0**63, -(2.0**63), 1e19, -1e19, 2.0**64, 1e300]
FLOATS += [np.inf, -np.inf, np.nan]


def unaligned(values):
    moved = np.zeros(values.nbytes + 1, np.uint8)[1:].view(values.dtype)
    moved[...] = values
    return moved


def floats(letter, index, count=1):
    with np.errstate(all="ignore"):
        return np.full(count, FLOATS[index]).astype(letter)


def scaled(*shape):
    """Of a dtype such as a package defines, which has no type number."""
    dtype = np._core._multiarray_umath._get_sfloat_dtype()(2.0)
    return np.arange(float(np.prod(shape))).reshape(shape).astype(dtype)


def after(call, values):
    call(values)
    return values


NAMES = {
    "np": np,
    "array": array,
    "ctypes": ctypes,
    "as_strided": as_strided,
    "windows": sliding_window_view,
    "unaligned": unaligned,
    "floats": floats,
    "scaled": scaled,
    "after": after,
    "legacy": np.random.RandomState,
    "rng": np.random.default_rng,
    "x": np.array([3.0, 1.0, 0.0, 2.0]),
    "m": np.array([[3.0, 0.0, 5.0], [0.0, 4.0, 1.0]]),
    "wide": np.array([2**32 + 1]),
}


def described(value):
    if isinstance(value, tuple | list):
        return [described(each) for each in value]
    if isinstance(value, np.ndarray | np.generic):
        return f"{type(value).__name__} {value.dtype} {value.shape} {value.tolist()}"
    return repr(value)


def outcome(expression):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value = described(eval(expression, dict(NAMES)))
        except Exception as error:
            value = f"raises {type(error).__name__}"
    return [value, sorted({str(each.message) for each in caught})]


def outcomes(expressions):
    return {expression: outcome(expression) for expression in expressions}


def outcomes_without_kernels(expressions):
    from mstensor import kernels

    kernels.uninstall()
    try:
        return outcomes(expressions)
    finally:
        kernels.install()


def message(expression):
    try:
        eval(expression, dict(NAMES))
    except ValueError as error:
        return str(error)
