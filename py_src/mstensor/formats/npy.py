"""NumPy's .npy files, in header versions 1 to 3."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeAlias

import numpy as np

from ..dtypes import Array, is_platform_sized
from ..errors import FormatError, label
from ..limits import MAX_NPY_HEADER_BYTES, MAX_TENSORS
from ..tensor import Tensor
from .elements import checked_size, tensor_bytes
from .left_out import LeftOut
from .refusals import check_limit, naming

_MAGIC = b"\x93NUMPY"
Read: TypeAlias = Callable[[int], bytes | memoryview]

# Larger pieces make the allocator fetch fresh pages for each, which doubles the time of an .npz.
PIECE_BYTES = 2**18
_LINE_END_BYTES = len(b"\r\n")
_LENGTH_BYTES = {b"\1\0": 2, b"\2\0": 4, b"\3\0": 4}
# NumPy's own reader hands the header to Python's parser, whose native recursion can kill Pyodide,
# and allocates what the header claims. The header of an array of numbers is flat.
_ENTRY = re.compile(
    r"""\s*['"](descr|fortran_order|shape)['"]\s*:\s*"""
    r"""('[^']*'|"[^"]*"|True|False|\([\d\s,L]*\))\s*(?:,|$)""",
    re.ASCII,
)
_STRUCTURED = re.compile(r"""['"]descr['"]\s*:\s*\[""")
# One code or name. NumPy would hand anything longer to that parser too.
_PLAIN_TYPE = re.compile(r"[<>|=]?(\?|[A-Za-z]\w{0,15})", re.ASCII)


def read_npy(data: memoryview, name: str = "") -> list[Tensor | LeftOut]:
    """More than one tensor if `np.save` was called on the same open file again."""
    position = 0

    def read(size: int) -> memoryview:
        nonlocal position
        piece = data[position : position + size]
        position += len(piece)
        return piece

    parts: list[Tensor | LeftOut] = []
    while not parts or bytes(data[position : position + len(_MAGIC)]) == _MAGIC:
        check_limit(len(parts) + 1, MAX_TENSORS, "tensors in a file")
        part = read_array(read, len(data) - position, name)
        if isinstance(part, LeftOut):
            subject = f"array {len(parts) + 1} and any after it" if parts else part.subject
            return [*parts, LeftOut(subject, part.reason)]
        parts.append(part)
    return [*parts, *surplus(len(data) - position, name)]


def surplus(size: int, name: str) -> list[LeftOut]:
    """NumPy ignores what follows an array. More than a line's end may be lost data."""
    if size <= _LINE_END_BYTES:
        return []
    return [LeftOut(f"{size:,} bytes after {label(name)}", "its shape does not cover them")]


def read_array(read: Read, available: int, name: str) -> Tensor | LeftOut:
    """One array from a stream that has `available` bytes left."""
    subject = label(name)
    with naming(subject):
        start = bytes(read(8))
        if not _MAGIC.startswith(start[:6]):
            reason = f"expected an .npy array, got data that starts with {start!r}"
            return LeftOut(subject, f"{reason} (pickles are never loaded)")
        header, header_size = _read_header(start, read)
        if _STRUCTURED.search(header):
            return LeftOut(subject, _not_numbers("a structured array"))
        descr, fortran_order, shape = _parse_header(header)
        dtype = _number_type(descr, math.prod(shape), available - header_size)
        if dtype is None:
            objects = "Python objects (pickles are never loaded)"
            return LeftOut(subject, _not_numbers(objects if "O" in descr else repr(descr[:20])))
        content = _read_elements(read, available - header_size, shape, dtype, subject)
        return Tensor(content.reshape(shape, order="F" if fortran_order else "C"), name=name)


def write_npy(tensor: Tensor, file: IO[bytes]) -> None:
    array = tensor.numpy()
    np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
    file.write(tensor_bytes(tensor))


def _read_header(start: bytes, read: Read) -> tuple[str, int]:
    """The header's text, and the bytes that it takes with `start`, its first 8."""

    def whole(piece: bytes | memoryview, size: int) -> bytes:
        if len(piece) < size:
            raise FormatError("the file is truncated: it ends inside the .npy header")
        return bytes(piece)

    version = whole(start, 8)[6:]
    if version not in _LENGTH_BYTES:
        raise FormatError(f"expected .npy version 1.0, 2.0 or 3.0, got {list(version)}")
    width = _LENGTH_BYTES[version]
    length = int.from_bytes(whole(read(width), width), "little")
    check_limit(length, MAX_NPY_HEADER_BYTES, "bytes in an .npy header")
    return whole(read(length), length).decode("latin-1").strip(), 8 + width + length


def _parse_header(header: str) -> tuple[str, bool, tuple[int, ...]]:
    body, found, position = header[1:-1].rstrip(), {}, 0
    while entry := _ENTRY.match(body, position):
        found[entry[1]], position = entry[2], entry.end()
    descr, order, shape = (found.get(key, "") for key in ("descr", "fortran_order", "shape"))
    if (
        header[:1] + header[-1:] != "{}"
        or position < len(body)
        or not (descr and order in ("True", "False") and shape.startswith("("))
    ):
        raise FormatError(f"expected an .npy header, got {header[:80]!r}")
    # Python 2 wrote an L after a long integer.
    axes = shape[1:-1].replace("L", "").strip().removesuffix(",")
    if not re.fullmatch(r"(\d{1,20}\s*(,\s*(?=\d)|$))*", axes):
        raise FormatError(f"expected a shape in the .npy header, got {shape[:80]!r}")
    return descr[1:-1], order == "True", tuple(map(int, axes.split(","))) if axes else ()


def _number_type(descr: str, count: int, available: int) -> np.dtype[Any] | None:
    """The dtype, if a tensor can have it."""
    with suppress(TypeError, ValueError):
        if _PLAIN_TYPE.fullmatch(descr) and (dtype := np.dtype(descr)).kind in "biuf":
            width = dtype.itemsize
            if is_platform_sized(descr):
                # It had its writer's width, which only the length of the data can tell.
                width = 4 if count and available <= 4 * count + _LINE_END_BYTES else 8
            return np.dtype(f"{dtype.byteorder}{dtype.kind}{width}") if width <= 8 else None
    return None


def _not_numbers(found: str) -> str:
    return f"expected bools, integers or floats of up to 64 bits, got {found}"


def _read_elements(
    read: Read, available: int, shape: tuple[int, ...], dtype: np.dtype[Any], subject: str
) -> Array:
    size = checked_size(shape, dtype, subject)

    def truncated(found: int) -> FormatError:
        need = f"shape {shape} of {dtype.name} needs {size:,} bytes"
        return FormatError(f"the file is truncated: {need}, got {found:,}")

    if available < size:
        raise truncated(available)
    content: Array = np.empty(size, np.uint8)
    for first in range(0, size, PIECE_BYTES):
        wanted = min(PIECE_BYTES, size - first)
        piece = read(wanted)
        if len(piece) < wanted:
            raise truncated(first + len(piece))
        content.data[first : first + wanted] = piece
    return content.view(dtype)
