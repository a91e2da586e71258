"""Any value as plain data, which another Python can load without the user's classes."""

import copy
import copyreg
import dataclasses
import enum
import inspect
import io
import sys
from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

import numpy as np

from ..tensor import Tensor
from .user_code import BUILT_IN

# Only a result's iterators are used up. A step's objects stay closed, which keeps a trace small.
Role = Literal["result", "argument", "step"]
_PLAIN: tuple[Any, ...] = (type(None), bool, int, float, complex, str, bytes)
_MAX_DEPTH = 64


class Group(NamedTuple):
    """A container or an object. Each key is what follows its name: `[0]`, `['a']` or `.x`."""

    kind: str
    members: dict[str, Any]


class Numbers(NamedTuple):
    """A list or tuple of Python's ints, or of its floats, which may be long."""

    kind: str
    array: np.ndarray


class Opaque(NamedTuple):
    """Something whose contents cannot be seen."""

    kind: str


class Text(str):
    """Printed or saved text, in which the last digits of a float may differ."""


class Raised(NamedTuple):
    """An exception, and the last line of the user's code that it came through."""

    kind: str
    message: str
    module: str
    line: int
    is_message_compared: bool


def plain(value: Any, role: Role, parents: tuple[int, ...] = ()) -> Any:
    """Arrays are not copied."""
    if type(value) in (*_PLAIN, Group, Numbers, Opaque):
        return value
    is_array = type(value) is np.ndarray or isinstance(value, np.generic)
    if is_array and value.dtype.kind not in "OT" and not value.dtype.names:
        # A long double's bits mean something else on each processor.
        narrowed = {"g": np.float64, "G": np.complex128}.get(value.dtype.char)
        return value.astype(narrowed) if narrowed else value
    kind = "Path" if isinstance(value, PurePath) else type(value).__name__
    if id(value) in parents:
        return f"<the {kind} {parents[::-1].index(id(value)) + 1} levels up>"
    kinds = set(map(type, value)) if type(value) in (list, tuple) else None
    if kinds == {float} or (kinds == {int} and max(map(abs, value)) < 2**63):
        return Numbers(kind, np.array(value, np.float64 if kinds == {float} else np.int64))
    members = _contents(value, role)
    members = _state(value, role) if members is None else _attributes(value) | members
    if members is None or len(parents) > _MAX_DEPTH:
        return Opaque(kind)
    parents = (*parents, id(value))
    return Group(kind, {key: plain(member, role, parents) for key, member in members.items()})


def snapshot(item: Any) -> Any:
    """For what an iterator gives, since it may fill the same array again."""
    return copy.deepcopy(plain(item, "result"))


def closure_of(function: Any) -> dict[str, Any]:
    """Without the variables that are not assigned yet."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells if not repr(cell).endswith(": empty>")}


def _contents(value: Any, role: Role) -> dict[str, Any] | None:
    """The members of the kinds of value that Python and NumPy define."""
    if isinstance(value, Tensor):
        names = ("name", "format", "quant_params", "quant_axis")
        return {".numpy()": value.numpy()} | _named(value, names)
    if isinstance(value, np.ndarray | np.generic):
        return _array_contents(value)
    if isinstance(value, enum.Enum | np.dtype):
        return {".name": str(value.name), ".value": getattr(value, "value", None)}
    if isinstance(value, bytearray | memoryview):
        return {"": bytes(value)}
    if isinstance(value, range | PurePath):
        return {"": str(value).replace("\\", "/")}
    if base := next((each for each in _PLAIN if isinstance(value, each)), None):
        return {"": str.__str__(value) if base is str else base(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return _named(value, value._fields)
    if isinstance(value, dict | Set) or (role != "step" and isinstance(value, Mapping)):
        members = {f"{{{_key(each)}}}": each for each in value} if isinstance(value, Set) else {}
        members = members or {f"[{_key(key)}]": each for key, each in dict(value).items()}
        # Keys that print alike cannot be paired.
        return members if len(members) == len(value) else {"": Opaque("collection of such keys")}
    if isinstance(value, list | tuple) or (role != "step" and isinstance(value, Sequence)):
        return {f"[{index}]": member for index, member in enumerate(value)}
    if role == "result" and isinstance(value, Iterator) and not isinstance(value, io.IOBase):
        return {f"[{index}]": snapshot(member) for index, member in enumerate(value)}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return _named(value, [field.name for field in dataclasses.fields(value)])
    return None


def _array_contents(array: Any) -> dict[str, Any]:
    if array.dtype.names:
        return {f"[{name!r}]": array[name] for name in array.dtype.names}
    if type(array) is np.ndarray:
        return {".shape": array.shape, ".flat": array.ravel().tolist()}
    if isinstance(array, np.ma.MaskedArray):
        return {".mask": np.ma.getmaskarray(array), ".compressed()": np.ma.compressed(array)}
    return {"": np.asarray(array)}


def _state(value: Any, role: Role) -> dict[str, Any] | None:
    """What pickle would keep of any other object, and all attributes of the user's own."""
    is_code = hasattr(value, "__name__") and (inspect.isroutine(value) or inspect.ismodule(value))
    if role == "step" or (is_code and role == "result"):
        return None
    if isinstance(value, type) or (is_code and not inspect.ismethod(value)):
        # A function that was passed in can change only through its closure.
        is_local = inspect.isfunction(value) and "<" in value.__qualname__
        cells = closure_of(value) if is_local else {}
        return {f".{name}": each for name, each in {"__name__": value.__name__, **cells}.items()}
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        reduced: Any = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:  # Each class refuses in its own way.
        return None
    # A string is the name of a global.
    parts: list[Any] = [None, [reduced]] if isinstance(reduced, str) else list(reduced)
    _, arguments, state, items, pairs, *_ = parts + [None] * 3
    members = {f".args[{at}]": each for at, each in enumerate(arguments) if each is not type(value)}
    if items or pairs:
        members[".items"] = [*(items or ()), *(pairs or ())]
    file = getattr(sys.modules.get(type(value).__module__), "__file__", None) or ""
    return members | _unpacked(state) | ({} if "-packages" in file else _attributes(value))


def _attributes(value: object) -> dict[str, Any]:
    """Those in its `__dict__` and slots. In built-in classes they change with the version."""
    if type(value).__module__.partition(".")[0] in BUILT_IN or isinstance(value, enum.Enum):
        return {}
    return _unpacked(object.__getstate__(value))


def _unpacked(state: object) -> dict[str, Any]:
    members: dict[str, Any] = {}
    # With slots, the state is a pair of dicts.
    for at, part in enumerate(state if isinstance(state, tuple) else [state]):
        if isinstance(part, dict):
            members |= {f".{name}": member for name, member in part.items()}
        elif part is not None:
            members[f".state[{at}]"] = part
    return members


def _named(value: object, names: Sequence[str]) -> dict[str, Any]:
    return {f".{name}": getattr(value, name, None) for name in names}


def _key(key: Any) -> str:
    if isinstance(key, tuple):
        return f"({', '.join(map(_key, key))})"
    return repr(key.item() if isinstance(key, np.generic) else key)
