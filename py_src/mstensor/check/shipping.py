"""A call as bytes for the other side: a pickle that can also hold a test's own functions."""

import ast
import functools
import importlib
import io
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from .excerpt import Definition, Excerpt
from .outcome import Call
from .user_code import Rewrite

_TEST_TOOLS = ("pytest", "_pytest", "unittest", "mstensor.testing")


class _Source(NamedTuple):
    module: str
    package: str | None
    file: str


def pack(call: Call) -> bytes:
    file = io.BytesIO()
    _Packer(file, pickle.HIGHEST_PROTOCOL).dump(call)
    return file.getvalue()


def unpack(data: bytes, rewrite: Rewrite | None = None, inside: Callable[[str], str] = str) -> Call:
    @functools.cache
    def excerpt(source: tuple[str, str | None, str]) -> Excerpt:
        return Excerpt(source[0], source[1], inside(source[2]), rewrite)

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, source: Any) -> Excerpt:
            return excerpt(source)

    call: Call = Unpacker(io.BytesIO(data)).load()
    return call


class _Packer(pickle.Pickler):
    def persistent_id(self, value: Any) -> Any:
        return tuple(value) if isinstance(value, _Source) else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return importlib.import_module, (value.__name__,)
        name = getattr(value, "__qualname__", None) if callable(value) else None
        if not isinstance(name, str):
            return NotImplemented
        module = sys.modules.get(getattr(value, "__module__", None) or "")
        if module and _is_found_by_name(value, module, name):
            if not _cannot_be_imported(module):
                return NotImplemented
            return Excerpt.named, (_source(vars(module), name), name)
        if isinstance(value, FunctionType):
            source, code = _source(value.__globals__, name), value.__code__
            place = (source, *_place_of_function(value, source.file), code.co_freevars)
            return Excerpt.function_at, place, _state(value), None, None, _set_state
        if isinstance(value, type) and module and "<locals>" in name:
            source = _source(vars(module), name)
            return Excerpt.class_at, (source, *_place_of_class(name, source.file))
        return NotImplemented


def _is_found_by_name(value: object, found: object, name: str) -> bool:
    for part in name.split("."):
        found = getattr(found, part, None)
    return found is value


def _cannot_be_imported(module: ModuleType) -> bool:
    """Whether it is a script, or uses the tools of a test."""
    if module.__name__.partition(".")[0] in ("mstensor", "numpy", *sys.stdlib_module_names):
        return False
    homes = (
        each.__name__ if isinstance(each, ModuleType) else getattr(each, "__module__", "")
        for each in vars(module).values()
    )
    return module.__name__ == "__main__" or any(str(home).startswith(_TEST_TOOLS) for home in homes)


def _source(names: dict[str, Any], wanted: str) -> _Source:
    file = Path(names.get("__file__") or "")
    if not file.is_file():
        raise pickle.PicklingError(f"{wanted} has no source file; move it to a .py file")
    return _Source(names["__name__"], names.get("__package__"), str(file.absolute()))


def _place_of_function(function: FunctionType, file: str) -> tuple[int, int]:
    code = function.__code__
    spans = [span for span in code.co_positions() if None not in span and span[2:] != (0, 0)]

    def fit(node: Any) -> tuple[int, int]:
        """Of several lambdas on a line, the innermost whose body holds the instructions."""
        body = node.body if isinstance(node, ast.Lambda) else node
        start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        held = sum(start <= (span[0], span[2]) and (span[1], span[3]) <= end for span in spans)
        return held, node.col_offset

    nodes = [
        node
        for node in ast.walk(ast.parse(Path(file).read_bytes()))
        if isinstance(node, Definition)
        and getattr(node, "name", "<lambda>") == code.co_name
        and [*getattr(node, "decorator_list", []), node][0].lineno == code.co_firstlineno
    ]
    if not nodes:
        raise pickle.PicklingError(f"the source of {code.co_name} is not in {file}")
    best = max(nodes, key=fit)
    return best.lineno, best.col_offset


def _place_of_class(name: str, file: str) -> tuple[int, int]:
    node: Any = ast.parse(Path(file).read_bytes())
    for part in name.replace(".<locals>", "").split("."):
        inner = (each for each in ast.walk(node) if isinstance(each, Definition))
        node = next((each for each in inner if getattr(each, "name", "") == part), None)
        if node is None:
            raise pickle.PicklingError(f"the source of {name} is not in {file}")
    return node.lineno, node.col_offset


def _state(function: FunctionType) -> tuple[Any, ...]:
    cells = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # Not assigned yet.
            cells[name] = cell.cell_contents
    return cells, function.__defaults__, function.__kwdefaults__


def _set_state(function: FunctionType, state: tuple[Any, ...]) -> None:
    cells, function.__defaults__, function.__kwdefaults__ = state
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        if name in cells:
            cell.cell_contents = cells[name]
