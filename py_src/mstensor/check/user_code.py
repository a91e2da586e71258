"""Which modules are the user's, and how either side imports them."""

import ast
import importlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, Self

# Changes statements before they are compiled. It also gets their module's name and file.
Rewrite = Callable[[list[Any], str, str], list[Any]]
# The runtime has its own of these, wherever the desktop's come from.
PROVIDED = ("mstensor", "numpy", "onnxruntime")
BUILT_IN = {*PROVIDED, *sys.stdlib_module_names}
# Marks the globals of a module that was only partly run.
EXCERPT = "__excerpt__"
_STANDARD_LIBRARY = str(Path(ast.__file__).parent)


@dataclass
class UserCode:
    """What the runtime must know to import the user's code as the desktop does."""

    cwd: str
    # The part of sys.path that holds no libraries.
    path: list[str]
    # For each top-level module of the user's, the folder that it is in.
    roots: dict[str, str]
    # For each imported module, its file, with the time and size that show a change.
    files: dict[str, tuple[str, int, int]]

    @classmethod
    def around(cls, function: object) -> Self:
        """The function's package is the user's even if it is installed among the libraries."""
        own = _top(getattr(getattr(function, "func", function), "__module__", None) or "")
        path = [str(Path(entry).absolute()) for entry in sys.path]
        code = cls(str(Path.cwd()), [each for each in path if not _holds_libraries(each)], {}, {})
        for name, file in _imported():
            root, top = _root(name, file), _top(name)
            if top not in BUILT_IN and (top == own or not _holds_libraries(root)):
                code.roots[top] = root
                with suppress(OSError):
                    status = Path(file).stat()
                    code.files[name] = (file, status.st_mtime_ns, status.st_size)
        return code

    def owns(self, name: str, file: object) -> bool:
        is_source = isinstance(file, str) and file.endswith(".py") and _top(name) not in PROVIDED
        return is_source and _root(name, str(file)) in (self.roots.get(_top(name)), *self.path)

    def owns_frame(self, frame: FrameType) -> bool:
        names = frame.f_globals
        return EXCERPT in names or self.owns(names.get("__name__", ""), names.get("__file__"))

    def forget_imports(self) -> dict[str, Any]:
        """Take the user's modules out of sys.modules, and return them."""
        tops = {_top(name) for name, file in _imported() if self.owns(name, file)} - {"__main__"}
        return {name: sys.modules.pop(name) for name in list(sys.modules) if _top(name) in tops}

    @contextmanager
    def importable(self, rewrite: Rewrite = lambda body, *_: body) -> Iterator[Rewrite]:
        class Importer(SourceFileLoader):
            """Neither reads nor writes cached bytecode."""

            @staticmethod
            def find_spec(name: str, path: Any, target: object = None) -> Any:
                root = self.roots.get(name)
                spec = PathFinder.find_spec(name, [root] if root else path)
                if not (spec and spec.origin and self.owns(name, spec.origin)):
                    return None
                spec.loader = Importer(name, spec.origin)
                return spec

            def get_code(self, fullname: str | None) -> CodeType:
                tree = ast.parse(self.get_data(self.path), self.path)
                tree.body = rewrite(tree.body, self.name, self.path)
                return compile(tree, self.path, "exec", dont_inherit=True)

        path = sys.path[:]
        sys.meta_path.insert(0, Importer)
        sys.path[:0] = [folder for folder in self.path if folder not in path]
        importlib.invalidate_caches()
        try:
            yield rewrite
        finally:
            sys.meta_path.remove(Importer)
            sys.path[:] = path


def _holds_libraries(folder: str) -> bool:
    is_installed = "site-packages" in folder or "dist-packages" in folder
    return is_installed or folder.startswith(_STANDARD_LIBRARY) or folder.endswith(".zip")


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
    return os.path.normpath(file + "/.." * (name.count(".") + 1 + file.endswith("__init__.py")))
