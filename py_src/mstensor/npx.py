"""The `mstensor` command on our own runtime, under Node. js/cli.ts calls it."""

import os
from collections.abc import Callable
from pathlib import PurePosixPath, PureWindowsPath

from .cli import main
from .host_files import HostFiles


def run(argv: list[str], cwd: str, mount: Callable[[str, str], object], is_windows: bool) -> int:
    """Returns the exit status."""
    inside = HostFiles(mount, is_windows).inside
    os.chdir(inside(cwd))
    paths = map(PureWindowsPath if is_windows else PurePosixPath, argv)
    argv = [
        inside(text) if path.is_absolute() else path.as_posix() if is_windows else text
        for text, path in zip(argv, paths, strict=True)
    ]
    try:
        return main(argv)
    except SystemExit as ending:  # From argparse.
        return int(ending.code or 0)
