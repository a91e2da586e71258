"""The user's own Python: source text and files."""

import ast
import glob
import importlib
import itertools
import linecache
import re
import sys
import textwrap
import weakref
from collections.abc import Awaitable, Container, Mapping
from pathlib import Path, PurePosixPath
from types import ModuleType

_module_numbers = itertools.count(1)
_written: set[str] = set()
written_sources: dict[str, bytes] = {}
"""The .py files among the option `files`, by relative path."""


def module_from_source(source: str) -> ModuleType | Awaitable[ModuleType]:
    """Run `source` as a new module; awaitable if it awaits at its top level."""
    if not isinstance(source, str):
        raise TypeError(f"expected Python source as a string, got {type(source).__name__}")
    source = re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))
    # Code in an indented template literal. Other code is left alone, strings and all.
    if source.lstrip("\n").startswith((" ", "\t")):
        source = textwrap.dedent(source)
    number = next(_module_numbers)
    module, filename = ModuleType(f"mstensor_module_{number}"), f"<module {number}>"
    lines = [f"{line}\n" for line in source.split("\n")]
    linecache.cache[filename] = (len(source), None, lines, filename)
    # Dataclasses and pickle look a module up by name. A proxy lets it go with its handle.
    sys.modules[module.__name__] = weakref.proxy(module)
    weakref.finalize(module, sys.modules.pop, module.__name__, None)
    # The lines stay while any function of the module does, for its tracebacks.
    vars(module)["__source__"] = keeper = _SourceKeeper()
    weakref.finalize(keeper, linecache.cache.pop, filename, None)
    code = compile(source, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    running = eval(code, vars(module))
    return module if running is None else _when_done(running, module)


class _SourceKeeper:
    """Lives as long as a module's globals."""


async def _when_done(running: Awaitable[object], module: ModuleType) -> ModuleType:
    await running
    return module


def write_files(files: Mapping[str, str | bytes]) -> None:
    """Put files in the working directory, and that on sys.path."""
    root = Path.cwd()
    contents = {root / _relative(name): _as_bytes(name, data) for name, data in files.items()}
    for path in contents:
        _check_free(path, root, contents)
    if any(path.is_file() and path.read_bytes() != data for path, data in contents.items()):
        forget_imports(_written)
    for path, data in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        _written.add(str(path))
        if path.suffix == ".py":
            written_sources[str(path.relative_to(root))] = data
    if str(root) not in sys.path:
        sys.path.insert(0, str(root))
    importlib.invalidate_caches()


def _check_free(path: Path, root: Path, others: Container[Path]) -> None:
    name = path.relative_to(root)
    if path.is_dir() or any(parent in others or parent.is_file() for parent in path.parents):
        raise ValueError(f"files: '{name}' needs a path that is both a file and a folder")
    is_module = path.suffix == ".py" and name.parts[1:] in ((), ("__init__.py",))
    taken = sys.modules.get(Path(name.parts[0]).stem) if is_module else None
    if taken and taken.__name__ != "__main__" and str(root) not in repr(taken):
        raise ValueError(f"files: '{name}' could never be imported, since {taken} is; rename it")


def _relative(name: str) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise ValueError(f"files: expected a relative path without '..', got {name!r}")
    return path


def _as_bytes(name: str, data: object) -> bytes:
    if isinstance(data, str):
        return data.encode()
    try:
        return bytes(memoryview(data))  # type: ignore[arg-type]
    except TypeError:
        raise TypeError(
            f"files: expected text or bytes for {name!r}, got {type(data).__name__}"
        ) from None


def forget_imports(paths: set[str]) -> None:
    """Make the next import read the files again: any of them may have used the changed one."""
    for name, module in list(sys.modules.items()):
        if getattr(module, "__dict__", {}).get("__file__") in paths:
            del sys.modules[name]
            # A folder with no __init__.py has no file, so it stays, and would keep its child.
            parent, _, child = name.rpartition(".")
            getattr(sys.modules.get(parent), "__dict__", {}).pop(child, None)
    for path in map(Path, paths):
        linecache.cache.pop(str(path), None)
        for cached in path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*.pyc"):
            cached.unlink()
