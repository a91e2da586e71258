"""The files that a call writes: what they hold, and on the desktop what they held before."""

import gzip
import io
import os
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ..bundling.project import shown
from ..formats.files import read
from ..formats.safetensors import foreign_metadata
from .values import Group, Text, plain

# Audit events, and which of their arguments are paths that they change.
_CHANGES = dict.fromkeys(["open", "sqlite3.connect", "shutil.rmtree"], slice(1))
_CHANGES |= dict.fromkeys(["os.remove", "os.mkdir", "os.rmdir", "os.truncate"], slice(1))
_CHANGES |= {"os.rename": slice(2), "os.symlink": slice(1, 2), "os.link": slice(1, 2)}
_recording: list[tuple["Backup", set[threading.Thread]]] = []


class Backup:
    """Copies of files from before they were changed, so that every run can start from those."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.paths: set[Path] = set()

    def add(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if path not in self.paths:
                _copy(path, _mirrored(self.folder, path))
                self.paths.add(path)

    def restore(self) -> None:
        for path in sorted(self.paths, reverse=True):
            _copy(_mirrored(self.folder, path), path)

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Adds each file just before Python changes it. Threads that run already are left out."""
        _recording.append((self, set(threading.enumerate()) - {threading.current_thread()}))
        try:
            yield
        finally:
            _recording.pop()

    def changes(self, paths: Iterable[Path], copies: Path | None = None) -> dict[str, Any]:
        """What those files, or their copies, now hold. Temporary files are left out."""
        places = {path: _mirrored(copies, path) if copies else path for path in sorted(paths)}
        old = {each: _mirrored(self.folder, each) for each in self.paths}
        kept = (path for path in places if places[path].is_file() or old.get(path, path).is_file())
        return {f"file {shown(path)}": _contents(places[path]) for path in kept}


def _mirrored(folder: Path, path: Path) -> Path:
    """An absolute path's place in a folder that stands for the whole disk, as in overlay.mjs."""
    return folder.joinpath(path.drive.replace(":", "").strip("\\"), *path.parts[1:])


def _contents(path: Path) -> Any:
    if not path.is_file():
        return Text("(no such file)")
    data, suffix = path.read_bytes(), path.suffix.lower()
    # Equal values can be saved as other bytes. What does not load is compared as bytes.
    with suppress(Exception):
        data = gzip.decompress(data) if suffix == ".gz" else data
        file = io.BytesIO(data)
        if data.startswith(b"PK\3\4"):
            return plain(np.load(file), "result")
        if data.startswith(b"\x93NUMPY") or suffix in (".pkl", ".pickle"):
            # One file may have been saved to several times.
            saved = [np.load(file, allow_pickle=True) for _ in iter(file.tell, len(data))]
            return plain(saved if saved[1:] else saved[0], "result")
        if suffix in (".safetensors", ".record"):
            metadata = foreign_metadata(memoryview(data)) if suffix == ".safetensors" else {}
            return _with_metadata(read(path), metadata)
        is_plain_png = suffix == ".png" and data[24:26] in (b"\x08\0", b"\x08\2", b"\x08\6")
        if not is_plain_png:
            return Text(data.decode())
        with import_module("PIL.Image").open(file) as image:
            if not image.is_animated:
                return _with_metadata(np.array(image), image.info)
    return data


def _with_metadata(values: object, metadata: dict[str, Any]) -> Group:
    members = {"": values} | {f" metadata[{key!r}]": each for key, each in metadata.items()}
    return Group("file", {key: plain(each, "result") for key, each in members.items()})


def _on_audit(event: str, args: tuple[Any, ...]) -> None:
    if not _recording or event not in _CHANGES or threading.current_thread() in _recording[-1][1]:
        return
    only_reads = event == "open" and not args[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT)
    # What is removed through a folder's descriptor, as by rmtree, has no usable path.
    if only_reads or (event in ("os.remove", "os.rmdir") and args[1] != -1):
        return
    names = [os.fsdecode(each) for each in args[_CHANGES[event]] if not isinstance(each, int)]
    if any(each.startswith(("/dev/", "/proc/")) or "__pycache__" in each for each in names):
        return
    paths = [Path(each).parent.resolve() / Path(each).name for each in names]
    if event in ("os.rename", "shutil.rmtree") and paths:
        inner = [each.relative_to(paths[0]) for each in paths[0].rglob("*")]
        paths += [path / each for path in paths for each in inner]
    elif event in ("open", "os.truncate", "sqlite3.connect"):
        paths = [each.resolve() for each in paths if each.is_file() or not each.exists()]
    else:
        # A folder that is there is left out, unless it is empty and so may be removed.
        paths = [p for p in paths if p.is_symlink() or not (p.is_dir() and any(p.iterdir()))]
    backup = _recording[-1][0]
    backup.add(each for each in paths if not each.is_relative_to(backup.folder))


def _copy(source: Path, target: Path) -> None:
    """Make `target` what `source` is: a file, a link, a folder or nothing."""
    if target.is_symlink() or (target.is_file() and (source.is_symlink() or not source.is_file())):
        target.unlink()
    elif target.is_dir() and not source.is_dir():
        with suppress(OSError):
            target.rmdir()
    if source.is_symlink() or source.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target, follow_symlinks=False)
    elif source.is_dir():
        target.mkdir(parents=True, exist_ok=True)


sys.addaudithook(_on_audit)
