"""Annotations as plain lists of alternatives, however they were spelled."""

import builtins
import collections.abc
import dataclasses
import enum
import inspect
import itertools
import os
import pathlib
import sys
import types
import typing
from collections import ChainMap, defaultdict
from collections.abc import MutableMapping
from typing import Any

import numpy as np

from ..annotation_rules import QUALIFIERS
from ..quant_param import QuantParam
from ..tensor import Tensor

# Recursive aliases, such as one for JSON, would never end.
MAX_DEPTH = 6

Names = MutableMapping[str, Any]

# A default that is a long list is judged by its first items.
_SAMPLE = 16
_FLOATS = float | list[float | list[float | list[float]]]

if sys.version_info >= (3, 14):
    import annotationlib

    def signature_of(function: Any) -> inspect.Signature:
        return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)

    def own_annotations(owner: Any) -> dict[str, Any]:
        return annotationlib.get_annotations(owner, format=annotationlib.Format.FORWARDREF)
else:
    signature_of, own_annotations = inspect.signature, inspect.get_annotations


def names_for(owner: Any, outer: Names | None = None) -> Names:
    """Names for the quoted annotations of a function, class or module."""
    home = sys.modules.get(getattr(owner, "__module__", ""), builtins)
    module = vars(owner if isinstance(owner, types.ModuleType) else home)
    variables = getattr(owner, "__type_params__", ())
    own = {each.__name__: each for each in variables} if isinstance(variables, tuple) else {}
    if isinstance(owner, type):
        own |= {"Self": owner, owner.__name__: owner}
    scope = getattr(inspect.unwrap(owner), "__globals__", module)
    return ChainMap(own, scope, _usual_names() if outer is None else outer)


def _usual_names() -> Names:
    """For those that are imported under TYPE_CHECKING, and so are missing."""
    ours = {"Tensor": Tensor, "QuantParam": QuantParam, "mstensor": sys.modules["mstensor"]}
    ours |= {"np": np, "numpy": np, "os": os, "PathLike": os.PathLike}
    ours |= {module.__name__: module for module in (collections, pathlib, typing)}
    libraries = map(vars, (collections.abc, collections, typing, pathlib))
    return ChainMap(vars(builtins), ours, *libraries, defaultdict(lambda: Unknown))


class _Anything(type):
    def __getitem__(cls, item: object) -> type:
        return cls

    def __getattr__(cls, name: str) -> type:
        if name.startswith("_"):
            raise AttributeError(name)
        return cls


class Unknown(metaclass=_Anything):
    """Stands in for a missing name, so that the rest of its annotation still counts."""


def alternatives(annotation: Any, names: Names, depth: int = 0) -> list[Any]:
    """The members of a union, with quotes, aliases and qualifiers peeled off."""
    if depth > MAX_DEPTH:
        return []
    try:
        inner = _peeled(annotation, names)
    except Exception:  # An annotation may be any prose, and an alias is evaluated only now.
        return []
    if inner is None:
        return [types.NoneType if annotation is None else annotation]
    return [option for each in inner for option in alternatives(each, names, depth + 1)]


def _peeled(annotation: Any, names: Names) -> list[Any] | None:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, str | typing.ForwardRef):
        text = annotation if isinstance(annotation, str) else annotation.__forward_arg__
        return [eval(text, {}, names)]
    if annotation is typing.Self:
        return [names["Self"]]
    if origin in (typing.Union, types.UnionType):
        return list(arguments)
    if getattr(origin, "__name__", None) in QUALIFIERS:
        return [arguments[0]]
    if type(alias := origin or annotation).__name__ == "TypeAliasType":
        return [substituted(alias.__value__, alias.__type_params__, arguments)]
    if isinstance(annotation, typing.NewType):
        return [annotation.__supertype__]
    if isinstance(annotation, typing.TypeVar):
        return list(annotation.__constraints__) or [annotation.__bound__ or Any]
    if isinstance(annotation, dataclasses.InitVar):
        return [annotation.type]
    return None


def with_default(options: list[Any], default: object) -> list[Any]:
    """A default says what is meant where the annotation does not: `gain=1.0` is a float."""
    if default is None:
        return [*options, types.NoneType] if options else []
    implied = implied_by(default)
    if implied is Any:
        return options
    if all(map(says_nothing, options)):
        return alternatives(implied, {})
    # ArrayLike and Real leave the kind of number open. A union that names one does not.
    is_settled = any(map(_names_a_number, options))
    return [*options, float] if implied is float and not is_settled else options


def says_nothing(option: Any) -> bool:
    return any(option is each for each in (Any, object, Unknown, inspect.Parameter.empty))


def _names_a_number(option: Any) -> bool:
    kind = typing.get_origin(option) or option
    return isinstance(kind, type) and kind is not bool and issubclass(kind, int | np.number)


def implied_by(value: object, depth: int = 0) -> Any:
    """An annotation for what JavaScript cannot tell of a value like this one, or else Any."""
    kind = type(value)
    if issubclass(kind, enum.Enum | pathlib.PurePath) or is_record(kind):
        return kind
    if issubclass(kind, float | complex | np.inexact):
        return float
    if depth > MAX_DEPTH:
        return Any
    items: list[Any] = []
    if isinstance(value, np.ndarray) and value.dtype.kind in "fc":
        return _FLOATS
    if isinstance(value, tuple | list | set | frozenset | dict):
        sample = itertools.islice(value.values() if isinstance(value, dict) else value, _SAMPLE)
        items = [implied_by(item, depth + 1) for item in sample]
    if all(item is Any for item in items):
        return Any
    if isinstance(value, dict):
        by_key = dict(zip(value, items, strict=False))
        if len(set(items)) > 1 and all(type(key) is str for key in by_key):
            return typing.TypedDict("Default", by_key, total=False)  # type: ignore[operator]
        return types.GenericAlias(dict, (Any, items[0])) if len(set(items)) == 1 else Any
    if len(set(items)) > 1:
        return types.GenericAlias(tuple, tuple(items)) if kind is tuple else Any
    listed = types.GenericAlias(kind, (items[0], ...) if isinstance(value, tuple) else items[0])
    # One number often stands for all of them, as in `std=(1.0, 1.0, 1.0)`.
    return listed | float if items[0] is float else listed


def is_record(kind: type) -> bool:
    """A dataclass or a NamedTuple."""
    return dataclasses.is_dataclass(kind) or (issubclass(kind, tuple) and hasattr(kind, "_fields"))


def substituted(annotation: Any, variables: tuple[Any, ...], values: tuple[Any, ...]) -> Any:
    """`list[T]` as `list[float]`, where T is float."""
    given = dict(zip(variables, values, strict=False))
    if isinstance(annotation, typing.TypeVar):
        return given.get(annotation, annotation)
    if given and typing.get_origin(annotation) and getattr(annotation, "__parameters__", ()):
        return annotation[tuple(given.get(each, each) for each in annotation.__parameters__)]
    return annotation


def fields_of(annotation: Any, names: Names) -> dict[str, list[Any]]:
    """The alternatives for each annotated attribute of a class, its bases' too, or of a module."""
    owner = typing.get_origin(annotation) or annotation
    variables, values = getattr(owner, "__parameters__", ()), typing.get_args(annotation)
    given = {each.__name__: value for each, value in zip(variables, values, strict=False)}
    fields = {}
    for base in reversed(getattr(owner, "__mro__", [owner])):
        scope = names_for(base, names)
        try:
            declared = own_annotations(base)
        except Exception:  # They are evaluated only now, and may be any expression.
            continue
        for name, field in declared.items():
            # A TypedDict holds its bases' fields, whose quoted names belong to their modules.
            home = sys.modules.get(getattr(field, "__forward_module__", None) or "")
            where = names_for(home, scope) if type(home) is types.ModuleType else scope
            fields[name] = alternatives(
                substituted(field, variables, values), ChainMap(given, where)
            )
    return fields
