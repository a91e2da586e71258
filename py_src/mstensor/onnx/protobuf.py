"""Writes and reads protobuf's wire format. A message is its fields, one after another.

Protobuf's own package is pure Python in Pyodide. There it took as long to write a graph as all the
rest of a translation, longer still to be fetched and imported, and it copies every weight it reads.
"""

from collections import defaultdict
from collections.abc import Container, Iterable
from functools import lru_cache

import numpy as np

_VARINT, _FIXED64, _SIZED, _FIXED32 = 0, 1, 2, 5
_FIXED_SIZES = {_FIXED64: 8, _FIXED32: 4}


@lru_cache(1024)
def _varint(value: int) -> bytes:
    value &= 2**64 - 1
    groups = bytearray()
    while value > 0x7F:
        groups.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(groups) + bytes([value])


@lru_cache(1024)
def integer(field: int, value: int) -> bytes:
    return _varint(field << 3 | _VARINT) + _varint(int(value))


def integers(field: int, values: Iterable[int]) -> bytes:
    return b"".join([integer(field, value) for value in values])


def real(field: int, value: float) -> bytes:
    with np.errstate(over="ignore"):
        return _varint(field << 3 | _FIXED32) + np.float32(value).tobytes()


def text(field: int, value: str) -> bytes:
    content = value.encode()
    return header(field, len(content)) + content


def message(field: int, *parts: bytes) -> bytes:
    content = b"".join(parts)
    return header(field, len(content)) + content


@lru_cache(1024)
def header(field: int, size: int) -> bytes:
    """What comes before `size` bytes of content, for content that is too large to copy."""
    return _varint(field << 3 | _SIZED) + _varint(size)


class Message:
    """One level of a message, by field number, without a copy. ValueError if it is none.

    Several `parts` merge, as in protobuf. Reading ends at any of the fields `until`.
    """

    def __init__(self, *parts: memoryview, until: Container[int] = ()) -> None:
        self.views: dict[int, list[memoryview]] = defaultdict(list)
        self._varints: dict[int, list[int]] = defaultdict(list)
        for data in parts:
            offset, end = 0, len(data)
            while offset < end:
                key, offset = _read_varint(data, offset)
                field, kind = key >> 3, key & 7
                if field in until:
                    return
                if kind in _FIXED_SIZES:
                    offset += _FIXED_SIZES[kind]
                    continue
                value, offset = _read_varint(data, offset)
                if kind == _VARINT:
                    self._varints[field].append(value)
                elif kind == _SIZED and value >= 0:
                    self.views[field].append(data[offset : offset + value])
                    offset += value
                else:
                    raise ValueError("expected a field")
            if offset > end:
                raise ValueError("the message is cut short")

    def integer(self, field: int, default: int = 0) -> int:
        return (self._varints[field] or [default])[-1]

    def integers(self, field: int) -> list[int]:
        values = list(self._varints[field])
        for packed in self.views[field]:
            offset = 0
            while offset < len(packed):
                value, offset = _read_varint(packed, offset)
                values.append(value)
        return values

    def text(self, field: int) -> str:
        return (self.texts(field) or [""])[-1]

    def texts(self, field: int) -> list[str]:
        return [str(view, "utf-8", "replace") for view in self.views[field]]

    def child(self, field: int) -> "Message":
        return Message(*self.views[field])

    def children(self, field: int) -> list["Message"]:
        return [Message(view) for view in self.views[field]]

    def encoded(self) -> memoryview:
        """Its bytes, after changes to `views`. Fields of fixed size, such as floats, are lost."""
        parts: list[bytes | memoryview] = [integers(*each) for each in self._varints.items()]
        for field, views in self.views.items():
            parts += (part for view in views for part in (header(field, len(view)), view))
        return memoryview(b"".join(parts))


def _read_varint(data: memoryview, offset: int) -> tuple[int, int]:
    """As an int64, and the offset after it."""
    if offset < len(data) and data[offset] < 0x80:
        return data[offset], offset + 1
    value = 0
    for count, byte in enumerate(data[offset : offset + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return (value + 2**63) % 2**64 - 2**63, offset + count + 1
    raise ValueError("expected an integer")
