"""Shows the computer's files to Python under Node, at the same paths wherever that can be."""

import os
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

WHOLE_DISK = "/.host"
# The runtime's own, with nothing of a user's in them.
_KEPT = ("/dev", "/proc", "/lib")


class HostFiles:
    """`mount(folder, host_folder)` is Pyodide's `mountNodeFS`."""

    def __init__(self, mount: Callable[[str, str], object], is_windows: bool) -> None:
        self._mount = mount
        self._is_windows = is_windows
        self._mirrored: list[Path] = []
        if not is_windows:
            os.chdir("/")
            for home in Path("/home").iterdir():
                home.rmdir()
            mount(WHOLE_DISK, "/")
            self._mirror(Path("/"))

    def inside(self, path: str) -> str:
        """Where the runtime finds an absolute path of the computer's."""
        if self._is_windows:
            place = PureWindowsPath(path)
            drive = Path(WHOLE_DISK, place.drive.replace("\\", "_"))
            if not drive.exists():
                self._mount(str(drive), place.anchor)
            return str(drive.joinpath(*place.parts[1:]))
        is_mirrored = any(map(Path(path).is_relative_to, self._mirrored))
        return path if is_mirrored else WHOLE_DISK + path

    def _mirror(self, folder: Path) -> None:
        for entry in Path(f"{WHOLE_DISK}{folder}").iterdir():
            place = folder / entry.name
            if str(place) in _KEPT:
                continue
            if place.exists() and any(place.iterdir()):
                # Only an empty folder can be mounted on, and the runtime has files in /opt.
                if folder == Path("/") and entry.is_dir():
                    self._mirror(place)
            elif entry.is_symlink():
                if place.exists():
                    place.rmdir()
                place.symlink_to(entry.readlink())
                self._mirrored.append(place)
            elif entry.is_dir():
                self._mount(str(place), str(place))
                self._mirrored.append(place)
