"""Memory maps that share their bytes with their file, and with each other.

Emscripten's map is a copy, which it writes back to whatever file has the descriptor's number by
then. Here it only ever makes private maps, on memory that js/pyodide-private/file-maps.ts keeps.
"""

import errno
import fcntl
import mmap
import os
import stat
from typing import Any, Self

import numpy as np

from .. import stdlib

_Plain = mmap.mmap


class _Hold:
    """Keeps the memory of one map."""

    def __init__(self, fileno: int, writes: bool) -> None:
        self._shared = stdlib.system.shareNextMap(fileno, writes)

    def flush(self) -> None:
        _check(self._shared.flush())

    def release(self) -> None:
        if shared := vars(self).pop("_shared", None):
            _check(shared.release())

    __del__ = release


class Map(_Plain):
    # In an array, which the cycle collector cannot see into, so that it outlasts every finalizer.
    _holds: Any = ()

    def __new__(
        cls,
        fileno: int,
        length: int,
        flags: int = mmap.MAP_SHARED,
        prot: int = mmap.PROT_READ | mmap.PROT_WRITE,
        access: int = mmap.ACCESS_DEFAULT,
        offset: int = 0,
        **options: Any,
    ) -> Self:
        new: Any = super().__new__
        is_private = access == mmap.ACCESS_COPY or flags & (mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
        if fileno < 0 or is_private or not stat.S_ISREG(os.fstat(fileno).st_mode):
            plain: Self = new(cls, fileno, length, flags, prot, access, offset, **options)
            return plain
        writes = access != mmap.ACCESS_READ and bool(prot & mmap.PROT_WRITE)
        if writes and fcntl.fcntl(fileno, fcntl.F_GETFL) & (os.O_RDWR | os.O_WRONLY) != os.O_RDWR:
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        access = mmap.ACCESS_COPY if writes else mmap.ACCESS_READ
        hold = _Hold(fileno, writes)
        try:
            self: Self = new(cls, fileno, length, access=access, offset=offset, **options)
        except BaseException:
            hold.release()
            raise
        self._holds = np.array([hold])
        return self

    def flush(self, offset: int = 0, size: int | None = None, /) -> None:
        if not 0 <= offset <= offset + (size or 0) <= len(self):
            raise ValueError("flush values out of range")
        for hold in self._holds:
            hold.flush()

    def close(self) -> None:
        super().close()
        for hold in self._holds:
            hold.release()

    def resize(self, size: int, /) -> None:
        # The original changes the file, and then fails.
        raise OSError(
            errno.ENOTSUP, "a map cannot be resized here; truncate() the file, and map it again"
        )

    def __exit__(self, *exception: object) -> None:
        self.close()


def _check(number: int) -> None:
    if number:
        raise OSError(number, os.strerror(number))


def adapt(module: Any) -> None:
    module.mmap = Map
