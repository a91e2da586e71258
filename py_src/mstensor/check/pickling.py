"""A call as bytes for the other side: a pickle that can also hold a test's own functions."""

import ast
import functools
import importlib
import io
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from .excerpt import Definition, Excerpt
from .outcome import Call
from .user_code import BUILT_IN, Rewrite
from .values import closure_of

_TEST_TOOLS = ("pytest", "_pytest", "unittest", "mstensor.testing")


class _Source(tuple[str, str | None, str]):
    """A module's name, package and file. The other side gets an Excerpt for it."""


def pack(call: Call) -> bytes:
    _Packer(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(call)
    return file.getvalue()


def unpack(data: bytes, rewrite: Rewrite, inside: Callable[[str], str] = str) -> Any:
    class Unpacker(pickle.Unpickler):
        @functools.cache  # noqa: B019 (the class lives for one call)
        def persistent_load(self, source: Any) -> Excerpt:
            return Excerpt(source[0], source[1], inside(source[2]), rewrite)

    return Unpacker(io.BytesIO(data)).load()


class _Packer(pickle.Pickler):
    def persistent_id(self, value: Any) -> Any:
        return tuple(value) if isinstance(value, _Source) else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return importlib.import_module, (value.__name__,)
        name = getattr(value, "__qualname__", None) if callable(value) else None
        if not isinstance(name, str):
            return NotImplemented
        found = module = sys.modules.get(getattr(value, "__module__", None) or "")
        for part in name.split("."):
            found = getattr(found, part, None)
        if module and found is value:
            if _can_be_imported(module):
                return NotImplemented
            return Excerpt.named, (_source(vars(module), name), name)
        if isinstance(value, FunctionType):
            source, code = _source(value.__globals__, name), value.__code__
            place = (source, _place(value, source[2]), code.co_freevars)
            state = closure_of(value), value.__defaults__, value.__kwdefaults__
            return Excerpt.defined_at, place, state, None, None, _set_state
        if isinstance(value, type) and module and "<locals>" in name:
            source = _source(vars(module), name)
            return Excerpt.defined_at, (source, _place(value, source[2]))
        return NotImplemented


def _can_be_imported(module: ModuleType) -> bool:
    """Whether it is no script, and uses none of the tools of a test."""
    homes = [getattr(x, "__module__", getattr(x, "__name__", "")) for x in vars(module).values()]
    is_test = any(str(home).startswith(_TEST_TOOLS) for home in homes)
    name = module.__name__
    return name.partition(".")[0] in BUILT_IN or not (name == "__main__" or is_test)


def _source(names: dict[str, Any], wanted: str) -> _Source:
    file = Path(names.get("__file__") or "")
    if not file.is_file():
        raise pickle.PicklingError(f"{wanted} has no source file; move it to a .py file")
    return _Source((names["__name__"], names.get("__package__"), str(file.absolute())))


def _place(value: FunctionType | type, file: str) -> tuple[int, int]:
    """The line and column of a local function's or class's definition."""
    nodes: list[Any] = [ast.parse(Path(file).read_bytes())]
    code = value.__code__ if isinstance(value, FunctionType) else None
    for name in [code.co_name] if code else value.__qualname__.replace(".<locals>", "").split("."):
        inner = (each for node in nodes for each in ast.walk(node) if isinstance(each, Definition))
        nodes = [each for each in inner if getattr(each, "name", "<lambda>") == name]
    if not nodes:
        raise pickle.PicklingError(f"the source of {value.__qualname__} is not in {file}")
    spans = [span for span in (code.co_positions() if code else ()) if span[3]]

    def fit(node: Any) -> tuple[int, int]:
        """Of several with one name, the innermost whose body holds the instructions."""
        body = node.body if isinstance(node, ast.Lambda) else node
        start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        return sum(start <= span[::2] and span[1::2] <= end for span in spans), node.col_offset

    best = max(nodes, key=fit)
    return best.lineno, best.col_offset


def _set_state(function: FunctionType, state: tuple[Any, ...]) -> None:
    cells, function.__defaults__, function.__kwdefaults__ = state
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        if name in cells:
            cell.cell_contents = cells[name]
