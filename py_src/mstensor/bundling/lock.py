"""pylock.toml (PEP 751): the releases that a project's dependencies were once resolved to."""

import os
import re
import sys
import sysconfig
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import tomli_w
from packaging.utils import canonicalize_name
from packaging.version import Version

from .computer import Computer
from .downloads import sha256_of, without_login, write_whole
from .project import BuildError, Project, owner_of, read_toml, shown
from .releases import Release, Releases
from .resolve import ENGINE, NUMPY, declared_requirements, resolve


class Lock(NamedTuple):
    releases: list[Release]
    allows_engine: bool
    """Whether onnxruntime is among the dependencies, at any depth."""


def locked(project: Project, releases: Releases, computer: Computer) -> Lock:
    """Resolves only if the declarations have changed, and then moves as little as it can."""
    path, inputs = project.lock, _inputs(project)
    if not path.exists() and not project.dependencies:
        return Lock([], False)
    for requirement in declared_requirements(project):
        releases.downloads.note_login(requirement.url or "")
    if path.exists():
        if owner_of(path) != project.declared_in.name:
            raise BuildError(f"{shown(path)} was not written for {shown(project.declared_in)}")
        lock, noted = _read(path)
        if inputs.items() <= noted.items() and not any(map(_has_been_rebuilt, lock.releases)):
            return lock
    # Scripts in one folder are likely to share a worker, which has one version of each package.
    others = [path] if path.exists() else filter(owner_of, project.folder.glob("pylock*.toml"))
    pins = [release for other in others for release in _read(other)[0].releases]
    computer.log(f"resolving the dependencies of {shown(project.declared_in)}")
    chosen = resolve(project, releases, pins, computer)
    for each in (each for each in chosen if each.origin == "index"):
        newest = releases.newest_compiled(each.name)
        if newest and newest > releases.on_index(each.name)[0].version:
            computer.log(f"warning: {each} is used, since {newest} has no build for browsers")
    archives = releases.archives(each for each in chosen if each.origin != "runtime")
    hashed = [replace(each, sha256=sha256_of(content)) for each, content in archives.items()]
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    table = {
        "lock-version": "1.0",
        "created-by": "mstensor",
        "requires-python": f"=={python}.*",
        "environments": ["sys_platform == 'emscripten'"],
        "packages": [_as_table(each, project.folder) for each in sorted(hashed, key=str)],
        "tool": {"mstensor": inputs | {"engine": any(each.name == ENGINE for each in chosen)}},
    }
    write_whole(path, tomli_w.dumps(table).encode())
    computer.log(f"wrote {shown(path)}; commit it")
    return _read(path)[0]


def _has_been_rebuilt(release: Release) -> bool:
    """A wheel of the user's own changes under the same name."""
    if release.origin != "direct" or not release.url.startswith("file:"):
        return False
    return sha256_of(Path(unquote(urlsplit(release.url).path)).read_bytes()) != release.sha256


def _inputs(project: Project) -> dict[str, Any]:
    requirements = declared_requirements(project)
    for each in requirements:
        each.url = each.url and without_login(each.url)
    return {
        "source": project.declared_in.name,
        "dependencies": sorted(map(str, requirements)),
        "exclude": sorted(map(canonicalize_name, project.exclude)),
        "runtime": f"{sysconfig.get_platform()}, {NUMPY}",
    }


def _as_table(release: Release, folder: Path) -> dict[str, Any]:
    url = urlsplit(without_login(release.url))
    if url.scheme == "file":
        file: dict[str, Any] = {"path": os.path.relpath(unquote(url.path), folder)}
    else:
        # An index's query may hold a token. Its files are looked up again, by name.
        file = {"url": (url._replace(query="") if release.origin == "index" else url).geturl()}
    file["hashes"] = {"sha256": release.sha256}
    is_wheel = release.filename.endswith(".whl") and release.filename.lower().startswith(
        f"{release.name.replace('-', '_')}-"
    )
    return {
        "name": release.name,
        "version": str(release.version),
        **({"wheels": [{"name": release.filename} | file]} if is_wheel else {"archive": file}),
        "tool": {"mstensor": {"origin": release.origin}},
    }


def _read(path: Path) -> tuple[Lock, dict[str, Any]]:
    table = read_toml(path)
    try:
        noted = table["tool"]["mstensor"]
        releases = [_from_table(each, path.parent) for each in table["packages"]]
        return Lock(releases, noted["engine"]), noted
    except (LookupError, TypeError, ValueError) as error:
        raise BuildError(
            f"{shown(path)} is damaged ({error!r}); restore it, or delete it to resolve again"
        ) from None


def _from_table(package: dict[str, Any], folder: Path) -> Release:
    file = package.get("archive") or package["wheels"][0]
    url = file.get("url") or (folder / file["path"]).as_uri()
    filename = file.get("name") or unquote(urlsplit(url).path.rpartition("/")[2])
    origin, sha256 = package["tool"]["mstensor"]["origin"], file["hashes"]["sha256"]
    name = canonicalize_name(package["name"], validate=True)
    if not re.fullmatch("[0-9a-fA-F]{64}", sha256):
        raise ValueError(f"{name} has no SHA-256")
    return Release(name, Version(package["version"]), origin, filename, url, sha256.lower())
