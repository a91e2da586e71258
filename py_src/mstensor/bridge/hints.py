"""What a function's annotations ask of the values that JavaScript passes it."""

import builtins
import collections.abc
import inspect
import sys
import types
import typing
from collections import ChainMap, defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..quant_param import QuantParam
from ..tensor import Tensor

# Recursive aliases, such as one for JSON, would never end.
_MAX_DEPTH = 6


class Hint(NamedTuple):
    tensor: bool = False
    real: bool = False
    quant_param: bool = False
    as_tuple: bool = False
    each: "Hint | None" = None
    places: "tuple[Hint, ...]" = ()
    keys: "Mapping[str, Hint] | None" = None

    def at(self, index: int) -> "Hint":
        return self.places[index] if index < len(self.places) else self.each or NO_HINT


NO_HINT = Hint()
_plain: WeakKeyDictionary[Any, tuple[Hint, Hint]] = WeakKeyDictionary()
# By the method's function, since a bound method is a new object at each look-up.
_bound: WeakKeyDictionary[Any, tuple[Hint, Hint]] = WeakKeyDictionary()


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


def _read_signature(function: Callable[..., object]) -> tuple[Hint, Hint]:
    if isinstance(function, types.BuiltinFunctionType):
        return NO_HINT, NO_HINT
    options: dict[str, Any] = {}
    if sys.version_info >= (3, 14):
        import annotationlib

        options["annotation_format"] = annotationlib.Format.FORWARDREF
    try:
        parameters = inspect.signature(function, **options).parameters.values()
    except (TypeError, ValueError):
        return NO_HINT, NO_HINT
    names = _namespace(function)
    places: list[Hint] = []
    keys: dict[str, Hint] = {}
    rest = other_keys = None
    for parameter in parameters:
        hint = _read(parameter.annotation, names, 0)
        if parameter.kind is parameter.VAR_POSITIONAL:
            rest = hint
        elif parameter.kind is parameter.VAR_KEYWORD:
            other_keys = hint
        else:
            keys[parameter.name] = hint
            if parameter.kind is not parameter.KEYWORD_ONLY:
                places.append(hint)
    return Hint(each=rest, places=tuple(places)), Hint(each=other_keys, keys=keys)


def _namespace(function: Callable[..., object]) -> Mapping[str, Any]:
    """Names for quoted annotations, where those imported under TYPE_CHECKING are missing."""
    module = sys.modules.get(getattr(function, "__module__", ""), builtins)
    scope = getattr(inspect.unwrap(function), "__globals__", vars(module))
    ours = {"Tensor": Tensor, "QuantParam": QuantParam, "mstensor": sys.modules["mstensor"]}
    unknown: dict[str, Any] = defaultdict(lambda: _Unknown)
    return ChainMap(scope, vars(builtins), ours, vars(collections.abc), vars(typing), unknown)


class _Anything(type):
    def __getitem__(cls, item: object) -> type:
        return cls

    def __getattr__(cls, name: str) -> type:
        if name.startswith("_"):
            raise AttributeError(name)
        return cls


class _Unknown(metaclass=_Anything):
    """Stands in for a missing name, so that the rest of its annotation still counts."""


def _options(annotation: Any, names: Mapping[str, Any], depth: int) -> list[Any]:
    """The members of a union, with quotes, aliases and Annotated peeled off."""
    origin = typing.get_origin(annotation)
    if depth > _MAX_DEPTH:
        return []
    if isinstance(annotation, str | typing.ForwardRef):
        text = annotation if isinstance(annotation, str) else annotation.__forward_arg__
        try:
            inner = [eval(text, {}, names)]
        except Exception:  # An annotation may be any prose.
            return []
    elif origin in (typing.Union, types.UnionType):
        inner = list(typing.get_args(annotation))
    elif origin is typing.Annotated:
        inner = [typing.get_args(annotation)[0]]
    elif type(annotation).__name__ == "TypeAliasType":
        inner = [annotation.__value__]
    else:
        return [annotation]
    return [option for each in inner for option in _options(each, names, depth + 1)]


def _read(annotation: Any, names: Mapping[str, Any], depth: int) -> Hint:
    options = _options(annotation, names, depth)
    classes = [typing.get_origin(option) or option for option in options]
    kinds = {kind for kind in classes if isinstance(kind, type)}
    places: tuple[Hint, ...] = ()
    items = []
    for option, kind in zip(options, classes, strict=True):
        arguments = typing.get_args(option)
        if not (arguments and isinstance(kind, type) and issubclass(kind, typing.Iterable)):
            continue
        if kind is tuple and arguments[-1] is not Ellipsis:
            places = tuple(_read(argument, names, depth + 1) for argument in arguments)
        else:
            items.append(arguments[-1] if issubclass(kind, Mapping) else arguments[0])
    return Hint(
        tensor=Tensor in kinds,
        real=float in kinds and int not in kinds,
        quant_param=QuantParam in kinds,
        as_tuple=tuple in kinds and list not in kinds,
        each=_read(typing.Union[*items], names, depth + 1) if items else None,
        places=places,
    )
