"""What a function's annotations and defaults ask of the values that JavaScript passes it."""

import dataclasses
import enum
import inspect
import types
import typing
import weakref
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Any

from ..quant_param import QuantParam
from ..tensor import Tensor
from . import makers, quant_fields
from .annotations import (
    MAX_DEPTH,
    Names,
    Unknown,
    alternatives,
    fields_of,
    is_record,
    names_for,
    own_annotations,
    says_nothing,
    signature_of,
    with_default,
)
from .hint import NO_HINT, SOME_OBJECT, Hint

__all__ = ["NO_HINT", "QUANT_PARAM", "Hint", "hint_for_attribute", "hints_for"]

QUANT_PARAM = Hint(
    makers={dict: quant_fields.from_fields},
    keys=dict.fromkeys(quant_fields.to_fields(QuantParam()), NO_HINT),
    types={dict},
    required=set(),
    record="QuantParam",
)
_CALLABLE: object = Callable
_EMPTY = inspect.Parameter.empty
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
    """From a property's setter, or from the attribute's annotation and its present value."""
    setter = getattr(inspect.getattr_static(type(owner), name, None), "fset", None)
    if setter:
        return hints_for(setter)[0].at(1)
    holder = owner if isinstance(owner, type | types.ModuleType) else type(owner)
    names, value = names_for(holder), inspect.getattr_static(owner, name, _EMPTY)
    if type(value) is types.MemberDescriptorType:
        value = getattr(owner, name, _EMPTY)
    options = fields_of(holder, names).get(name, [])
    if not options and value is None and isinstance(holder, type):
        # `self.gain = gain`, where that was left out.
        return hints_for(holder)[1].of(name)
    return _Reader(names).hint(with_default(options, value))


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
        options = with_default(reader.options([parameter.annotation]), parameter.default)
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
    return Hint(each=rest, places=places), Hint(each=other_keys, keys=keys)


class _Reader:
    """Reads the annotations of one function or class, whose quoted names are its own."""

    def __init__(self, names: Names, others: "dict[type, _Reader] | None" = None) -> None:
        self._names = names
        self._others = {} if others is None else others
        # Each is listed before it is filled, so that a class or an alias may hold its own kind.
        self._known: list[tuple[list[Any], Hint]] = []

    def options(self, annotations: Iterable[Any]) -> list[Any]:
        return [option for each in annotations for option in alternatives(each, self._names)]

    def hint(self, options: list[Any], depth: int = 0) -> Hint:
        """For a value that is any one of `options`."""
        options = list(filter(_is_meaningful, options))
        if depth > MAX_DEPTH or all(map(says_nothing, options)):
            return NO_HINT
        for seen, known in self._known:
            if seen == options:
                return known
        hint = Hint()
        self._known.append((options, hint))
        containers = list(filter(_is_container, options))
        others = [option for option in options if not _is_container(option)]
        self._read_scalars(hint, others, depth)
        if len(containers) == 1 and hint.types is not None:
            self._read_container(hint, containers[0], depth)
        elif containers:
            variants = [self.hint([each], depth) for each in containers]
            hint.variants = variants + [NO_HINT] * (hint.types is None)
            self._read_items(hint, containers, depth)
        return hint

    def _inner(self, annotations: Iterable[Any], depth: int) -> Hint:
        return self.hint(self.options(annotations), depth + 1)

    def _inside(self, kind: type) -> "_Reader":
        if kind not in self._others:
            self._others[kind] = _Reader(names_for(kind, self._names), self._others)
        return self._others[kind]

    def _read_scalars(self, hint: Hint, options: list[Any], depth: int) -> None:
        kinds: set[type] = set()
        literals: list[Any] = []
        results: list[Any] = []
        for option in options:
            kind, arguments = typing.get_origin(option) or option, typing.get_args(option)
            if kind is typing.Literal:
                literals += arguments
            else:
                kinds.add(kind)
            if kind is _CALLABLE:
                results += map(_awaited, self.options(arguments[-1:]))
        enums: set[Any] = set(filter(_crosses_as_its_values, kinds))
        literals += (member for kind in enums for member in kind)
        hint.literals = {_as_crossed(each) for each in literals}
        if not any(map(says_nothing, kinds - {Unknown})):
            hint.types = {each for kind in kinds - enums for each in _node_types(kind)}
        kinds |= {type(each) for each in literals if isinstance(each, enum.Enum)}
        hint.tensor = Tensor in kinds
        hint.number = makers.for_numbers(kinds)
        hint.makers = makers.for_other_scalars(kinds)
        hint.result = self._inner(results, depth) if results else None

    def _read_container(self, hint: Hint, option: Any, depth: int) -> None:
        """Adds the one way in which `hint` takes an array or an object."""
        kind = typing.get_origin(option) or option
        made: dict[type, Any]
        if kind is QuantParam:
            made, hint.keys = dict(QUANT_PARAM.makers), QUANT_PARAM.keys
            hint.required, hint.record = QUANT_PARAM.required, QUANT_PARAM.record
        elif is_record(kind):
            made, hint.record = makers.for_record(kind), kind.__name__
            hint.required = _required(kind)
        elif _is_typed_dict(kind):
            made, hint.required = {dict: None}, _required(kind)
        else:
            base, arguments = makers.container_of(option) or (list, ())
            values = self.options(_item_annotations(base, arguments))
            make = makers.for_container(kind, base, values)
            if issubclass(base, dict):
                made = {dict: makers.with_keys(self._inner(arguments[:1], depth), make)}
            else:
                made = {list: make}
        hint.types = {*(hint.types or ()), *made}
        hint.makers = {**hint.makers, **{plain: make for plain, make in made.items() if make}}
        self._read_items(hint, [option], depth)
        if hint.places and hint.required is None:
            hint.required = set(map(str, range(len(hint.places))))

    def _read_items(self, hint: Hint, containers: list[Any], depth: int) -> None:
        """The hints for what any of them holds."""
        items: list[Any] = []
        places: list[list[Any]] = []
        fields: dict[str, list[Any]] = {}
        reader = self
        for option in containers:
            kind = typing.get_origin(option) or option
            if kind is QuantParam:
                continue
            if is_record(kind) or _is_typed_dict(kind):
                own, reader = _fields(option, self._names), reader._inside(kind)
                for name, options in own.items():
                    fields.setdefault(name, []).extend(options)
                places = list(own.values()) if issubclass(kind, tuple) else places
                continue
            base, arguments = makers.container_of(option) or (list, ())
            if base is tuple and arguments and not any(map(_is_open_ended, arguments)):
                places = [self.options([each]) for each in arguments]
            else:
                items += _item_annotations(base, arguments)
        # A generic class can hold ever new kinds of itself, so only for those does depth go on.
        below = depth + 1 if any(map(typing.get_args, containers)) else 0
        hint.each = self._inner(items, depth) if items else None
        hint.places = [reader.hint(options, below) for options in places]
        if fields:
            hint.keys = {name: reader.hint(options, below) for name, options in fields.items()}


def _is_meaningful(option: Any) -> bool:
    kind = typing.get_origin(option) or option
    return isinstance(kind, type) or kind is typing.Literal


def _is_container(option: Any) -> bool:
    kind = typing.get_origin(option) or option
    if not isinstance(kind, type):
        return False
    return is_record(kind) or _is_typed_dict(kind) or bool(makers.container_of(option))


def _is_typed_dict(kind: type) -> bool:
    return issubclass(kind, dict) and hasattr(kind, "__total__")


def _is_open_ended(argument: Any) -> bool:
    return argument is Ellipsis or getattr(argument, "__unpacked__", False) is True


def _item_annotations(base: type, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    if base is tuple and arguments[1:] != (Ellipsis,):
        return ()
    return arguments[1:2] if issubclass(base, dict) else arguments[:1]


def _fields(option: Any, names: Names) -> dict[str, list[Any]]:
    """The options for each field of a record or a TypedDict."""
    kind = typing.get_origin(option) or option
    annotated = fields_of(option, names)
    if _is_typed_dict(kind):
        return annotated
    defaults = _defaults(kind)
    return {name: with_default(annotated.get(name, []), defaults[name]) for name in defaults}


def _defaults(record: Any) -> dict[str, object]:
    """For each field that an object may have."""
    if not dataclasses.is_dataclass(record):
        return {name: record._field_defaults.get(name, _EMPTY) for name in record._fields}
    stored = {field.name for field in dataclasses.fields(record)}
    taken = signature_of(record).parameters
    return {
        name: _EMPTY if field.default is dataclasses.MISSING else field.default
        for name, field in record.__dataclass_fields__.items()
        if name in stored or name in taken
    }


def _required(kind: Any) -> set[str]:
    if _is_typed_dict(kind):
        # The class itself does not see through a quoted `NotRequired`.
        spelled = own_annotations(kind)
        return {key for key in kind.__required_keys__ if "NotRequired[" not in repr(spelled[key])}
    parameters = signature_of(kind).parameters
    return {name for name in _defaults(kind) if name in parameters} - {
        name for name, each in parameters.items() if each.default is not _EMPTY
    }


def _crosses_as_its_values(kind: type) -> bool:
    is_choice = issubclass(kind, enum.Enum) and not issubclass(kind, enum.Flag)
    return is_choice and issubclass(kind, int | float | str)


def _node_types(kind: type) -> set[type]:
    """Besides a plain value, a handle may stand for any class."""
    if kind is types.NoneType:
        return {kind}
    if plain := makers.scalar_types(kind):
        return plain if kind in plain or kind.__module__ == "numpy" else {*plain, object}
    # Such as Real or Hashable.
    with suppress(TypeError):
        return {object, *(each for each in (bool, int, float, str) if issubclass(each, kind))}
    return {object}


def _as_crossed(literal: Any) -> tuple[type, object]:
    value = literal.value if _crosses_as_its_values(type(literal)) else literal
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    value = value if isinstance(value, int | float | str | None) else SOME_OBJECT
    return type(value), value


def _awaited(annotation: Any) -> Any:
    kind, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    is_later = isinstance(kind, type) and issubclass(kind, Awaitable)
    return arguments[-1] if is_later and arguments else annotation
