"""The releases of a package that can run in a page: an index's wheels, and Pyodide's builds."""

import functools
import io
import json
import platform
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from packaging.metadata import parse_email
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.tags import sys_tags
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from .downloads import Downloads, sha256_of, without_login
from .index import Index, Link
from .project import BuildError

Origin = Literal["index", "pyodide", "direct", "runtime"]

_RANKS = {tag: rank for rank, tag in enumerate(sys_tags())}
# The same module under another name.
_IN_PYODIDE_AS = {"opencv-python-headless": "opencv-python"}


@dataclass(frozen=True)
class Release:
    name: str
    version: Version
    origin: Origin
    filename: str = ""
    url: str = ""
    sha256: str | None = None
    link: Link | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@dataclass(frozen=True)
class Distribution:
    """Pyodide's packages."""

    url: str
    packages: dict[str, dict[str, Any]]
    is_own_copy: bool = False


class Releases:
    def __init__(self, index: Index, distribution: Distribution, downloads: Downloads) -> None:
        self.index = index
        self._given = distribution
        self.downloads = downloads
        self._on_index: dict[str, list[Release]] = {}
        self._metadata: dict[Release, bytes] = {}
        self._hashes: dict[Release, str] = {}

    @functools.cached_property
    def distribution(self) -> Distribution:
        """The user's copy may have a list of its own."""
        if not self._given.is_own_copy:
            return self._given
        (response,) = self.downloads.get([f"{self._given.url}pyodide-lock.json"]).values()
        with suppress(ValueError, KeyError):
            return replace(self._given, packages=json.loads(response.content)["packages"])
        return self._given

    def is_library(self, name: str) -> bool:
        """A shared library of Pyodide's, whose name on an index is someone else's."""
        return self._entry(name).get("package_type") == "shared_library"

    def in_pyodide(self, name: str) -> Release | None:
        if not (entry := self._entry(name)):
            return None
        url = urljoin(self.distribution.url, entry["file_name"])
        filename = entry["file_name"].rpartition("/")[2]
        return Release(name, Version(entry["version"]), "pyodide", filename, url, entry["sha256"])

    def on_index(self, name: str) -> list[Release]:
        """The best wheel of each version, newest first."""
        if name not in self._on_index:
            links = [] if self.is_library(name) else self.index.links(name)
            ranked = sorted(_usable(name, links), key=lambda pair: pair[0])
            best: dict[Version, Release] = {}
            for _, release in ranked:
                best.setdefault(release.version, release)
            self._on_index[name] = [best[version] for version in sorted(best, reverse=True)]
        return self._on_index[name]

    def newest_compiled(self, name: str) -> Version | None:
        """The newest version with a wheel for some other platform."""
        versions = []
        for link in self.index.links(name):
            if link.filename.endswith(".whl") and not link.filename.endswith("-any.whl"):
                with suppress(InvalidVersion, IndexError):
                    versions.append(Version(link.filename.split("-")[1]))
        return max((each for each in versions if not each.is_prerelease), default=None)

    def direct(self, name: str, url: str) -> Release:
        url, fragment = urldefrag(url)
        filename = unquote(urlsplit(url).path.rpartition("/")[2])
        sha256 = fragment.removeprefix("sha256=") if fragment.startswith("sha256=") else None
        for _, release in _usable(name, [Link(filename, url, sha256, None, False, False)]):
            return replace(release, origin="direct")
        raise BuildError(
            f"{name} comes from {without_login(url)}, which is not a pure or wasm wheel of it. "
            f'Make one with `pip wheel --no-deps`, and depend on "{name} @ ./PATH.whl"'
        )

    def requirements(self, release: Release, extras: Iterable[str]) -> list[Requirement]:
        self.prefetch([release])
        listed = parse_email(self._metadata.get(release, b""))[0].get("requires_dist", [])
        try:
            declared = [Requirement(each) for each in listed]
        except InvalidRequirement as error:
            raise BuildError(f"{release} has a requirement that is not valid: {error}") from None
        wanted = [each for each in declared if applies(each, extras)]
        if release.origin != "pyodide":
            return wanted
        # Pyodide's list leaves out what its build does without, and adds its shared libraries.
        needed = {canonicalize_name(each) for each in self._entry(release.name)["depends"]}
        kept = [
            each for each in wanted if canonicalize_name(each.name) in needed or not applies(each)
        ]
        return kept + [Requirement(each) for each in sorted(needed)]

    def prefetch(self, releases: Iterable[Release]) -> None:
        """Gets their metadata, from the whole wheel where an index does not offer it apart."""
        wheels = [r for r in releases if r not in self._metadata and r.filename.endswith(".whl")]
        apart = {r: f"{r.url}.metadata" for r in wheels if r.link and r.link.has_metadata}
        responses = self.downloads.get(apart.values())
        for release, url in apart.items():
            if not responses[url].fault:
                self._metadata[release] = responses[url].content
        rest = [each for each in wheels if each not in self._metadata]
        for release, content in self.archives(rest).items():
            with opened(release, content) as wheel:
                names = [n for n in wheel.namelist() if re.fullmatch(r"[^/]+-info/METADATA", n)]
                self._metadata[release] = wheel.read(names[0]) if names else b""

    def archives(self, releases: Iterable[Release]) -> dict[Release, bytes]:
        """Their bytes, which have the hashes that they should."""
        known = {each: each.sha256 or self._hashes.get(each) for each in releases}
        cached = {each: sha256 and self.downloads.cached(sha256) for each, sha256 in known.items()}
        found = {each: content for each, content in cached.items() if content}
        missing = [each for each in known if each not in found]
        self.index.prefetch(each.name for each in missing if each.origin == "index")
        urls = {each: self._url_now(each) for each in missing}
        responses = self.downloads.get(urls.values())
        for release, url in urls.items():
            response = responses[url]
            if response.fault:
                raise BuildError(_not_downloaded(release, url, response.fault))
            if known[release] not in (None, sha256_of(response.content)):
                raise BuildError(
                    f"{without_login(url)} does not have the SHA-256 that is listed for {release}, "
                    f"{known[release]}. If the file was meant to change, delete the lock"
                )
            self._hashes[release] = self.downloads.keep(response.content)
            found[release] = response.content
        return found

    def _url_now(self, release: Release) -> str:
        """A lock may have been made through another mirror."""
        if release.origin == "pyodide" and self._given.is_own_copy:
            listed = self.in_pyodide(release.name)
            is_listed = listed and listed.filename == release.filename
            return listed.url if listed and is_listed else self._given.url + release.filename
        links = self.index.links(release.name) if release.origin == "index" else []
        same = (each for each in links if each.filename == release.filename)
        return next((e.url for e in same if e.sha256 in (None, release.sha256)), release.url)

    def _entry(self, name: str) -> dict[str, Any]:
        return self.distribution.packages.get(_IN_PYODIDE_AS.get(name, name), {})


def applies(requirement: Requirement, extras: Iterable[str] = ()) -> bool:
    marker = requirement.marker
    return not marker or any(marker.evaluate({"extra": extra}) for extra in ["", *extras])


def opened(release: Release, content: bytes) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(content))
    except zipfile.BadZipFile:
        raise BuildError(f"{without_login(release.url)} is not a zip file, as it must be") from None


def _usable(name: str, links: list[Link]) -> Iterator[tuple[int, Release]]:
    for link in links:
        if not link.filename.endswith(("-any.whl", "_wasm32.whl")):
            continue
        with suppress(InvalidWheelFilename, InvalidSpecifier):
            project, version, _, tags = parse_wheel_filename(link.filename)
            ranks = [_RANKS[tag] for tag in tags if tag in _RANKS]
            pythons = SpecifierSet(link.requires_python or "")
            if project == name and ranks and platform.python_version() in pythons:
                release = Release(
                    name, version, "index", link.filename, link.url, link.sha256, link
                )
                yield min(ranks), release


def _not_downloaded(release: Release, url: str, fault: str) -> str:
    message = f"could not get {release} from {without_login(url)}: {fault}"
    if release.origin != "pyodide":
        return message
    return (
        f"{message}. Only Pyodide builds it for browsers. `package-base-url` in [tool.mstensor], "
        "or MSTENSOR_PACKAGE_BASE_URL, names a copy of Pyodide's packages"
    )
