"""NumPy's .npy files, in header versions 1 to 3."""

import re
from collections.abc import Callable
from typing import IO, TypeAlias

import numpy as np

from ..dtypes import Array
from ..errors import FormatError, label
from ..limits import MAX_NPY_HEADER_BYTES, MAX_TENSORS
from ..tensor import Tensor
from .elements import check_size, checked_size, tensor_bytes
from .refusals import check_limit, naming

_MAGIC = b"\x93NUMPY"
Read: TypeAlias = Callable[[int], bytes | memoryview]

# Larger pieces make the allocator fetch fresh pages for each, which doubles the time of an .npz.
_PIECE_BYTES = 2**18
_LENGTH_BYTES = {b"\1\0": 2, b"\2\0": 4, b"\3\0": 4}
# NumPy's own reader hands the header to Python's parser, whose native recursion can kill Pyodide,
# and allocates what the header claims. The header of an array of numbers is flat.
_ENTRY = re.compile(
    r"""\s*['"](descr|fortran_order|shape)['"]\s*:\s*"""
    r"""('[^']*'|"[^"]*"|True|False|\([\d\s,L]*\))\s*(?:,|$)""",
    re.ASCII,
)
_NUMBER_TYPE = re.compile(r"[<>|=]?(b1|[iu][1248]|f[248])|bool|u?int(8|16|32|64)|float(16|32|64)")


def read_npy(data: memoryview, name: str = "") -> list[Tensor]:
    """More than one tensor if `np.save` was called on the same open file again."""
    position = 0

    def read(size: int) -> memoryview:
        nonlocal position
        piece = data[position : position + size]
        position += len(piece)
        return piece

    tensors = [read_array(read, len(data), name)]
    while bytes(data[position : position + len(_MAGIC)]) == _MAGIC:
        check_limit(len(tensors) + 1, MAX_TENSORS, "tensors in a file")
        tensors.append(read_array(read, len(data) - position, name))
    if position < len(data):
        raise FormatError(
            f"{label(name)}: expected the file to end after shape {tensors[-1].shape}, "
            f"got {len(data) - position:,} more bytes"
        )
    return tensors


def read_array(read: Read, available: int, name: str) -> Tensor:
    """One array from a stream that has `available` bytes left."""
    subject = label(name)
    with naming(subject):
        header, start = _read_header(read)
        descr, fortran_order, shape = _parse_header(header)
        dtype = np.dtype(descr)
        size = checked_size(shape, dtype, subject)
        check_size(min(size, available - start), shape, dtype.name, size)
        content: Array = np.empty(size, np.uint8)
        for first in range(0, size, _PIECE_BYTES):
            piece = read(min(_PIECE_BYTES, size - first))
            if len(piece) < min(_PIECE_BYTES, size - first):
                check_size(first + len(piece), shape, dtype.name, size)
            content.data[first : first + len(piece)] = piece
        array = content.view(dtype).reshape(shape, order="F" if fortran_order else "C")
        return Tensor(array, name=name)


def write_npy(tensor: Tensor, file: IO[bytes]) -> None:
    array = tensor.numpy()
    np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
    file.write(tensor_bytes(tensor))


def _read_header(read: Read) -> tuple[str, int]:
    """The header's text, and the bytes read for it."""
    start = bytes(read(8))
    if start[:6] != _MAGIC:
        raise FormatError(
            f"expected an .npy array, got data that starts with {start!r}; pickles are never loaded"
        )
    if start[6:] not in _LENGTH_BYTES:
        raise FormatError(f"expected .npy version 1.0, 2.0 or 3.0, got {list(start[6:])}")
    width = _LENGTH_BYTES[start[6:]]
    length = int.from_bytes(read(width), "little")
    check_limit(length, MAX_NPY_HEADER_BYTES, "bytes in an .npy header")
    header = read(length)
    if len(header) < length:
        raise FormatError(f"expected an .npy header of {length} bytes, got {len(header)}")
    return str(header, "latin-1").strip(), 8 + width + length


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
        raise FormatError(
            f"expected the .npy header of an array that is not structured, got {header[:80]!r}"
        )
    descr = descr[1:-1]
    if not _NUMBER_TYPE.fullmatch(descr):
        cause = "Python objects, and pickles are never loaded" if "O" in descr else repr(descr[:20])
        raise FormatError(f"expected bools, integers or floats of up to 64 bits, got {cause}")
    # Python 2 wrote an L after a long integer.
    axes = shape[1:-1].replace("L", "").strip().removesuffix(",")
    if not re.fullmatch(r"(\d{1,20}\s*(,\s*(?=\d)|$))*", axes):
        raise FormatError(f"expected a shape in the .npy header, got {shape[:80]!r}")
    return descr, order == "True", tuple(map(int, axes.split(","))) if axes else ()
