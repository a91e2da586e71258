"""The one reader of FlatBuffers, whose own Python runtime checks no offset."""

import struct
from collections.abc import Sequence
from itertools import compress
from typing import Any, Self

import numpy as np

from ..dtypes import Array
from ..errors import FormatError

# Writers may share a string or a vector between tables, but only a forged file lives on it.
_MAX_SHARING = 4
# More than any table of the schema has.
_MAX_SLOTS = 64
_ABSENT = (0,) * _MAX_SLOTS
_NO_BYTES = memoryview(b"")
_read_word = struct.Struct("<I").unpack_from


class _Buffer:
    """Counts what its tables refer to, so that reading it is linear in its size."""

    def __init__(self, data: memoryview, what: str) -> None:
        self.data, self._what = data, what
        self._unclaimed = _MAX_SHARING * len(data)
        self._layouts: dict[int, tuple[int, tuple[int, ...]]] = {}

    def damaged(self) -> FormatError:
        return FormatError(
            f"the {self._what} is truncated or damaged: an offset or a length points outside it"
        )

    def claim(self, size: int) -> None:
        self._unclaimed -= size
        if self._unclaimed < 0:
            raise FormatError(
                f"the file is damaged: its tables claim more than its {len(self.data):,} bytes"
            )

    def unpack(self, layout: str, position: int) -> tuple[Any, ...]:
        try:
            if position >= 0:
                return struct.unpack_from(layout, self.data, position)
        except (struct.error, OverflowError):
            pass
        raise self.damaged()

    def follow(self, position: int) -> int:
        distance: int = self.unpack("<I", position)[0]
        return position + distance

    def layout(self, vtable: int) -> tuple[int, tuple[int, ...]]:
        """A table's size, and the offset of each slot. Most tables share theirs with others."""
        if vtable not in self._layouts:
            vtable_size, size = self.unpack("<HH", vtable)
            # Unchecked, a stray offset would read as a table of defaults.
            is_inside = vtable + vtable_size <= len(self.data)
            if vtable_size < 4 or vtable_size % 2 or size < 4 or not is_inside:
                raise self.damaged()
            offsets = self.unpack(f"<{min(vtable_size // 2 - 2, _MAX_SLOTS)}H", vtable + 4)
            self._layouts[vtable] = size, offsets + _ABSENT[len(offsets) :]
        return self._layouts[vtable]

    def gather(self, code: str, positions: Array) -> Array:
        starts = len(self.data) - struct.calcsize(code) + 1
        if positions.size and not 0 <= positions.min() <= positions.max() < starts:
            raise self.damaged()
        at_every_byte: Array = np.ndarray(max(starts, 0), f"<{code}", self.data, strides=(1,))
        return at_every_byte[positions]


class Table:
    """Fields by their slot, and types by their `struct` code. An absent vector is empty.

    Whatever lies outside the buffer raises FormatError.
    """

    __slots__ = ("_buffer", "_offsets", "_position")

    def __init__(self, buffer: _Buffer, position: int) -> None:
        size, self._offsets = buffer.layout(position - buffer.unpack("<i", position)[0])
        if position + size > len(buffer.data):
            raise buffer.damaged()
        self._buffer, self._position = buffer, position

    @classmethod
    def root(cls, data: memoryview, what: str) -> Self:
        buffer = _Buffer(data, what)
        return cls(buffer, buffer.follow(0))

    @classmethod
    def empty(cls) -> Self:
        """A table in which every field has its default."""
        return cls(_Buffer(memoryview(struct.pack("<HHi", 4, 4, 4)), "table"), 4)

    def stored_slots(self) -> list[int]:
        return list(compress(range(_MAX_SLOTS), self._offsets))

    def position(self, slot: int) -> int:
        """Where a field is in the buffer, or 0 if it is absent."""
        offset = self._offsets[slot]
        return offset and self._position + offset

    def scalar(self, slot: int, code: str, default: Any = 0) -> Any:
        offset = self._offsets[slot]
        return self._buffer.unpack("<" + code, self._position + offset)[0] if offset else default

    def count(self, slot: int) -> int:
        """The length of a vector."""
        return self._offsets[slot] and self._extent(slot, 1)[1]

    def numbers(self, slot: int, code: str) -> tuple[Any, ...]:
        """A short vector, which may be read any number of times: check its `count` first."""
        start, count = self._extent(slot, 1)
        return self._buffer.unpack(f"<{count}{code}", start)

    def view(self, slot: int, item_size: int = 1) -> memoryview:
        """The bytes of a vector of any length, in place."""
        if not self._offsets[slot]:
            return _NO_BYTES
        start, count = self._extent(slot, item_size)
        self._buffer.claim(count * item_size)
        return self._buffer.data[start : start + count * item_size]

    def text(self, slot: int) -> str:
        start, count = self._extent(slot, 1)
        if start and self._buffer.unpack("B", start + count)[0]:
            raise FormatError("the file is damaged: a string has no terminator")
        self._buffer.claim(count)
        return str(self._buffer.data[start : start + count], "utf-8", "backslashreplace")

    def table(self, slot: int) -> "Table":
        at = self.position(slot)
        return Table(self._buffer, self._buffer.follow(at)) if at else Table.empty()

    def tables(self, slot: int, *, shared: bool = True) -> list["Table"]:
        start, count = self._tables_extent(slot, shared)
        distances = enumerate(self._buffer.unpack(f"<{count}I", start))
        return [Table(self._buffer, start + 4 * index + distance) for index, distance in distances]

    def columns(self, slot: int, fields: Sequence[tuple[str, Any]]) -> list[Array]:
        """The scalar fields, as code and default in slot order, of a long vector of tables."""
        (start, count), gather = self._tables_extent(slot, shared=False), self._buffer.gather
        references = start + 4 * np.arange(count, dtype=np.int64)
        tables = references + gather("I", references)
        vtables = tables - gather("i", tables)
        vtable_sizes = gather("H", vtables)
        result = []
        for field, (code, default) in enumerate(fields):
            listed = np.flatnonzero(vtable_sizes > 4 + 2 * field)
            offsets = gather("H", vtables[listed] + (4 + 2 * field))
            stored = listed[offsets > 0]
            column = np.full(count, default, code)
            column[stored] = gather(code, tables[stored] + offsets[offsets > 0])
            result.append(column)
        return result

    def _extent(self, slot: int, item_size: int) -> tuple[int, int]:
        # Most of a model's load goes through here, so it makes no further calls in Python.
        offset, data = self._offsets[slot], self._buffer.data
        if not offset:
            return 0, 0
        at = self._position + offset
        try:
            start = at + _read_word(data, at)[0] + 4
            (count,) = _read_word(data, start - 4)
        except (struct.error, OverflowError):
            raise self._buffer.damaged() from None
        if start + count * item_size > len(data):
            raise self._buffer.damaged()
        return start, count

    def _tables_extent(self, slot: int, shared: bool) -> tuple[int, int]:
        start, count = self._extent(slot, 4)
        # Tables cost objects: where no limit holds their count, each claims room of its own.
        self._buffer.claim(0 if shared else count * _MAX_SHARING * 8)
        return start, count
