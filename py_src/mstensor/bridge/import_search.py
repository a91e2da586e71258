"""Tells, without running it, whether the user's code may import some package."""

import ast
import re
import sys
import textwrap
from collections.abc import Container, Iterator
from importlib.util import resolve_name
from pathlib import Path

# Comments and strings match too. That only widens the search, and is much quicker than parsing.
_IMPORT = (
    r"\b(?:from(?:[ \t]+|(?=\.))([.\w]+)[\s\\]*)?\bimport\b[ \t]*"
    r"(\((?:#.*|[^)#])*+\)|(?:\\\s+|[\w., \t])*)"
)
_COMPUTED_IMPORTS = ("import_module", "__import__", "runpy", "sys.path", "spec_from_file_location")
_NOT_THE_USERS = {"numpy", "mstensor", *sys.stdlib_module_names}


def in_source(wanted: str, source: str, dead_ends: Container[str] = ()) -> bool:
    """Whether `source` imports `wanted`, itself or through other modules, now or in a function.

    `dead_ends` are top-level modules that are known not to.
    """
    return _Search(wanted, dead_ends).text(source, "", None)


def in_module(wanted: str, name: str, dead_ends: Container[str] = ()) -> bool:
    """`in_source` for the module of this name."""
    return name.partition(".")[0] == wanted or _Search(wanted, dead_ends).module(name)


class _Search:
    def __init__(self, wanted: str, dead_ends: Container[str]) -> None:
        self._wanted = wanted
        self._dead_ends = dead_ends
        self._seen: set[str | Path] = set()
        self._waiting: list[str] = []

    def text(self, source: str, package: str, folder: Path | None) -> bool:
        return self._read(source, package, folder) or self._follow()

    def module(self, name: str) -> bool:
        self._waiting.append(name)
        return self._follow()

    def _follow(self) -> bool:
        while self._waiting:
            name = self._waiting.pop()
            parts = name.split(".")
            # What is imported already was searched then.
            if name in self._seen or name in sys.modules or parts[0] in self._dead_ends:
                continue
            self._seen.add(name)
            parent = name.rpartition(".")[0]
            self._waiting += [parent] if parent else []
            # A file of the user's may have such a name too, as `code.py` has.
            roots = ["."] if parts[0] in _NOT_THE_USERS else sys.path
            for root in map(Path, roots if all(parts) else ()):
                stem = root.joinpath(*parts)
                for path, package in [(stem / "__init__.py", name), (Path(f"{stem}.py"), parent)]:
                    if path.is_file() and self._read(_text_of(path), package, root / parts[0]):
                        return True
        return False

    def _read(self, source: str, package: str, folder: Path | None) -> bool:
        self._waiting += _imported_names(source, package)
        if self._imports_it(source):
            return True
        if not any(word in source for word in _COMPUTED_IMPORTS):
            return False
        # Its names are known only when it runs, so any file of the user's or of its own may be one.
        folders = {Path.cwd(), folder or Path.cwd()} - self._seen
        self._seen |= folders
        files = (path for each in folders for path in Path(each).rglob("*.py") if path.is_file())
        return any(self._imports_it(_text_of(path)) for path in files)

    def _imports_it(self, source: str) -> bool:
        if self._wanted not in source:
            return False
        try:
            tree = ast.parse(textwrap.dedent(source.removeprefix("\ufeff")))
        except (SyntaxError, ValueError):
            # Running it will tell what is wrong.
            return True
        is_computed = any(word in source for word in _COMPUTED_IMPORTS)
        names: list[object] = []
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                names += (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.append(node.module)
            elif isinstance(node, ast.Constant) and is_computed:
                names.append(node.value)
        return any(str(name).partition(".")[0] == self._wanted for name in names)


def _imported_names(source: str, package: str) -> Iterator[str]:
    for base, listed in re.findall(_IMPORT, source):
        if base.startswith("."):
            try:
                base = resolve_name(base, package)
            except ImportError:
                continue
        yield from [base] if base else []
        for name in re.findall(r"\w[\w.]*", listed):
            yield f"{base}.{name}" if base else name


def _text_of(path: Path) -> str:
    return path.read_text(errors="replace")
