"""Installs each locked release into an image of its own, with bytecode, once for a computer."""

import json
import re
import sysconfig
from contextlib import suppress
from importlib.util import MAGIC_NUMBER
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from .computer import Computer
from .downloads import sha256_of, write_whole
from .images import bytecode, image_of
from .project import BuildError
from .releases import Release, Releases, opened

_SITE_PACKAGES = PurePosixPath(f"/lib/python{sysconfig.get_python_version()}/site-packages")
_SHARED_LIBRARIES = PurePosixPath("/usr/lib")
_DATA_FOLDERS = {"purelib": _SITE_PACKAGES, "platlib": _SITE_PACKAGES, "data": PurePosixPath("/")}
# Changes with the form of an image, or of what is noted beside it.
_CACHE = f"images-1-{MAGIC_NUMBER.hex()}"
_ENGINE = re.compile(rb"""\b(?:import|from)\s[\w., ]*\bonnxruntime\b|["']onnxruntime["']""")


class Package(NamedTuple):
    name: str
    version: str
    image: bytes
    modules: list[str]
    """The top-level ones."""
    names_engine: bool
    names_translator: bool


def installed(locked: list[Release], releases: Releases, computer: Computer) -> list[Package]:
    folder = computer.cache / _CACHE
    packages = {release: _cached(release, folder) for release in locked}
    missing = [release for release, package in packages.items() if not package]
    for release, content in releases.archives(missing).items():
        computer.log(f"compiling {release}")
        packages[release] = package = _install(release, content)
        facts = [sha256_of(package.image), *package[3:]]
        write_whole(folder / f"{release.sha256}.bin", package.image)
        write_whole(folder / f"{release.sha256}.json", json.dumps(facts).encode())
    return list(filter(None, packages.values()))


def _cached(release: Release, folder: Path) -> Package | None:
    with suppress(OSError, ValueError):
        sha256, *facts = json.loads((folder / f"{release.sha256}.json").read_bytes())
        image = (folder / f"{release.sha256}.bin").read_bytes()
        if sha256_of(image) == sha256:
            return Package(release.name, str(release.version), image, *facts)
    return None


def _install(release: Release, content: bytes) -> Package:
    with opened(release, content) as archive:
        members = (name for name in archive.namelist() if not name.endswith("/"))
        placed = ((_place(release, name), name) for name in members)
        files = {str(path): archive.read(name) for path, name in placed if path}
    sources = {
        path: source
        for path, source in files.items()
        if path.endswith(".py") and "/tests/" not in path
    }
    for path, source in sources.items():
        # A wheel may hold templates, or code for other Pythons.
        with suppress(SyntaxError, ValueError, RecursionError):
            files.update([bytecode(path, source, is_checked=False)])
    prefix = f"{_SITE_PACKAGES}/"
    tops = {
        path.removeprefix(prefix).partition("/")[0] for path in files if path.startswith(prefix)
    }
    return Package(
        release.name,
        str(release.version),
        image_of(files, {release.name: "mstensor"}),
        sorted({top if top.endswith(".pth") else top.partition(".")[0] for top in tops}),
        any(b"onnxruntime" in source and _ENGINE.search(source) for source in sources.values()),
        any(b"mstensor" in source and b"to_onnx" in source for source in sources.values()),
    )


def _place(release: Release, member: str) -> PurePosixPath | None:
    """A page has no use for a wheel's scripts and headers."""
    path = PurePosixPath(member)
    if path.is_absolute() or ".." in path.parts:
        raise BuildError(f"{release.filename} has a file outside its own folder: {member!r}")
    if not release.filename.endswith(".whl"):
        return _SHARED_LIBRARIES / path
    if not path.parts[0].endswith(".data") or len(path.parts) < 3:
        return _SITE_PACKAGES / path
    folder = _DATA_FOLDERS.get(path.parts[1])
    return folder and folder.joinpath(*path.parts[2:])
