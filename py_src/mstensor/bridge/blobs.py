"""A File or Blob from JavaScript as a path, whose file lasts as long as the path."""

import itertools
import re
import weakref
from contextlib import suppress
from pathlib import Path

from .host import Port

_ROOT = Path("/tmp/mstensor")
_numbers = itertools.count(1)


class _Text(str):
    """A path keeps the text that it was made from, and so do `Path(path)` and its other copies."""


def path_for(port: Port, index: int, name: str) -> Path:
    """Each file has a folder to itself, so that two may have one name."""
    name = re.sub(r"[/\0]", "_", name)
    file = _ROOT / str(next(_numbers)) / ("blob" if name in ("", ".", "..") else name)
    file.parent.mkdir(parents=True)
    text = _Text(file)
    weakref.finalize(text, _remove, file)
    port.create_file(index, str(file))
    return Path(text)


def _remove(file: Path) -> None:
    # What Python has written beside it stays.
    with suppress(OSError):
        file.unlink(missing_ok=True)
        file.parent.rmdir()
