"""Where `write` puts its bytes: all of them, or none."""

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def buffered(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """An unbuffered file may take only a part of each write."""
    if not isinstance(file, io.RawIOBase):
        yield file
        return
    writer = io.BufferedWriter(file)
    try:
        yield writer
    finally:
        writer.detach()


@contextmanager
def replacing(target: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A new file beside `target`, which takes its place once it is complete."""
    if Path(target).exists() and not Path(target).is_file():
        # A pipe or a device has no old content, and must not be replaced.
        with Path(target).open("wb") as file:
            yield file
        return
    path = Path(target).resolve()
    partial = path.with_name(f".mstensor-{os.urandom(8).hex()}.partial")
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.filename is None:
            raise
        raise OSError(error.errno, error.strerror, os.fspath(target)) from error
    finally:
        partial.unlink(missing_ok=True)
