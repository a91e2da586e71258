"""The computer that a build runs on, as Python under Node sees it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any
from urllib.parse import unquote, urlsplit


@dataclass(frozen=True)
class Computer:
    environ: Mapping[str, str]
    platform: str
    """As Node names it."""
    home: Path
    cache: Path
    inside: Callable[[str], str]
    """Where Python finds an absolute path of the computer's."""
    download: Callable[[list[dict[str, Any]], dict[str, str]], list[dict[str, Any]]]
    """js/bundling/download.ts describes it."""
    log: Callable[[str], object]

    def path(self, text: str, base: Path) -> Path:
        """A path or a file: URL that the user has written."""
        is_windows = self.platform == "win32"
        if text.startswith("file:"):
            text = unquote(urlsplit(text).path)
            text = text.lstrip("/") if is_windows and text[2:3] == ":" else text
        path = (PureWindowsPath if is_windows else PurePosixPath)(text)
        if path.parts[:1] == ("~",):
            return self.home.joinpath(*path.parts[1:])
        return Path(self.inside(text)) if path.is_absolute() else base.joinpath(*path.parts)

    def url(self, text: str, base: Path) -> str:
        """A URL as it is, or a path as one."""
        is_remote = "://" in text and not text.startswith("file:")
        return text if is_remote else self.path(text, base).as_uri()
