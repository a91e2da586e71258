"""The user's own modules that an entry imports, found without running anything."""

import ast
import sys
import warnings
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

from .folders import files_under
from .path_literals import paths_in
from .project import BuildError, Project, shown

_COMPUTED_IMPORTS = {"import_module", "__import__", "iter_modules", "walk_packages", "runpy"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Import(NamedTuple):
    name: str
    place: str
    is_optional: bool
    """It is under an `if` or a `try`."""
    is_deferred: bool
    """It is in a function."""


@dataclass
class Module:
    name: str
    file: Path
    source: bytes
    imports: list[Import] = field(default_factory=list)
    strings: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)
    identifiers: set[str] = field(default_factory=set)

    @property
    def is_package(self) -> bool:
        return self.file.name == "__init__.py"

    @property
    def changes_path(self) -> bool:
        return b"sys.path." in self.source or "spec_from_file_location" in self.identifiers


class LocalModules:
    """`libraries` are the top-level names that a page has without them."""

    def __init__(self, project: Project, libraries: Container[str], seen: set[Path]) -> None:
        root = project.entry.parent
        while (root / "__init__.py").is_file() and root != root.parent:
            root = root.parent
        self.root = root
        self.entry = _name_of(project.entry, root)
        self.modules: dict[Path, Module] = {}
        self.other_roots: list[Path] = []
        """Those of the project's other folders from which something is imported."""
        self.external: list[Import] = []
        self._fallbacks = [project.entry.parent, project.folder, project.folder / "src"]
        self._libraries = libraries
        self._seen = seen
        self._followed: set[tuple[Path, bool, bool]] = set()
        if "." in project.entry.stem:
            raise BuildError(
                f"Python cannot import {shown(project.entry)}, for the dot in its name"
            )
        self._follow(Import(self.entry, "", False, False))

    def add(self, file: Path) -> None:
        """A file that no import statement names."""
        root = self.root if file.is_relative_to(self.root) else file.parent
        self._visit(_name_of(file, root), file, Import("", "", True, True))

    def _follow(self, wanted: Import) -> bool:
        parts = wanted.name.split(".")
        is_library = parts[0] in self._libraries or parts[0] in sys.stdlib_module_names
        for root in [self.root] if is_library else [self.root, *self._fallbacks]:
            names = [parts[: count + 1] for count in range(len(parts))]
            files = [_file_of(root, each) for each in names]
            # A folder with no __init__.py is a package only where nothing else has its name.
            if not files[0] and (is_library or not any(files)):
                continue
            if root != self.root and root not in self.other_roots:
                self.other_roots.append(root)
            for each, file in zip(names, files, strict=True):
                if file:
                    self._visit(".".join(each), file, wanted)
            return True
        return not is_library and (self.root / parts[0]).is_dir()

    def _visit(self, name: str, file: Path, reached_by: Import) -> None:
        key = (file, reached_by.is_optional, reached_by.is_deferred)
        if key in self._followed:
            return
        self._followed.add(key)
        self._seen.add(file)
        module = self.modules[file] = self.modules.get(file) or _read(name, file)
        for each in module.imports:
            wanted = each._replace(
                is_optional=each.is_optional or reached_by.is_optional,
                is_deferred=each.is_deferred or reached_by.is_deferred,
            )
            if not self._follow(wanted):
                self.external.append(wanted)
        if module.identifiers & _COMPUTED_IMPORTS:
            self._follow_computed(module)

    def _follow_computed(self, module: Module) -> None:
        """Any string may name a module, or a package to choose from, as may its own package."""
        names = [text.strip(".") for text in module.strings]
        names = [name for name in names if all(map(str.isidentifier, name.split(".")))]
        folders = [self.root.joinpath(*name.split(".")) for name in names]
        if module.is_package or "." in module.name:
            folders.append(module.file.parent)
        for wanted in (Import(name, "", True, True) for name in sorted(names)):
            if not self._follow(wanted):
                self.external.append(wanted)
        for file in sorted(file for folder in folders for file in files_under(folder)):
            if file.suffix == ".py" and file.name != "__main__.py":
                self._follow(Import(_name_of(file, self.root), "", True, True))


def _name_of(file: Path, root: Path) -> str:
    base = root if file.is_relative_to(root) else file.parent
    return ".".join(file.relative_to(base).with_suffix("").parts).removesuffix(".__init__")


def _file_of(root: Path, parts: list[str]) -> Path | None:
    stem = root.joinpath(*parts)
    for file in (stem / "__init__.py", Path(f"{stem}.py")):
        # On a disk that ignores case, `import Image` must not find image.py.
        with suppress(OSError):
            named = stem if file.name == "__init__.py" else file
            if file.is_file() and named in named.parent.iterdir():
                return file
    return None


def _read(name: str, file: Path) -> Module:
    module = Module(name, file, file.read_bytes())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(module.source, file)
            compile(tree, file, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        line, fault = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise BuildError(f"{shown(file)}:{line}: not valid Python: {fault}") from None
    package = name if module.is_package else name.rpartition(".")[0]
    nodes = list(_walk(tree))
    module.paths = paths_in([node for node, _, _ in nodes])
    for node, is_optional, is_deferred in nodes:
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module.identifiers.update(alias.name for alias in node.names)
            with suppress(ImportError):
                base = resolve_name("." * node.level + (node.module or ""), package)
                names = [f"{base}.{alias.name}".removesuffix(".*") for alias in node.names]
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            listed = (each for each in ast.walk(node) if isinstance(each, ast.Constant))
            names = [f"{name}.{each.value!s}" for each in listed if module.is_package]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            module.strings.add(node.value)
        elif isinstance(node, ast.Attribute):
            module.identifiers.add(node.attr)
        elif isinstance(node, ast.Name):
            module.identifiers.add(node.id)
        place = f"{shown(file)}:{getattr(node, 'lineno', 1)}" if names else ""
        module.imports += (Import(each, place, is_optional, is_deferred) for each in names)
    return module


def _walk(tree: ast.AST) -> Iterator[tuple[ast.AST, bool, bool]]:
    """Each node outside a script's main block, and whether it is optional, and deferred."""
    waiting = [(tree, False, False)]
    while waiting:
        node, is_optional, is_deferred = each = waiting.pop()
        yield each
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
            children = list(node.orelse)
        is_optional |= isinstance(node, ast.If | ast.Try | ast.TryStar | ast.With | ast.Match)
        is_deferred |= isinstance(node, _FUNCTIONS)
        waiting += ((child, is_optional, is_deferred) for child in reversed(children))
