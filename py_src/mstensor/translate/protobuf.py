"""Fields in protobuf's wire format. A message is its fields, one after another.

Protobuf's own package is pure Python in Pyodide. There it took as long to write a graph as all the
rest of a translation, and longer still to be fetched and imported.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

_VARINT, _SIZED, _FIXED32 = 0, 2, 5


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
