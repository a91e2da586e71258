"""What may be written to a region, converted without losing a value."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ..dtypes import Array
from ..tensor import Tensor, as_tensor
from .entry import checked_integer
from .errors import InvalidValuesError, TypeMismatchError

Values: TypeAlias = Sequence[float] | Array | bytes | bytearray

_NUMBER_TYPES = (int, float, np.integer, np.floating)


def tensor_argument(value: Tensor, subject: str) -> Tensor:
    try:
        return as_tensor(value)
    except TypeError:
        raise TypeMismatchError(
            f"{subject}: expected a tensor of integers or floats, got {type(value).__name__}"
        ) from None


def values_for(region: Array, buffer: Values, subject: str) -> Array:
    """`buffer` in the region's dtype and shape."""
    if isinstance(buffer, bytes | bytearray):
        _check_count(region, region.nbytes, len(buffer), "bytes", subject)
        return np.frombuffer(buffer, region.dtype).reshape(region.shape)
    if isinstance(buffer, list | tuple):
        values = _from_list(buffer, region.dtype, subject)
    elif isinstance(buffer, np.ndarray) and buffer.dtype.kind in "iuf":
        if buffer.ndim > 1:
            check_shape(region, buffer.shape, subject)
        values = _from_array(buffer, region.dtype, subject)
    else:
        kind = f"{buffer.dtype} values" if isinstance(buffer, np.ndarray) else type(buffer).__name__
        raise TypeMismatchError(f"{subject}: expected an array of numbers or bytes, got {kind}")
    _check_count(region, region.size, values.size, "values", subject)
    return values.reshape(region.shape)


def check_shape(region: Array, shape: tuple[int, ...], subject: str) -> None:
    """Catch an array whose axes are in Tizen's order. Axes of length 1 move no element."""
    if tuple(length for length in shape if length != 1) != region.squeeze().shape:
        raise InvalidValuesError(
            f"{subject}: expected shape {region.shape}, the reverse of dimensions "
            f"{list(region.shape[::-1])}; got {shape}"
        )


def _check_count(region: Array, expected: int, given: int, unit: str, subject: str) -> None:
    if given != expected:
        raise InvalidValuesError(
            f"{subject}: region {list(region.shape[::-1])} needs {expected} {unit}, got {given}"
        )


def _from_list(items: Sequence[Any], dtype: np.dtype[Any], subject: str) -> Array:
    types = set(map(type, items))
    for each in types:
        if each is bool or not issubclass(each, _NUMBER_TYPES):
            raise TypeMismatchError(
                f"{subject}: expected a flat array of numbers, got one that holds {each.__name__}"
            )
    if dtype.kind == "f":
        try:
            return _from_array(np.array(items, np.float64), dtype, subject)
        except OverflowError:
            raise InvalidValuesError(f"{subject}: got an integer too large for {dtype}") from None
    # Python's ints, since NumPy would round 64-bit integers in a list that also holds a float.
    if types != {int}:
        items = [checked_integer(item, f"{dtype} values", subject) for item in items]
    _check_range(min(items, default=0), max(items, default=0), dtype, subject)
    return np.array(items, dtype)


def _from_array(array: Array, dtype: np.dtype[Any], subject: str) -> Array:
    if np.can_cast(array.dtype, dtype) or not array.size:
        return array
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            rounded = array.astype(dtype)
        overflowed = array[np.isinf(rounded) & np.isfinite(array)]
        if overflowed.size:
            raise InvalidValuesError(
                f"{subject}: expected values that {dtype} can hold, got {overflowed[0]}"
            )
        return rounded
    if array.dtype.kind == "f":
        fractions = array[~np.isfinite(array) | (array != np.trunc(array))]
        if fractions.size:
            raise InvalidValuesError(
                f"{subject}: expected a whole number for {dtype} values, got {fractions[0]}"
            )
    _check_range(int(array.min()), int(array.max()), dtype, subject)
    return array.astype(dtype)


def _check_range(lowest: int, highest: int, dtype: np.dtype[Any], subject: str) -> None:
    bounds = np.iinfo(dtype)
    if lowest < bounds.min or highest > bounds.max:
        raise InvalidValuesError(
            f"{subject}: expected {dtype} values from {bounds.min} to {bounds.max}, "
            f"got {lowest if lowest < bounds.min else highest}"
        )
