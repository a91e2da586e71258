"""Functions that make an annotated class of a plain value. They hold the user's classes weakly."""

import dataclasses
import enum
import pathlib
import re
import typing
import weakref
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ..annotation_rules import FROM_ARRAY, FROM_OBJECT, PATHS
from .hint import Hint, Make
from .scalars import conversion_for

_LIBRARIES = ("builtins", "collections", "os", "pathlib", "typing")
# As JavaScript writes one, so that no two keys become the same.
_NUMBER = r"-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?(e[-+][1-9][0-9]*)?"


def library_name(kind: type) -> str:
    """The name by which `annotation_rules` may know a class."""
    return kind.__name__ if kind.__module__.partition(".")[0] in _LIBRARIES else ""


def scalar_types(kind: type) -> set[type]:
    """The plain types of which a `kind` can be made."""
    if issubclass(kind, bool | np.bool_):
        return {bool}
    if issubclass(kind, int | np.integer):
        return {int}
    if issubclass(kind, float | complex | np.number):
        return {int, float}
    if issubclass(kind, str) or library_name(kind) in PATHS:
        return {str}
    return {bytes} if issubclass(kind, bytes | bytearray | memoryview) else set()


def for_numbers(kinds: Set[type]) -> Make | None:
    choices = [kind for kind in kinds if issubclass(kind, enum.Enum)]
    own = [kind for kind in kinds if _is_plain_subclass(kind, (int, float))]
    conversion = conversion_for(kinds - {*choices, bool})
    if int in kinds or float in kinds:
        return conversion
    if len(own) == 1:
        conversion = partial(_own_number, weakref.ref(own[0]))
    return _choice([kind for kind in choices if issubclass(kind, int | float)], conversion)


def for_other_scalars(kinds: Set[type]) -> dict[type, Make]:
    """A union that allows the plain type leaves such a value as it is."""
    makers: dict[type, Make | None] = {}
    for plain in {bool, str, bytes} - kinds:
        classes = sorted((kind for kind in kinds if plain in scalar_types(kind)), key=repr)
        others = (_scalar_maker(kind, plain) for kind in classes)
        choices = [kind for kind in classes if issubclass(kind, enum.Enum)]
        makers[plain] = _choice(choices, next(filter(None, others), None))
    return {plain: maker for plain, maker in makers.items() if maker}


def _scalar_maker(kind: type, plain: type) -> Make | None:
    if library_name(kind) in PATHS:
        return kind if issubclass(kind, pathlib.PurePath) else pathlib.Path
    if kind is memoryview:
        return lambda data: memoryview(bytearray(data))
    if kind in (bytearray, np.bool_, np.str_, np.bytes_):
        return kind
    return partial(_call, weakref.ref(kind)) if _is_plain_subclass(kind, (plain,)) else None


def _choice(enums: list[type], otherwise: Make | None) -> Make | None:
    return partial(_member, [*map(weakref.ref, enums)], otherwise) if enums else otherwise


def _member(enums: list[Any], otherwise: Make | None, value: Any) -> Any:
    for choice in enums:
        with suppress(ValueError, TypeError):
            return choice()(value)
    return otherwise(value) if otherwise else value


def _own_number(kind: Any, number: float) -> Any:
    return kind()(number) if isinstance(number, int) or issubclass(kind(), float) else number


def _is_plain_subclass(kind: type, bases: Iterable[type]) -> bool:
    """Whether it is made as its base is. A constructor of its own may mean anything."""
    return kind not in bases and any(
        base in kind.__mro__
        and all(getattr(kind, name) is getattr(base, name) for name in ("__new__", "__init__"))
        for base in bases
    )


def _call(kind: Any, value: Any) -> Any:
    return kind()(value)


def container_of(option: Any) -> tuple[type, tuple[Any, ...]] | None:
    """The library's class for one such as `Set[int]` or its subclass, and its arguments."""
    kind = typing.get_origin(option) or option
    if found := (FROM_ARRAY | FROM_OBJECT).get(library_name(kind)):
        return found, typing.get_args(option)
    if not (isinstance(kind, type) and issubclass(kind, Iterable)):
        return None
    if library_name(kind) and typing.get_args(option):
        return dict if issubclass(kind, Mapping) else list, typing.get_args(option)
    if not issubclass(kind, list | tuple | dict):
        return None
    bases = vars(kind).get("__orig_bases__", kind.__bases__)
    return next(filter(None, map(container_of, bases)), None)


def for_container(kind: type, base: type, values: list[Any]) -> Make | None:
    """`base` is the library's class, and `values` are the options for what it holds."""
    if base is defaultdict:
        empty = typing.get_origin(values[0]) or values[0] if len(values) == 1 else None
        is_known = empty in (int, float, str, bool, *FROM_ARRAY.values(), *FROM_OBJECT.values())
        return partial(defaultdict, empty if is_known else None)
    if not library_name(kind) and _is_plain_subclass(kind, [base]):
        return partial(_call, weakref.ref(kind))
    return None if base in (list, dict) else base


def with_keys(key: Hint, make: Make | None) -> Make | None:
    """An object's keys are strings, whatever they stand for."""
    kinds = {*(key.types or ()), *(kind for kind, _ in key.literals)}
    are_numbers = int in kinds and str not in kinds
    if not (are_numbers or str in key.makers):
        return make

    def converted(text: str) -> object:
        if are_numbers and text != "-0" and re.fullmatch(_NUMBER, text):
            number = int(text) if text.lstrip("-").isdecimal() else float(text)
            if type(number) in kinds:
                return key.number(number) if key.number else number
        return key.make(text)

    def from_object(fields: dict[str, Any]) -> object:
        made = {converted(text): value for text, value in fields.items()}
        if len(made) < len(fields):
            raise ValueError(f"expected keys that differ in Python too, got {list(fields)}")
        return make(made) if make else made

    return from_object


def for_record(kind: type) -> dict[type, Make]:
    record = weakref.ref(kind)
    makers: dict[type, Make] = {dict: partial(_from_fields, record)}
    return makers | {list: partial(_from_items, record)} if issubclass(kind, tuple) else makers


def _from_items(record: Any, items: list[Any]) -> object:
    return record()(*items)


def _from_fields(record: Any, fields: dict[str, Any]) -> object:
    # A dataclass comes back to JavaScript with all its fields, also those that it sets itself.
    declared = dataclasses.fields(record()) if dataclasses.is_dataclass(record()) else ()
    late = {f.name: fields.pop(f.name) for f in declared if not f.init and f.name in fields}
    made = record()(**fields)
    for name, value in late.items():
        object.__setattr__(made, name, value)
    return made
