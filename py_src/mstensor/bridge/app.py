"""Readies Python for the modules of a built app; js/app/running.ts is the other side."""

import importlib
import os
import site
import sys
from pathlib import Path

from . import engine_import, user_code

_path_files: set[Path] = set()


def enter(folders: list[str], working_folder: str | None, has_engine: bool) -> None:
    """The first of `folders` comes before the libraries, as a script's does, and the rest after."""
    engine_import.settle(has_engine)
    if working_folder:
        Path(working_folder).mkdir(parents=True, exist_ok=True)
        os.chdir(working_folder)
    if folders[0] not in sys.path:
        sys.path.insert(0, folders[0])
    sys.path += [folder for folder in folders if folder not in sys.path]
    read_path_files()
    importlib.invalidate_caches()


def read_path_files() -> None:
    """Python reads a package's .pth file only as it starts, which was before they came."""
    folder = Path(site.getsitepackages()[0])
    for name in sorted(os.listdir(folder)):  # noqa: PTH208
        if name.endswith(".pth") and folder / name not in _path_files:
            _path_files.add(folder / name)
            site.addpackage(str(folder), name, None)


def forget(paths: list[str], removed: list[str]) -> None:
    """Before a module's next version comes."""
    user_code.forget_imports(set(paths))
    for path in removed:
        Path(path).unlink(missing_ok=True)
