"""`mstensor check`."""

import argparse
import importlib
import sys
import traceback
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from .compare import Tolerance
from .inputs import arguments_for
from .node import CannotCheck, NodeRuntime
from .run import check


def run(args: argparse.Namespace) -> int:
    try:
        tolerance = Tolerance(args.rtol, args.atol)
    except ValueError as error:
        raise CannotCheck(f"--{error}") from None
    with closing(NodeRuntime(args.assets, args.package)) as runtime:
        function = _find_function(args.target)
        inputs = arguments_for(function, args.inputs, args.shape, args.dtype)
        verdict = check(function, *inputs, runtime, tolerance)
    print(verdict.text, flush=True)
    return 0 if verdict.same else 1


def _find_function(target: str) -> Callable[..., object]:
    source, _, name = target.rpartition(":")
    if not (source and all(part.isidentifier() for part in name.split("."))):
        raise CannotCheck(f"expected FILE.py:FUNCTION or PACKAGE:FUNCTION, got {target!r}")
    found = _import(source)
    for part in name.split("."):
        if not hasattr(found, part):
            own = getattr(found, "__name__", "")
            names = [key for key, each in vars(found).items() if _is_defined_in(each, own)]
            raise CannotCheck(f"{source} has no {name!r}; it has {', '.join(names) or 'nothing'}")
        found = getattr(found, part)
    if not callable(found):
        raise CannotCheck(f"expected {name} to be a function, got {type(found).__name__}")
    return found


def _is_defined_in(value: object, module: str) -> bool:
    return callable(value) and str(getattr(value, "__module__", "")).startswith(module)


def _import(source: str) -> object:
    """A file, a package's folder, or a module's name."""
    path = Path(source).resolve()
    sys.path.insert(0, str(Path.cwd()))
    if not (path.is_file() or path.is_dir()):
        if path.suffix == ".py" or not all(part.isidentifier() for part in source.split(".")):
            raise CannotCheck(f"{source}: no such file or folder")
        return _import_module(source, source)
    if path.is_file() and path.suffix != ".py":
        raise CannotCheck(f"expected a .py file or a package, got {source}")
    path = path.parent if path.name == "__init__.py" else path
    parts, root = [path.name.removesuffix(".py")], path.parent
    while (root / "__init__.py").is_file():
        parts, root = [root.name, *parts], root.parent
    taken = getattr(sys.modules.get(parts[0]), "__spec__", None)
    if any("." in part for part in parts) or (
        taken and not Path(taken.origin or "").is_relative_to(root)
    ):
        fault = f"Python has a module {parts[0]} already" if taken else "its name has a dot"
        raise CannotCheck(f"{source} cannot be imported, since {fault}; rename it")
    sys.path.insert(0, str(root))
    return _import_module(".".join(parts), source)


def _import_module(name: str, source: str) -> object:
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        fault = traceback.format_exception_only(error)[-1].strip()
        if isinstance(error, ModuleNotFoundError):
            fault += "; install it with pip"
        elif isinstance(error, SyntaxError):
            fault = f"SyntaxError: {error}"
        raise CannotCheck(f"importing {source} on the desktop failed: {fault}") from error
