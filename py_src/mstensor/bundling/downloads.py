"""Reads URLs, many at a time, and keeps archives in the cache under their hashes."""

import base64
import hashlib
import netrc
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ..formats.targets import replacing
from .computer import Computer
from .settings import IndexSettings

_ACCEPT = "application/vnd.pypi.simple.v1+json, text/html;q=0.2, */*;q=0.1"


class Response(NamedTuple):
    url: str
    """After redirects."""
    content: bytes = b""
    fault: str = ""
    is_absent: bool = False


class Downloads:
    def __init__(self, computer: Computer, settings: IndexSettings) -> None:
        self._computer = computer
        self._network = settings.network
        self._logins: dict[str, str] = {}
        urls = [*settings.indexes, *settings.preferred, *settings.by_package.values()]
        for url in urls + settings.find_links:
            self.note_login(url)

    def note_login(self, url: str) -> None:
        """For later URLs of its origin that come without one, as a lock's do."""
        self._login(url)

    def get(self, urls: Iterable[str]) -> dict[str, Response]:
        urls = list(dict.fromkeys(urls))
        responses = {url: _from_disk(url) for url in urls if url.startswith("file:")}
        remote = {url: f"download-{secrets.token_hex(8)}" for url in urls if url not in responses}
        if not remote:
            return responses
        requests = [
            {"url": without_login(url), "file": file, "headers": self._headers(url)}
            for url, file in remote.items()
        ]
        self._computer.cache.mkdir(parents=True, exist_ok=True)
        answers = self._computer.download(requests, self._network)
        for (url, file), answer in zip(remote.items(), answers, strict=True):
            path = self._computer.cache / file
            content = b"" if answer["fault"] else path.read_bytes()
            path.unlink(missing_ok=True)
            responses[url] = Response(answer["url"], content, answer["fault"], answer["isAbsent"])
        return responses

    def cached(self, sha256: str) -> bytes | None:
        with suppress(OSError):
            content = (self._computer.cache / "archives" / sha256).read_bytes()
            return content if sha256_of(content) == sha256 else None
        return None

    def keep(self, content: bytes) -> str:
        """Returns its hash."""
        sha256 = sha256_of(content)
        write_whole(self._computer.cache / "archives" / sha256, content)
        return sha256

    def _headers(self, url: str) -> dict[str, str]:
        login = base64.b64encode(self._login(url).encode()).decode()
        return {"accept": _ACCEPT} | ({"authorization": f"Basic {login}"} if login else {})

    def _login(self, url: str) -> str:
        """A login in one URL serves for every URL of the same origin."""
        parts = urlsplit(url)
        login, _, host = parts.netloc.rpartition("@")
        origin = f"{parts.scheme}://{host}"
        if login:
            self._logins[origin] = unquote(login if ":" in login else f"{login}:")
        if origin not in self._logins and parts.hostname:
            file = self._computer.path(self._computer.environ.get("NETRC", "~/.netrc"), Path.cwd())
            with suppress(OSError, netrc.NetrcParseError):
                if found := netrc.netrc(file).hosts.get(parts.hostname):
                    return f"{found[0]}:{found[2]}"
        return self._logins.get(origin, "")


def _from_disk(url: str) -> Response:
    """A folder reads as a page of links to its files."""
    path = Path(unquote(urlsplit(url).path))
    try:
        if not path.is_dir():
            return Response(url, path.read_bytes())
        if (path / "index.html").is_file():
            return Response(f"{path.as_uri()}/", (path / "index.html").read_bytes())
        links = (f'<a href="{each.as_uri()}"></a>' for each in sorted(path.iterdir()))
        return Response(url, "".join(links).encode())
    except OSError as error:
        return Response(url, b"", str(error.strerror), isinstance(error, FileNotFoundError))


def without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def sha256_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write_whole(path: Path, content: bytes) -> None:
    """Another build, or a watcher, never sees a part of it. An unchanged file is left alone."""
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)
