"""Names the known difference that most likely made two values part. See docs/differences.md."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from .compare import Finding
from .values import Group, Numbers, Opaque, Raised

OVERFLOW = (
    "32-bit integer overflow. NumPy's default integer is int32 in the runtime and int64 on a "
    "desktop. Name the dtype, as in dtype=np.int64."
)
INDEX = (
    "a 64-bit index. The runtime cuts an index to 32 bits, so one that is out of bounds can wrap "
    "around to a valid one. Check the range before indexing."
)
NARROW_INDICES = (
    "an int64 array as indices, which have 32 bits in the runtime. Convert it with astype(np.intp)."
)
CAST_OF_NAN = (
    "a cast of NaN or infinity to an integer, which is undefined and differs between processors. "
    "Use np.nan_to_num first."
)
CAST_OUT_OF_RANGE = (
    "a cast of a float that is negative or out of range for the integer type, which is undefined: "
    "a desktop may wrap around where the runtime saturates. Use np.clip first."
)
TIES = (
    "ties in an unstable sort. Equal values come in an order that depends on the processor. "
    'Use argsort or sort with kind="stable".'
)
FLOAT_ERRORS = (
    "a floating-point error that only one side reports, as a warning or through np.errstate. The "
    "runtime misses underflow, and errors in np.linalg and np.clongdouble. Test the values instead."
)
WIDTH = (
    "the width of the default integer, which is 32 bits in the runtime and 64 on a desktop. "
    "Name the dtype, as in dtype=np.int64."
)
ROUNDING = (
    "floating-point rounding. The two sides add in another order and have their own exp, log and "
    "sin, so the last bits differ. Compute in float64, or allow for it with rtol and atol."
)
UNSTEADY = (
    "a value that changes from run to run on the desktop too, such as unseeded random numbers or "
    "the time. Seed the generator, as in np.random.default_rng(0)."
)
SET_ORDER = "the order of a set, which follows hashes that differ in the runtime. Use sorted()."
LONG_DOUBLE = "np.longdouble, whose precision depends on the processor. Use float64."
MEMORY = "the runtime's memory, which ends at 4 GB, and at 2 GB for one array. Work in pieces."
HASH = (
    "hash(), which has 32 bits in the runtime, and for text changes from run to run. Use hashlib."
)
THREADS = "threads or processes, which the runtime does not have. Do the work in a plain loop."
MISSING = "a module that only one side has. Install it on both, with --package for the runtime."
STATE = (
    "Freshly imported, the code gives the same on both sides. So the difference comes from state "
    "that an earlier call or a patch left in a module, or from memory that np.empty left unset."
)


class _GoesOn:
    def __repr__(self) -> str:
        return "no exception"


# In a finding, the side that did not raise.
GOES_ON = _GoesOn()


def likely(found: Finding, code: str, operands: Sequence[Any], first_rounding: str) -> str:
    """`operands` are the desktop's values of whatever `code` mentions. Empty if none is known."""
    arrays = [array for each in operands if (array := _as_array(each)) is not None]
    errors = [each for each in (found.desktop, found.runtime) if isinstance(each, Raised)]
    if errors:
        return _of_exception(errors[0], found, arrays)
    if re.search(r"\b(longdouble|float128|clongdouble)\b", code):
        return LONG_DOUBLE
    if re.search(r"(?<![.\w])hash\(", code):
        return HASH
    if _is_unstable_sort(code) and not _is_from_rounding(arrays, first_rounding):
        return TIES
    ours, theirs = _as_array(found.desktop), _as_array(found.runtime)
    if re.search(r"\b(itemsize|nbytes|strides|tobytes|view|frombuffer|iinfo|maxsize)\b", code):
        return WIDTH
    if isinstance(found.desktop, Opaque | Group) and "64DType" in found.desktop.kind:
        return WIDTH
    if any(isinstance(each, Group) and "set" in each.kind for each in operands):
        return SET_ORDER
    if ours is not None and theirs is not None:
        if ours.dtype.kind in "iu" and (cause := _of_integers(ours, theirs, arrays)):
            return cause
        if ours.dtype.kind == "f" and ours.dtype != theirs.dtype:
            return WIDTH
        if ours.dtype.kind in "fc" and _is_near(ours, theirs):
            return ROUNDING
    if first_rounding and not isinstance(found.desktop, Opaque):
        return f"{ROUNDING} They first do at {first_rounding}, and this line magnifies that."
    return ""


def of_warning(message: str) -> str:
    """Why only the desktop may have given this RuntimeWarning."""
    return FLOAT_ERRORS if "encountered in" in message else ""


def _is_from_rounding(arrays: Sequence[np.ndarray], first_rounding: str) -> bool:
    """Without equal values, a sort's order can only have come from rounding."""
    sorted_ones = (array for array in arrays if array.size > 1)
    return bool(first_rounding) and all(np.unique(each).size == each.size for each in sorted_ones)


def _is_unstable_sort(code: str) -> bool:
    is_stable = re.search(r"kind='(stable|mergesort)'|stable=True", code)
    return bool(re.search(r"\b(argsort|argpartition|partition)\(", code)) and not is_stable


def _as_array(value: Any) -> np.ndarray | None:
    if isinstance(value, Numbers):
        return value.array
    if isinstance(value, np.ndarray | np.generic | int | float):
        array = np.asarray(value)
        return array if array.dtype.kind in "iubfc" else None
    return None


def _is_wide(array: np.ndarray, dtype: Any = np.int32) -> bool:
    """Whether it has integers that need more than 32 bits."""
    return array.dtype.kind in "iu" and not _fits(array, np.dtype(dtype))


def _fits(array: np.ndarray, dtype: np.dtype[Any]) -> bool:
    limits = np.iinfo(dtype)
    return not array.size or limits.min - 1 < array.min().item() <= array.max().item() <= limits.max


def _of_cast(arrays: Sequence[np.ndarray], dtype: np.dtype[Any]) -> str:
    floats = [array for array in arrays if array.dtype.kind == "f"]
    if not all(np.isfinite(array).all() for array in floats):
        return CAST_OF_NAN
    return "" if all(_fits(np.trunc(array), dtype) for array in floats) else CAST_OUT_OF_RANGE


def _of_integers(ours: np.ndarray, theirs: np.ndarray, operands: Sequence[np.ndarray]) -> str:
    cast = _of_cast(operands, ours.dtype)
    if cast:
        return cast
    is_narrower = theirs.dtype.kind in "iu" and theirs.dtype.itemsize < ours.dtype.itemsize
    if is_narrower and ours.shape == theirs.shape:
        return OVERFLOW if _is_wide(ours, theirs.dtype) or any(map(_is_wide, operands)) else ""
    return OVERFLOW if _is_wide(ours) and not _is_wide(theirs) else ""


def _is_near(ours: np.ndarray, theirs: np.ndarray) -> bool:
    if ours.shape != theirs.shape or not np.array_equal(np.isfinite(ours), np.isfinite(theirs)):
        return False
    ours, theirs = ours[np.isfinite(ours)], theirs[np.isfinite(ours)]
    limit = np.sqrt(np.finfo(ours.dtype).eps) * 30
    return bool(ours.size and np.abs(ours - theirs).max() <= limit * np.abs(ours).max())


def _of_exception(error: Raised, found: Finding, operands: Sequence[np.ndarray]) -> str:
    if error.kind in ("FloatingPointError", "RuntimeWarning"):
        if "invalid value encountered in cast" in error.message:
            return _of_cast(operands, np.dtype(np.uint8)) or CAST_OUT_OF_RANGE
        is_integer = re.search(r"int64|32 bits", error.message) or (
            "overflow" in error.message and not any(each.dtype.kind == "f" for each in operands)
        )
        return OVERFLOW if is_integer and error is found.runtime else FLOAT_ERRORS
    if error.kind == "LinAlgError":
        return ROUNDING
    if error.kind == "IndexError":
        numbers = [abs(int(digits)) for digits in re.findall(r"\d+", error.message)]
        is_wide = max(numbers, default=0) >= 2**31 or "index-sized" in error.message
        return INDEX if is_wide else ""
    if error.kind in ("ModuleNotFoundError", "ImportError"):
        return MISSING
    if error is not found.runtime:
        return ""
    if re.search("start new thread|does not support processes", error.message):
        return THREADS
    if error.kind == "MemoryError" or re.search("too big|[Mm]aximum allowed", error.message):
        return MEMORY
    if re.search(r"Cannot cast .*int64.*int32", error.message):
        return NARROW_INDICES
    return OVERFLOW if error.kind == "OverflowError" or "int32" in error.message else ""
