"""What a module declares, in its PEP 723 block or its pyproject.toml, and where its lock is."""

import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_SCRIPT_BLOCK = re.compile(r"^# /// script[ \t]*\n((?:#(?: .*)?\n)*)# ///[ \t]*$", re.MULTILINE)
_SETTINGS = ("include", "exclude", "package-base-url")


class BuildError(ValueError):
    """Its message is finished, for the user."""


@dataclass(frozen=True)
class Project:
    entry: Path
    """A .py file; of a package, its __init__.py."""
    declared_in: Path
    """The entry itself, unless a pyproject.toml speaks for it."""
    dependencies: list[str]
    exclude: list[str]
    include: list[str]
    package_base_url: str | None
    uv: dict[str, Any]

    @property
    def folder(self) -> Path:
        return self.declared_in.parent

    @property
    def lock(self) -> Path:
        """pylock.toml, unless that belongs to another tool or another script."""
        owner = self.declared_in
        name = owner.stem.replace(".", "-") if owner.suffix == ".py" else "mstensor"
        usual, named = self.folder / "pylock.toml", self.folder / f"pylock.{name}.toml"
        is_free = not usual.exists() or owner_of(usual) == owner.name
        return usual if is_free and not named.exists() else named


def find_project(source: Path) -> Project:
    """`source` is a .py file, or a package's folder."""
    entry = Path(
        os.path.normpath((source / "__init__.py" if source.is_dir() else source).absolute())
    )
    if entry.suffix != ".py" or not entry.is_file():
        raise BuildError(f"expected a .py file or a folder with __init__.py, got {shown(source)}")
    block = _SCRIPT_BLOCK.search(entry.read_text("utf-8-sig", errors="replace"))
    above = (folder / "pyproject.toml" for folder in entry.parents)
    declared_in = entry if block else next((path for path in above if path.is_file()), entry)
    if block:
        table = declared = parse_toml(re.sub(r"(?m)^# ?", "", block[1]), entry)
    else:
        table = {} if declared_in == entry else read_toml(declared_in)
        declared = table.get("project", {})
    tools = table.get("tool", {})
    settings = tools.get("mstensor", {})
    if unknown := settings.keys() - _SETTINGS:
        raise BuildError(
            f"{shown(declared_in)}: expected keys among {', '.join(_SETTINGS)} in "
            f"[tool.mstensor], got {', '.join(sorted(unknown))}"
        )
    base_url = settings.get("package-base-url")
    return Project(
        entry,
        declared_in,
        _strings(declared, "dependencies", declared_in),
        _strings(settings, "exclude", declared_in),
        _strings(settings, "include", declared_in),
        base_url and str(base_url),
        tools.get("uv", {}),
    )


def find_lock(source: Path) -> Path | None:
    """The lock that a build of `source` has written."""
    project = find_project(source)
    lock = project.lock
    return lock if lock.exists() and owner_of(lock) == project.declared_in.name else None


def owner_of(lock: Path) -> str | None:
    """The name of the file whose dependencies it locks, if it is one of ours."""
    owner: str | None = read_toml(lock).get("tool", {}).get("mstensor", {}).get("source")
    return owner


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return parse_toml(path.read_text("utf-8-sig"), path)
    except UnicodeDecodeError:
        raise BuildError(f"{shown(path)} is not UTF-8, which TOML must be") from None


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise BuildError(f"{shown(path)}: not valid TOML: {error}") from None


def shown(path: Path) -> str:
    """For a message."""
    path = path.absolute()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _strings(table: dict[str, Any], key: str, file: Path) -> list[str]:
    value = table.get(key, [])
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise BuildError(f"{shown(file)}: expected a list of strings for {key}, got {value!r}")
    return value
