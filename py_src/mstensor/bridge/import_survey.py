"""Which top-level modules can be left out of a search for an import, at a glance.

Following a large package's imports takes longer than a start. Looking for one word in its files is
quick, and for installed packages the answer is kept with them, for every later visit.
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_NOTE = ".mstensor-imports.json"
_PRESENT_FROM_THE_START = re.compile(r"numpy(-.*)?|README\.txt|__pycache__|\..*")


def dead_ends(wanted: str, written: dict[str, bytes]) -> set[str]:
    """`written` has the user's own sources, by their paths in the working directory."""
    installed, leading = survey_installed(wanted)
    own = {_top(path) for path in written}
    words = [word.encode() for word in (wanted, *leading)]
    if any(word in source for source in written.values() for word in words):
        return installed - leading - own
    return (installed - leading) | own


def survey_installed(wanted: str) -> tuple[set[str], set[str]]:
    """The installed top-level modules, and those of them that may lead to `wanted`."""
    installed, leading = set(), set()
    for folder in (Path(each) for each in sys.path if each.endswith("site-packages")):
        with suppress(OSError):
            listed = os.listdir(folder)  # noqa: PTH208
            entries = sorted(each for each in listed if not _PRESENT_FROM_THE_START.fullmatch(each))
            leading |= _leading(wanted, folder, entries) if entries else set()
            installed |= set(map(_top, entries))
    return installed, leading


def _leading(wanted: str, folder: Path, entries: list[str]) -> set[str]:
    with suppress(OSError, ValueError):
        question, answer = json.loads((folder / _NOTE).read_bytes())
        if question == [wanted, entries]:
            return set(answer)
    sources = [(_top(entry), source) for entry in entries for source in _sources(folder / entry)]
    leading: set[str] = set()
    names = {wanted}
    while names:
        words = [name.encode() for name in names]
        # A statement, or a name for importlib.
        pattern = re.compile(
            rb"""(?:\bfrom\s+|\bimport\s[\w., ]*?|["'])\b(?:%b)\b"""
            % b"|".join(map(re.escape, words))
        )
        names = {
            top
            for top, source in sources
            if top not in leading and any(w in source for w in words) and pattern.search(source)
        }
        leading |= names
    (folder / _NOTE).write_text(json.dumps([[wanted, entries], sorted(leading)]))
    return leading


def _sources(path: Path) -> Iterator[bytes]:
    files = path.rglob("*.py") if path.is_dir() else [path] if path.suffix == ".py" else []
    return (file.read_bytes() for file in files if file.is_file())


def _top(path: str) -> str:
    return path.partition("/")[0].partition(".")[0]
