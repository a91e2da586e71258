"""MindSpore Lite's fixed-width weight encodings: bit packing, INDEXING and SPARSE.

A value of `bits` bits is stored with 2 ** (bits - 1) added.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np

from ..dtypes import Array
from ..errors import FormatError

_BLOCK_FIELDS = 2**16
_MAX_FIELD_BITS = 32


def value_dtype(bits: int) -> np.dtype[Any]:
    return np.dtype(np.int8 if bits <= 8 else np.int16)


def packed_size(count: int, bits: int) -> int:
    word = value_dtype(bits).itemsize
    return -(-count * bits // (8 * word)) * word


def pack(values: Array, bits: int, subject: str) -> bytes:
    half = 2 ** (bits - 1)
    for extreme in (values.min(initial=0), values.max(initial=0)):
        if not -half <= extreme < half:
            raise ValueError(
                f"{subject}: expected values from {-half} to {half - 1} for {bits} bits, "
                f"got {extreme}"
            )
    offset = (values.reshape(-1, 1) + half).view(np.uint8)
    stream = np.unpackbits(offset, axis=1, count=bits, bitorder="little")
    return (
        np.packbits(stream, bitorder="little")
        .tobytes()
        .ljust(packed_size(values.size, bits), b"\0")
    )


def unpack(data: bytes | memoryview, count: int, bits: int) -> Array:
    if len(data) != packed_size(count, bits):
        raise FormatError(
            f"{count:,} values of {bits} bits need {packed_size(count, bits):,} bytes, "
            f"got {len(data):,}"
        )
    return _values(_BitReader(data, "<"), count, bits)


def decode_indexing(data: bytes | memoryview, count: int, bits: int) -> Array:
    reader = _BitReader(data, ">")
    table = _value_table(reader, bits)
    indices = reader.blocks(count, (table.size - 1).bit_length())
    values = np.empty(count, table.dtype)
    for place, block in indices:
        values[place] = look_up(table, block)
    return values


def decode_sparse(
    data: bytes | memoryview, count: int, bits: int, zero_points: Sequence[int]
) -> Array:
    reader = _BitReader(data, ">")
    gap_bits, entries = reader.number(8), reader.number(32)
    if gap_bits > _MAX_FIELD_BITS or entries > count or count % len(zero_points):
        raise FormatError(
            f"the SPARSE data is damaged: {entries:,} entries with gaps of {gap_bits} bits in "
            f"{len(zero_points):,} channels cannot make {count:,} elements"
        )
    table = _value_table(reader, bits)
    indices = reader.blocks(entries, (table.size - 1).bit_length())
    gaps = reader.blocks(entries, gap_bits)
    # Fillers follow the flat position whatever the channel axis is, and wrap, as in the runtime.
    fillers = np.array(zero_points, np.int32).astype(table.dtype)
    values = np.repeat(fillers, count // fillers.size)
    last = -1
    for (_, index_block), (_, gap_block) in zip(indices, gaps, strict=True):
        positions = last + np.cumsum(gap_block + 1)
        last = int(positions[-1])
        if last >= count:
            raise FormatError(f"expected SPARSE entries within {count:,} elements, got {last:,}")
        values[positions] = look_up(table, index_block)
    return values


def look_up(table: Array, indices: Array) -> Array:
    if indices.size and indices.max() >= table.size:
        raise FormatError(f"expected indices into {table.size} values, got {indices.max()}")
    return table[indices]


class _BitReader:
    """Runs of unsigned fields; `order` is "<" if the least significant bit comes first."""

    def __init__(self, data: bytes | memoryview, order: Literal["<", ">"]) -> None:
        self._data, self._order, self._position = data, order, 0

    def number(self, width: int) -> int:
        return int(next(self.blocks(1, width))[1][0])

    def blocks(self, count: int, width: int) -> Iterator[tuple[slice, Array]]:
        """Step over `count` fields now, and decode them later, a block at a time."""
        start = self._position
        self._position += count * width
        if self._position > 8 * len(self._data):
            raise FormatError(
                f"the packed data is truncated: expected {-(-self._position // 8):,} bytes "
                f"or more, got {len(self._data):,}"
            )
        return (
            (
                slice(first, first + _BLOCK_FIELDS),
                self._fields(start + first * width, min(_BLOCK_FIELDS, count - first), width),
            )
            for first in range(0, count, _BLOCK_FIELDS)
        )

    def _fields(self, start: int, count: int, width: int) -> Array:
        # Eight fields take `width` whole bytes, so every eighth one sits at the same bit offset.
        rows = -(-count // 8)
        size = rows * width + 16
        window = bytes(self._data[start // 8 : start // 8 + size]).ljust(size, b"\0")
        fields = np.empty((rows, 8), np.int64)
        for column in range(min(8, count)):
            byte, bit = divmod(start % 8 + column * width, 8)
            words: Array = np.ndarray(rows, f"{self._order}i8", window, byte, (width,))
            fields[:, column] = words >> (bit if self._order == "<" else 64 - bit - width)
        fields &= 2**width - 1
        return fields.reshape(-1)[:count]


def _values(reader: _BitReader, count: int, bits: int) -> Array:
    blocks = reader.blocks(count, bits)
    values = np.empty(count, value_dtype(bits))
    for place, block in blocks:
        values[place] = block - 2 ** (bits - 1)
    return values


def _value_table(reader: _BitReader, bits: int) -> Array:
    return _values(reader, reader.number(bits) or 2**bits, bits)
