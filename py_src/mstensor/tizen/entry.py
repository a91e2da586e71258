"""One tensor's description, and the rules for indices, dimensions and regions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..dtypes import Array
from ..errors import label
from ..limits import MAX_TENSOR_BYTES
from .errors import InvalidValuesError, TypeMismatchError

Integers: TypeAlias = Sequence[int] | Array

RANK = 4
TENSOR_TYPES = (
    "INT8",
    "UINT8",
    "INT16",
    "UINT16",
    "INT32",
    "UINT32",
    "INT64",
    "UINT64",
    "FLOAT32",
    "FLOAT64",
)


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    type: str
    dimensions: tuple[int, ...]

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self.type.lower())

    @property
    def byte_size(self) -> int:
        return math.prod(self.dimensions) * self.dtype.itemsize


def entry_label(index: int, name: str) -> str:
    return label(name) if name else f"tensor {index}"


def checked_entry(index: int, name: str | None, type: str, dimensions: Integers) -> Entry:
    if not isinstance(name, str | None):
        raise TypeMismatchError(f"tensor {index}: expected the name as a string, got {name!r}")
    subject = entry_label(index, name or "")
    if not isinstance(type, str) or type not in TENSOR_TYPES:
        # UNKNOWN is in Tizen's enum, but has no element size.
        in_enum = isinstance(type, str) and type == "UNKNOWN"
        raise (InvalidValuesError if in_enum else TypeMismatchError)(
            f"{subject}: expected a type among {', '.join(TENSOR_TYPES)}; got {type!r}"
        )
    lengths = _integers(dimensions, "dimensions", subject)
    if any(length < 1 for length in lengths) or any(length != 1 for length in lengths[RANK:]):
        raise InvalidValuesError(
            f"{subject}: expected up to {RANK} dimensions of 1 or more, got {lengths}"
        )
    entry = Entry(name or "", type, tuple(_padded(lengths, 1, RANK)))
    if entry.byte_size > MAX_TENSOR_BYTES:
        raise InvalidValuesError(
            f"{subject}: expected at most {MAX_TENSOR_BYTES} bytes, "
            f"but dimensions {lengths} of {type} need {entry.byte_size}"
        )
    return entry


def checked_index(index: int, count: int, subject: str) -> int:
    position = checked_integer(index, "the index", subject)
    if not 0 <= position < count:
        raise InvalidValuesError(
            f"{subject}: expected the index of one of {count} tensors, got {position}"
        )
    return position


def checked_region(
    dimensions: list[int], location: Integers | None, size: Integers | None, subject: str
) -> tuple[slice, ...]:
    """The region as a NumPy index, so outermost axis first."""
    starts = [] if location is None else _integers(location, "location", subject)
    extents = [] if size is None else _integers(size, "size", subject)
    rank = max(RANK, len(starts), len(extents))
    axes = _padded(dimensions, 1, rank), _padded(starts, 0, rank), _padded(extents, -1, rank)
    region = []
    for length, start, extent in zip(*axes, strict=True):
        stop = length if extent == -1 else start + extent
        if not 0 <= start < stop <= length:
            raise InvalidValuesError(
                f"{subject}: expected a region of at least one element inside dimensions "
                f"{dimensions}, got location {starts} and size {extents}"
            )
        region.append(slice(start, stop))
    return tuple(reversed(region[:RANK]))


def checked_integer(value: object, what: str, subject: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int | float | np.integer | np.floating):
        raise TypeMismatchError(f"{subject}: expected a number for {what}, got {value!r}")
    if isinstance(value, float | np.floating) and not float(value).is_integer():
        raise InvalidValuesError(f"{subject}: expected a whole number for {what}, got {value}")
    return int(value)


def _integers(values: Integers, what: str, subject: str) -> list[int]:
    items = values.tolist() if isinstance(values, np.ndarray) else values
    if not isinstance(items, list | tuple):
        raise TypeMismatchError(f"{subject}: expected {what} as an array, got {values!r}")
    return [checked_integer(item, f"{what}[{axis}]", subject) for axis, item in enumerate(items)]


def _padded(values: Sequence[int], filler: int, length: int) -> list[int]:
    return [*values, *[filler] * length][:length]
