"""Annotations as plain lists of alternatives, however they were spelled."""

import builtins
import collections.abc
import dataclasses
import inspect
import sys
import types
import typing
from collections import ChainMap, defaultdict
from collections.abc import MutableMapping
from typing import Any

import numpy as np

from ..quant_param import QuantParam
from ..tensor import Tensor

# Recursive aliases, such as one for JSON, would never end.
MAX_DEPTH = 6

Names = MutableMapping[str, Any]

# These say something about their first argument, and nothing about its values.
_QUALIFIERS = ("Annotated", "ClassVar", "Final", "NotRequired", "ReadOnly", "Required")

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
    scope = getattr(inspect.unwrap(owner), "__globals__", module)
    return ChainMap(own, scope, _usual_names() if outer is None else outer)


def _usual_names() -> Names:
    """For those that are imported under TYPE_CHECKING, and so are missing."""
    ours = {"Tensor": Tensor, "QuantParam": QuantParam, "mstensor": sys.modules["mstensor"]}
    numpy = {"np": np, "numpy": np}
    unknown: dict[str, Any] = defaultdict(lambda: _Unknown)
    return ChainMap(vars(builtins), ours | numpy, vars(collections.abc), vars(typing), unknown)


class _Anything(type):
    def __getitem__(cls, item: object) -> type:
        return cls

    def __getattr__(cls, name: str) -> type:
        if name.startswith("_"):
            raise AttributeError(name)
        return cls


class _Unknown(metaclass=_Anything):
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
        return [annotation]
    return [option for each in inner for option in alternatives(each, names, depth + 1)]


def _peeled(annotation: Any, names: Names) -> list[Any] | None:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, str | typing.ForwardRef):
        text = annotation if isinstance(annotation, str) else annotation.__forward_arg__
        return [eval(text, {}, names)]
    if origin in (typing.Union, types.UnionType):
        return list(arguments)
    if getattr(origin, "__name__", None) in _QUALIFIERS:
        return [arguments[0]]
    if type(alias := origin or annotation).__name__ == "TypeAliasType":
        return [substituted(alias.__value__, alias.__type_params__, arguments)]
    if isinstance(annotation, typing.NewType):
        return [annotation.__supertype__]
    if isinstance(annotation, typing.TypeVar):
        return list(annotation.__constraints__) or [annotation.__bound__]
    if isinstance(annotation, dataclasses.InitVar):
        return [annotation.type]
    return None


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
