"""`mstensor check`."""

import argparse
import importlib
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from . import CannotCheck
from .inputs import arguments_for
from .node import NodeRuntime
from .outcome import Call
from .run import check
from .tolerance import Tolerance


def run(args: argparse.Namespace) -> int:
    try:
        tolerance = Tolerance(args.rtol, args.atol)
    except ValueError as error:
        raise CannotCheck(f"--{error}") from None
    module, function = _find_function(args.target)
    layout = {"shape": args.shape, "dtype": args.dtype}
    inputs = arguments_for(function, args.inputs, layout if any(layout.values()) else {})
    with closing(NodeRuntime(args.assets, args.package)) as runtime:
        try:
            is_same, report = check(Call(function, *inputs), module, runtime, tolerance)
        except CannotCheck as error:
            reason, _, report = str(error).partition("\n\n")
            print(report, end=report and "\n\n", flush=True)
            raise CannotCheck(reason) from None
    print(report, flush=True)
    return 0 if is_same else 1


def _find_function(target: str) -> tuple[str, Any]:
    source, _, name = target.rpartition(":")
    if not (source and all(part.isidentifier() for part in name.split("."))):
        raise CannotCheck(f"expected FILE.py:FUNCTION or PACKAGE:FUNCTION, got {target!r}")
    module = _module_name(source)
    try:
        found = importlib.import_module(module)
    except (Exception, SystemExit) as error:
        remedy = "; install it with pip" if isinstance(error, ModuleNotFoundError) else ""
        fault = f"{type(error).__name__}: {error}{remedy}"
        raise CannotCheck(f"importing {source} on the desktop failed: {fault}") from error
    for part in name.split("."):
        homes = {key: str(getattr(each, "__module__", "")) for key, each in vars(found).items()}
        if not hasattr(found, part):
            own = ", ".join(key for key, home in homes.items() if home.startswith(module))
            raise CannotCheck(f"{source} has no {name!r}; it has {own or 'nothing'}")
        found = getattr(found, part)
    if not callable(found):
        raise CannotCheck(f"expected {name} to be a function, got {type(found).__name__}")
    return module, found


def _module_name(source: str) -> str:
    """For a file, a package's folder or a module's name. It also makes that importable."""
    path = Path(source).resolve()
    sys.path.insert(0, str(Path.cwd()))
    if not path.exists():
        if path.suffix == ".py" or not all(part.isidentifier() for part in source.split(".")):
            raise CannotCheck(f"{source}: no such file or folder")
        return source
    if path.is_file() and path.suffix != ".py":
        raise CannotCheck(f"expected a .py file or a package, got {source}")
    path = path.parent if path.name == "__init__.py" else path
    parts, root = [path.name.removesuffix(".py")], path.parent
    while (root / "__init__.py").is_file():
        parts, root = [root.name, *parts], root.parent
    taken = getattr(sys.modules.get(parts[0]), "__spec__", None)
    if "." in "".join(parts) or (taken and not Path(taken.origin or "").is_relative_to(root)):
        fault = f"Python has a module {parts[0]} already" if taken else "its name has a dot"
        raise CannotCheck(f"{source} cannot be imported, since {fault}; rename it")
    sys.path.insert(0, str(root))
    return ".".join(parts)
