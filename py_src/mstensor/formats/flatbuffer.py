"""The checks that FlatBuffers' Python runtime lacks, around its generated accessors."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from flatbuffers.table import Table

from ..dtypes import Array
from ..errors import FormatError

# Writers may share a string or a vector between tables, but only a forged file lives on it.
_MAX_SHARING = 4
# More than any table of the schema has.
_VTABLE_ENTRIES = 32
_read_offset = struct.Struct("<I").unpack_from


@contextmanager
def bounds_checked(what: str) -> Iterator[None]:
    """Report the ways in which an accessor fails on a bad offset as a FormatError."""
    try:
        yield
    except FormatError:
        raise
    except (struct.error, TypeError, ValueError, IndexError, OverflowError) as error:
        raise FormatError(
            f"the {what} is truncated or damaged: an offset or a length points outside it"
        ) from error


class _CheckedTable(Table):  # type: ignore[misc]
    """The runtime's table, whose vtable is read once. Most of a model's opening is spent here."""

    def __init__(self, data: memoryview, position: int, offsets: tuple[int, ...]) -> None:
        self.Bytes, self.Pos, self._offsets = data, position, offsets

    def Offset(self, entry: int) -> int:
        return self._offsets[entry // 2] if entry < 2 * len(self._offsets) else 0

    def Get(self, flags: Any, position: int) -> Any:
        return flags.packer_type.unpack_from(self.Bytes, position)[0]

    def Indirect(self, position: int) -> int:
        distance: int = _read_offset(self.Bytes, position)[0]
        return position + distance

    def Vector(self, field: int) -> int:
        return self.Indirect(self.Pos + field) + 4

    def VectorLen(self, field: int) -> int:
        length: int = _read_offset(self.Bytes, self.Indirect(self.Pos + field))[0]
        return length

    def GetVectorAsNumpy(self, flags: Any, field: int) -> Array:
        dtype = flags.packer_type.format
        return np.frombuffer(self.Bytes, dtype, self.VectorLen(field), self.Vector(field))


class Verifier:
    """Counts what a buffer's tables refer to, so that reading it is linear in its size."""

    def __init__(self, data: memoryview) -> None:
        self.data = data
        self._unclaimed = _MAX_SHARING * len(data)

    def claim(self, size: int) -> None:
        self._unclaimed -= size
        if self._unclaimed < 0:
            raise FormatError(
                f"the file is damaged: its tables claim more than its {len(self.data):,} bytes"
            )

    def check_table(self, accessor: Any) -> None:
        """A table and its vtable lie within the buffer. Else a stray offset reads as defaults."""
        position = accessor._tab.Pos
        vtable = position - struct.unpack_from("<i", self.data, position)[0]
        vtable_size, size = struct.unpack_from("<HH", self.data, max(vtable, 0))
        end = max(vtable + vtable_size, position + size)
        if vtable < 0 or vtable_size < 4 or vtable_size % 2 or size < 4 or end > len(self.data):
            raise IndexError(position)
        offsets = struct.unpack_from(
            f"<{min(vtable_size // 2, _VTABLE_ENTRIES)}H", self.data, vtable
        )
        accessor._tab = _CheckedTable(self.data, position, offsets)

    def claim_tables(self, count: int) -> None:
        """An offset and an empty table each, with no room for sharing: they cost objects."""
        self.claim(_MAX_SHARING * 8 * count)

    def text(self, accessor: Any, slot: int) -> str:
        """A string field. Its generated accessor would cut it short at the end of the buffer."""
        start, length = extent(accessor, slot)
        if start and self.data[start + length] != 0:
            raise FormatError("the file is damaged: a string has no terminator")
        self.claim(length)
        return str(self.data[start : start + length], "utf-8", "backslashreplace")

    def vector(self, values: Array | int) -> Array:
        """The result of an AsNumpy accessor, which is 0 for an absent field."""
        if isinstance(values, int):
            return np.empty(0, np.uint8)
        self.claim(values.nbytes)
        return values


def extent(accessor: Any, slot: int) -> tuple[int, int]:
    """Where a vector or string starts, and its length; both 0 if it is absent."""
    table = accessor._tab
    field = table.Offset(4 + 2 * slot)
    start, length = (table.Vector(field), table.VectorLen(field)) if field else (0, 0)
    if start + length > len(table.Bytes):
        raise IndexError(start + length)
    return start, length


def columns(data: memoryview, start: int, count: int, fields: list[tuple[str, Any]]) -> list[Array]:
    """The scalar fields, given as dtype and default in slot order, of a vector of tables.

    One pass a field, where the generated accessors take a dozen Python calls a value.
    """
    references = start + 4 * np.arange(count, dtype=np.int64)
    tables = references + _gather(data, references, "<u4")
    vtables = tables - _gather(data, tables, "<i4")
    vtable_sizes = _gather(data, vtables, "<u2")
    result = []
    for slot, (dtype, default) in enumerate(fields):
        listed = np.flatnonzero(vtable_sizes > 4 + 2 * slot)
        offsets = _gather(data, vtables[listed] + (4 + 2 * slot), "<u2")
        stored = listed[offsets > 0]
        column = np.full(count, default, dtype)
        column[stored] = _gather(data, tables[stored] + offsets[offsets > 0], dtype)
        result.append(column)
    return result


def _gather(data: memoryview, positions: Array, dtype: str) -> Array:
    starts = len(data) - np.dtype(dtype).itemsize + 1
    if positions.size and not 0 <= positions.min() <= positions.max() < starts:
        raise IndexError(positions)
    at_every_byte: Array = np.ndarray(max(starts, 0), dtype, data, strides=(1,))
    return at_every_byte[positions]
