"""Which modules are the user's, and how either side imports them."""

import ast
import importlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, Self

import numpy as np

# Changes statements before they are compiled. It also gets their module's name and file.
Rewrite = Callable[[list[ast.stmt], str, str], list[ast.stmt]]
# The runtime has its own of these, wherever the desktop's come from.
_PROVIDED = ("mstensor", "numpy", "onnxruntime")
# Marks the globals of a module that was only partly run.
EXCERPT = "__excerpt__"


@dataclass(frozen=True)
class UserCode:
    """What the runtime must know to run the user's code as the desktop does."""

    cwd: str
    # The part of sys.path that holds no libraries.
    path: list[str]
    # For each top-level module of the user's, the folder that it is in.
    roots: dict[str, str]
    # For each imported module, its file, with the time and size that show a change.
    files: dict[str, tuple[str, int, int]]
    float_errors: dict[str, Any]

    @classmethod
    def around(cls, function: object) -> Self:
        """The function's package is the user's even if it is installed among the libraries."""
        own = _top(getattr(getattr(function, "func", function), "__module__", None) or "")
        path = [str(Path(entry).absolute()) for entry in sys.path]
        roots, files = {}, {}
        for name, file in _imported():
            root, top = _root(name, file), _top(name)
            is_own = top == own and top not in sys.stdlib_module_names
            if top not in _PROVIDED and (is_own or not _holds_libraries(root)):
                roots[top] = root
                with suppress(OSError):
                    status = Path(file).stat()
                    files[name] = (file, status.st_mtime_ns, status.st_size)
        path = [folder for folder in path if not _holds_libraries(folder)]
        return cls(str(Path.cwd()), path, roots, files, dict(np.geterr()))

    def moved(self, inside: Callable[[str], str]) -> Self:
        return replace(
            self,
            cwd=inside(self.cwd),
            path=[inside(folder) for folder in self.path],
            roots={name: inside(folder) for name, folder in self.roots.items()},
            files={name: (inside(file), *rest) for name, (file, *rest) in self.files.items()},  # type: ignore[misc]
        )

    def owns(self, name: str, file: object) -> bool:
        if not (isinstance(file, str) and file.endswith(".py")) or _top(name) in _PROVIDED:
            return False
        return _root(name, file) in (self.roots.get(_top(name)), *self.path)

    def owns_frame(self, frame: FrameType) -> bool:
        names = frame.f_globals
        return EXCERPT in names or self.owns(names.get("__name__", ""), names.get("__file__"))

    def forget_imports(self) -> dict[str, Any]:
        """Take the user's modules out of sys.modules, and return them."""
        tops = {_top(name) for name, file in _imported() if self.owns(name, file)} - {"__main__"}
        return {name: sys.modules.pop(name) for name in list(sys.modules) if _top(name) in tops}

    @contextmanager
    def importable(self, rewrite: Rewrite | None = None) -> Iterator[None]:
        finder, path = _Finder(self, rewrite), sys.path[:]
        sys.meta_path.insert(0, finder)
        sys.path[:0] = [folder for folder in self.path if folder not in path]
        importlib.invalidate_caches()
        try:
            yield
        finally:
            sys.meta_path.remove(finder)
            sys.path[:] = path

    @contextmanager
    def imported_afresh(self, rewrite: Rewrite) -> Iterator[None]:
        """Inside, the user's modules run again, rewritten. Afterwards the old ones are back."""
        before = self.forget_imports()
        try:
            with self.importable(rewrite):
                yield
        finally:
            self.forget_imports()
            sys.modules.update(before)


def _top(name: str) -> str:
    return name.partition(".")[0]


def _imported() -> Iterator[tuple[str, str]]:
    for name, module in list(sys.modules.items()):
        # Not `module.__file__`, which would wake a lazy module.
        with suppress(AttributeError, ReferenceError):
            file = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(file, str) and file.endswith(".py"):
                yield name, os.path.abspath(file)  # noqa: PTH100


def _root(name: str, file: str) -> str:
    """The folder from which the module of that name is that file."""
    levels = name.count(".") + 1 + file.endswith("__init__.py")
    return os.path.normpath(file + "/.." * levels)


def _holds_libraries(folder: str) -> bool:
    standard = os.path.dirname(ast.__file__)  # noqa: PTH120
    is_installed = "site-packages" in folder or "dist-packages" in folder
    return is_installed or folder.startswith(standard) or folder.endswith(".zip")


class _Finder:
    def __init__(self, code: UserCode, rewrite: Rewrite | None) -> None:
        self._code = code
        self._rewrite = rewrite

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if _top(name) in _PROVIDED:
            return None
        root = self._code.roots.get(name)
        spec = PathFinder.find_spec(name, [root] if root else path)
        if not (spec and spec.origin and self._code.owns(name, spec.origin)):
            return None
        spec.loader = _Loader(name, spec.origin, self._rewrite)
        return spec


class _Loader(SourceFileLoader):
    """Neither reads nor writes cached bytecode."""

    def __init__(self, name: str, path: str, rewrite: Rewrite | None) -> None:
        super().__init__(name, path)
        self._rewrite = rewrite

    def get_code(self, fullname: str | None) -> CodeType:
        tree = ast.parse(self.get_data(self.path), self.path)
        if self._rewrite:
            tree.body = self._rewrite(tree.body, self.name, self.path)
        return compile(tree, self.path, "exec", dont_inherit=True)
