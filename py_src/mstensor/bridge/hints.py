"""What a function's annotations ask of the values that JavaScript passes it."""

import dataclasses
import enum
import inspect
import types
import typing
import weakref
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..quant_param import QuantParam
from ..tensor import Tensor
from .annotations import MAX_DEPTH, Names, alternatives, fields_of, names_for, signature_of
from .scalars import Conversion, conversion_for


class Hint(NamedTuple):
    tensor: bool = False
    number: Conversion | None = None
    numpy_bool: bool = False
    quant_param: bool = False
    as_tuple: bool = False
    # A dataclass or NamedTuple to construct. Weak, or the cache of hints would keep its module.
    record: "weakref.ref[type] | None" = None
    # An enum whose members cross as ints or strs.
    choice: "weakref.ref[type] | None" = None
    int_keys: bool = False
    each: "Hint | None" = None
    places: "tuple[Hint, ...]" = ()
    keys: "Mapping[str, Hint] | None" = None
    # For what a callback returns.
    result: "Hint | None" = None

    def at(self, index: int) -> "Hint":
        return self.places[index] if index < len(self.places) else self.each or NO_HINT


NO_HINT = Hint()
_CALLABLE: object = Callable
_plain: weakref.WeakKeyDictionary[Any, tuple[Hint, Hint]] = weakref.WeakKeyDictionary()
# By the method's function, since a bound method is a new object at each look-up.
_bound: weakref.WeakKeyDictionary[Any, tuple[Hint, Hint]] = weakref.WeakKeyDictionary()


def hints_for(function: Callable[..., object]) -> tuple[Hint, Hint]:
    """The hints for the list of positional arguments, and for the dict of keywords."""
    if type(function) is types.MethodType:
        cache, key = _bound, function.__func__
    else:
        cache, key = _plain, function
    try:
        return cache[key]
    except (KeyError, TypeError):
        hints = _read_signature(function)
    with suppress(TypeError):
        cache[key] = hints
    return hints


def hint_for_attribute(owner: object, name: str) -> Hint:
    """From a property's setter, or from the annotations of the object's class or module."""
    setter = getattr(inspect.getattr_static(type(owner), name, None), "fset", None)
    if setter:
        return hints_for(setter)[0].at(1)
    holder = owner if isinstance(owner, type | types.ModuleType) else type(owner)
    names = names_for(holder)
    return _Reader(names).hint(fields_of(holder, names).get(name, []))


def _read_signature(function: Callable[..., object]) -> tuple[Hint, Hint]:
    if isinstance(function, types.BuiltinFunctionType):
        return NO_HINT, NO_HINT
    try:
        parameters = signature_of(function).parameters.values()
    except (TypeError, ValueError):
        return NO_HINT, NO_HINT
    reader = _Reader(names_for(function))
    places: list[Hint] = []
    keys: dict[str, Hint] = {}
    rest = other_keys = None
    for parameter in parameters:
        options = reader.options([parameter.annotation])
        hint = reader.hint(options)
        if parameter.kind is parameter.VAR_POSITIONAL:
            rest = hint
        elif parameter.kind is not parameter.VAR_KEYWORD:
            keys[parameter.name] = hint
            if parameter.kind is not parameter.KEYWORD_ONLY:
                places.append(hint)
        elif options and typing.get_origin(options[0]) is typing.Unpack:
            keys.update(reader.hint(reader.options(typing.get_args(options[0]))).keys or {})
        else:
            other_keys = hint
    return Hint(each=rest, places=tuple(places)), Hint(each=other_keys, keys=keys)


class _Reader:
    def __init__(self, names: Names) -> None:
        self._names = names
        # Each is filled after it is listed here, so that a class may hold its own kind.
        self._fields: list[tuple[list[Any], dict[str, Hint]]] = []

    def options(self, annotations: Iterable[Any]) -> list[Any]:
        return [option for each in annotations for option in alternatives(each, self._names)]

    def hint(self, options: list[Any], depth: int = 0) -> Hint:
        """For a value that is any one of `options`."""
        if depth > MAX_DEPTH:
            return NO_HINT

        def inner(annotations: Iterable[Any]) -> Hint:
            return self.hint(self.options(annotations), depth + 1)

        kinds: set[type] = set()
        places: tuple[Hint, ...] = ()
        items: list[Any] = []
        results: list[Any] = []
        with_fields: list[Any] = []
        key_kinds: list[Any] = []
        for option in options:
            kind, arguments = typing.get_origin(option) or option, typing.get_args(option)
            if not isinstance(kind, type):
                continue
            kinds.add(kind)
            if kind is QuantParam or kind is np.ndarray:
                continue
            if _is_record(kind) or (issubclass(kind, dict) and hasattr(kind, "__total__")):
                with_fields.append(option)
            elif not arguments:
                continue
            elif kind is _CALLABLE:
                results += map(_awaited, self.options(arguments[-1:]))
            elif kind is tuple and arguments[-1] is not Ellipsis:
                places = tuple(inner([argument]) for argument in arguments)
            elif issubclass(kind, Mapping):
                key_kinds += self.options(arguments[:1])
                items.append(arguments[-1])
            elif issubclass(kind, Iterable):
                items.append(arguments[0])
        keys = self._keys(with_fields, depth) if with_fields else None
        record = _only_record(kinds)
        if record and keys and issubclass(record, tuple):
            places = tuple(keys.values())
        return Hint(
            tensor=Tensor in kinds,
            number=conversion_for(kinds),
            numpy_bool=np.bool_ in kinds and bool not in kinds,
            quant_param=QuantParam in kinds,
            as_tuple=tuple in kinds and list not in kinds,
            record=weakref.ref(record) if record else None,
            choice=_only_choice(kinds),
            int_keys=bool(key_kinds) and all(each is int for each in key_kinds),
            each=inner(items) if items else None,
            places=places,
            keys=keys,
            result=inner(results) if results else None,
        )

    def _keys(self, classes: list[Any], depth: int) -> dict[str, Hint]:
        for seen, keys in self._fields:
            if seen == classes:
                return keys
        keys = {}
        self._fields.append((classes, keys))
        fields: dict[str, list[Any]] = {}
        for each in classes:
            for name, options in fields_of(each, self._names).items():
                fields.setdefault(name, []).extend(options)
        # A generic class can hold ever new kinds of itself, so only for those does depth go on.
        is_generic = any(map(typing.get_args, classes))
        for name, options in fields.items():
            keys[name] = self.hint(options, depth + 1 if is_generic else 0)
        return keys


def _is_record(kind: type) -> bool:
    return dataclasses.is_dataclass(kind) or (issubclass(kind, tuple) and hasattr(kind, "_fields"))


def _only_record(kinds: set[type]) -> type | None:
    """The class to construct, unless a plain list or dict may be what is meant."""
    records = [kind for kind in kinds if _is_record(kind)]
    others = kinds - {*records, str, bytes, np.ndarray}
    is_plain = any(kind in (Any, object) or issubclass(kind, Iterable) for kind in others)
    return records[0] if len(records) == 1 and not is_plain else None


def _only_choice(kinds: set[type]) -> "weakref.ref[type] | None":
    """Ours are left out: the functions that take them have better words for a wrong one."""
    others = [kind for kind in kinds if kind is not types.NoneType]
    if len(others) != 1 or others[0].__module__.startswith("mstensor."):
        return None
    kind = others[0]
    is_choice = issubclass(kind, enum.Enum) and len(kind) and issubclass(kind, int | str)
    return weakref.ref(kind) if is_choice else None


def _awaited(annotation: Any) -> Any:
    kind, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    is_later = isinstance(kind, type) and issubclass(kind, Awaitable)
    return arguments[-1] if is_later and arguments else annotation
