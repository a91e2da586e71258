"""The files that package indexes list, through their simple API."""

import json
from collections.abc import Iterable
from contextlib import suppress
from html.parser import HTMLParser
from typing import Any, NamedTuple
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from packaging.utils import canonicalize_name

from .downloads import Downloads, Response, without_login
from .project import BuildError
from .settings import IndexSettings


class Link(NamedTuple):
    filename: str
    url: str
    sha256: str | None
    requires_python: str | None
    is_yanked: bool
    has_metadata: bool


class Index:
    """All of the user's indexes, as one."""

    def __init__(self, settings: IndexSettings, downloads: Downloads) -> None:
        self._settings = settings
        self._downloads = downloads
        self._pages: dict[str, list[Link]] = {}

    def __str__(self) -> str:
        settings = self._settings
        places = [*settings.preferred, *settings.indexes, *settings.find_links]
        return ", ".join(map(without_login, places)) or "no index"

    def links(self, name: str) -> list[Link]:
        self.prefetch([name])
        loose = [link for url in self._settings.find_links for link in self._pages[url]]
        own = [link for link in loose if canonicalize_name(_project_of(link.filename)) == name]
        return own + [link for url in self._urls(name) for link in self._pages[url]]

    def prefetch(self, names: Iterable[str]) -> None:
        names, extra = list(names), tuple(self._settings.indexes[1:])
        # Each round goes on to the next preferred index, for the names that the last one lacks.
        while urls := [
            url
            for url in [*self._settings.find_links, *(u for n in names for u in self._urls(n))]
            if url not in self._pages
        ]:
            for url, response in self._downloads.get(urls).items():
                # So PyTorch's index answers for a name that it lacks, and pip goes on.
                is_refused = response.fault.endswith(" 403") and url.startswith(extra)
                self._pages[url] = [] if is_refused else _parse(url, response)

    def _urls(self, name: str) -> list[str]:
        def page(index: str) -> str:
            return f"{index.rstrip('/')}/{name}/"

        if name in self._settings.by_package:
            return [page(self._settings.by_package[name])]
        for url in map(page, self._settings.preferred):
            if self._pages.get(url, True):
                return [url]
        return list(map(page, self._settings.indexes))


def _project_of(filename: str) -> str:
    return filename.partition("-")[0] if filename.endswith(".whl") else filename.rpartition("-")[0]


def _parse(url: str, response: Response) -> list[Link]:
    if response.is_absent:
        return []
    if response.fault:
        raise BuildError(
            f"could not read {without_login(url)}: {response.fault}. The index is the one that "
            "pip or uv is set to use, as by PIP_INDEX_URL"
        )
    text = response.content.decode(errors="replace")
    with suppress(ValueError, KeyError, TypeError):
        return [_link(response.url, file) for file in json.loads(text)["files"]]
    page = _Page()
    page.feed(text)
    return [_link(response.url, file) for file in page.files]


def _link(page: str, file: dict[str, Any]) -> Link:
    url, fragment = urldefrag(urljoin(page, file["url"]))
    in_url = fragment.removeprefix("sha256=") if fragment.startswith("sha256=") else None
    return Link(
        file.get("filename") or unquote(urlsplit(url).path.rpartition("/")[2]),
        url,
        file.get("hashes", {}).get("sha256") or in_url,
        file.get("requires-python"),
        bool(file.get("yanked")),
        bool(file.get("core-metadata")),
    )


class _Page(HTMLParser):
    """Gives the links of an HTML listing the keys of a JSON one."""

    def __init__(self) -> None:
        super().__init__()
        self.files: list[dict[str, Any]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        file = {key.removeprefix("data-"): value for key, value in attrs}
        if tag == "a" and file.get("href"):
            self.files.append(file | {"url": file["href"], "yanked": "yanked" in file})
