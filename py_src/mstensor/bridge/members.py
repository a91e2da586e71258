"""What JavaScript can do with an object: call its methods, call it, or loop over it."""

import inspect
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Sized
from functools import cached_property
from types import ModuleType
from weakref import WeakKeyDictionary

_class_methods: WeakKeyDictionary[type, list[str]] = WeakKeyDictionary()


def abilities(value: object) -> dict[str, object]:
    return {
        "methods": method_names(value),
        "callable": callable(value),
        "loops": _loops(value),
        "generator": isinstance(value, Generator | AsyncGenerator),
    }


def _loops(value: object) -> list[str]:
    is_sequence = isinstance(value, Sized) and hasattr(type(value), "__getitem__")
    takes = {
        "for": isinstance(value, Iterable) or is_sequence,
        "async for": isinstance(value, AsyncIterable),
    }
    return [loop for loop, is_taken in takes.items() if is_taken]


def method_names(value: object) -> list[str]:
    """Public functions, classes and methods, found without running a property."""
    own = getattr(value, "__dict__", {})
    if isinstance(value, ModuleType):
        if "__all__" in own:
            # A name that is not there yet is a lazy one, and is looked up when called.
            return [name for name in own["__all__"] if name not in own or callable(own[name])]
        inherited = []
    else:
        inherited = _methods_of(value if isinstance(value, type) else type(value))
    names = [name for name, member in own.items() if callable(member) and isinstance(name, str)]
    return [name for name in dict.fromkeys(inherited + names) if not name.startswith("_")]


def _methods_of(cls: type) -> list[str]:
    if cls not in _class_methods:
        members = ((name, inspect.getattr_static(cls, name, None)) for name in dir(cls))
        _class_methods[cls] = [
            name
            for name, member in members
            if (callable(member) or inspect.ismethoddescriptor(member))
            and not isinstance(member, cached_property)
        ]
    return _class_methods[cls]
