"""A path, a buffer or a binary file, as bytes to read."""

from __future__ import annotations

import mmap
import os
import sys
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from ..errors import FormatError
from ..limits import MAX_BUFFER_BYTES
from .refusals import check_limit

if TYPE_CHECKING:
    from typing_extensions import Buffer

Source: TypeAlias = "str | os.PathLike[str] | Buffer | IO[bytes]"
_PIECE_BYTES = 2**20


class _MappedFile(mmap.mmap):
    """Told apart from a caller's mapping, which may have no file."""


def load(source: Source) -> memoryview:
    """A read-only view of the bytes, with no copy: a path is mapped and a buffer borrowed."""
    content: Any = source
    if isinstance(source, str | os.PathLike):
        content = _map(Path(source))
    elif hasattr(source, "read") and not isinstance(source, mmap.mmap):
        content = _drain(source)
    try:
        view = memoryview(content)
    except TypeError:
        raise TypeError(
            f"expected a path, bytes or a binary file, got {type(source).__name__}"
        ) from None
    check_limit(view.nbytes, MAX_BUFFER_BYTES, "bytes in a file")
    if not (view.nbytes and view.c_contiguous):
        view = memoryview(view.tobytes())
    return view.cast("B").toreadonly()


def check_unchanged(data: memoryview) -> None:
    """Touching the lost end of a mapped file would kill the process."""
    if isinstance(data.obj, _MappedFile) and data.obj.size() < len(data):
        raise FormatError("the file has changed since it was opened; open it again")


def file_name(source: Source) -> str:
    """The last part of a path, or of an open file's; else the empty string."""
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return Path(path).name if isinstance(path, str | os.PathLike) else ""


def _map(path: Path) -> _MappedFile | bytearray:
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        check_limit(size, MAX_BUFFER_BYTES, "bytes in a file")
        # Pipes report no size, and Emscripten's mapping is a copy that Python does not manage.
        if not size or sys.platform == "emscripten":
            return _drain(file)
        return _MappedFile(file.fileno(), 0, access=mmap.ACCESS_READ)


def _drain(file: Any) -> bytearray:
    if not isinstance(file.read(0), bytes):
        raise TypeError("expected a binary file, got a text file; open it with 'rb'")
    content = bytearray()
    while piece := file.read(_PIECE_BYTES):
        check_limit(len(content) + len(piece), MAX_BUFFER_BYTES, "bytes in a file")
        content += piece
    return content
