"""Any value as plain data, which another Python can load without the user's classes."""

import dataclasses
import enum
import inspect
import io
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

import numpy as np

from ..tensor import Tensor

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


class Raised(NamedTuple):
    """An exception, and the last line of the user's code that it came through."""

    kind: str
    message: str
    module: str
    line: int
    by_user: bool


def plain(value: Any, whole: bool, parents: tuple[int, ...] = ()) -> Any:
    """Arrays are not copied. Only with `whole` are iterators used up and objects opened."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, np.ndarray | np.generic) and _is_simple(value):
        # A long double's bits mean something else on each processor.
        narrowed = {"g": np.float64, "G": np.complex128}.get(value.dtype.char)
        value = value.astype(narrowed) if narrowed else value
        return np.asarray(value) if isinstance(value, np.ndarray) else value
    kind = type(value).__name__
    if id(value) in parents:
        return f"<the {kind} {parents[::-1].index(id(value)) + 1} levels up>"
    if isinstance(value, enum.Enum):
        return Group(kind, {".name": str(value.name)})
    if type(value) in (list, tuple) and (numbers := _as_numbers(value)) is not None:
        return Numbers(kind, numbers)
    members = _members(value, whole) if len(parents) < _MAX_DEPTH else None
    if members is None:
        return Opaque(kind)
    parents = (*parents, id(value))
    return Group(kind, {key: plain(member, whole, parents) for key, member in members.items()})


def _is_simple(array: np.ndarray | np.generic) -> bool:
    return array.dtype.kind not in "OT" and not array.dtype.names and not hasattr(array, "mask")


def _as_numbers(items: Sequence[Any]) -> np.ndarray | None:
    kinds = set(map(type, items))
    if kinds == {float}:
        return np.array(items, np.float64)
    if kinds == {int} and max(map(abs, items)) < 2**63:
        return np.array(items, np.int64)
    return None


def _members(value: Any, whole: bool) -> Mapping[str, Any] | None:
    if isinstance(value, Tensor):
        names = ("name", "format", "quant_params", "quant_axis")
        return {".numpy()": value.numpy()} | _attributes(value, names)
    if isinstance(value, np.ndarray | np.generic):
        return _array_members(value)
    if isinstance(value, bytearray | memoryview):
        return {"": bytes(value)}
    if isinstance(value, range):
        return _attributes(value, ("start", "stop", "step"))
    for base in _PLAIN:
        if isinstance(value, base):
            return {"": base(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return _attributes(value, value._fields)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return _attributes(value, [field.name for field in dataclasses.fields(value)])
    if isinstance(value, dict) or (whole and isinstance(value, Mapping)):
        return {f"[{_key(key)}]": member for key, member in value.items()}
    if isinstance(value, Set):
        return {f"{{{_key(member)}}}": None for member in value}
    is_series = isinstance(value, Sequence | Iterator) and not isinstance(value, io.IOBase)
    if isinstance(value, list | tuple) or (whole and is_series):
        return {f"[{index}]": member for index, member in enumerate(value)}
    return _state(value) if whole else None


def _array_members(array: Any) -> Mapping[str, Any]:
    if hasattr(array, "mask"):
        return {".mask": np.ma.getmaskarray(array), ".compressed()": array.compressed()}
    if array.dtype.names:
        return {f"[{name!r}]": array[name] for name in array.dtype.names}
    return {".shape": array.shape, ".flat": array.ravel().tolist()}


def _attributes(value: object, names: Sequence[str]) -> dict[str, Any]:
    return {f".{name}": getattr(value, name, None) for name in names}


def _key(key: Any) -> str:
    if isinstance(key, tuple):
        return f"({', '.join(map(_key, key))})"
    return repr(key.item() if isinstance(key, np.generic) else key)


def _state(value: Any) -> Mapping[str, Any] | None:
    """What pickle would keep of an object."""
    if isinstance(value, type):
        return _attributes(value, ["__name__"])
    if isinstance(value, np.dtype):
        return _attributes(value, ["name"])
    if inspect.isroutine(value) or inspect.ismodule(value):
        return None
    try:
        reduced: Any = value.__reduce_ex__(2)
        arguments, state = reduced[1], (*reduced, None)[2]
    except Exception:  # Each class refuses in its own way.
        return None
    members = {f".args[{at}]": each for at, each in enumerate(arguments) if each is not type(value)}
    # With slots, the state is a pair of dicts.
    for part in state if isinstance(state, tuple) else [state]:
        if isinstance(part, dict):
            members |= {f".{name}": member for name, member in part.items()}
        elif part is not None:
            members[f".state[{len(members)}]"] = part
    return members
