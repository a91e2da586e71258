"""The table of operators, and how their attributes are read from a file."""

import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any, TypeAlias, TypeVar

from ..errors import FormatError
from .graph import Value

# Reads one attribute, given the file and where the field is in it, or None if it is not stored.
Field: TypeAlias = Callable[[Any, int | None], object]
Translator = TypeVar("Translator", bound=Callable[..., Value | Sequence[Value]])

_MAX_INPUTS = 2**16
# Nodes may share a table, so these keep the work linear in the size of the file.
_MAX_LIST_LENGTH = 1024
_MAX_SLOTS = 64
# A device narrows every attribute to 32 bits.
_INTEGERS = range(-(2**31), 2**31)


@dataclass(frozen=True)
class Operator:
    name: str
    fields: Mapping[str, Field]
    translate: Callable[..., Value | Sequence[Value]]
    input_counts: range
    keywords: frozenset[str]


OPERATORS: dict[int, Operator] = {}


def operator(tag: int, name: str, /, **fields: Field) -> Callable[[Translator], Translator]:
    """Declare an operator by its union tag, with its attributes in slot order.

    The function takes the node's inputs by position, and by keyword the attributes that it uses
    and, if it asks, `output_count` and the first input's `input_format`. It raises FormatError for
    what it cannot translate.
    """

    def register(translate: Translator) -> Translator:
        parameters = signature(translate).parameters.values()
        inputs = [each for each in parameters if each.kind is Parameter.POSITIONAL_OR_KEYWORD]
        least = sum(each.default is Parameter.empty for each in inputs)
        variadic = any(each.kind is Parameter.VAR_POSITIONAL for each in parameters)
        counts = range(least, (_MAX_INPUTS if variadic else len(inputs)) + 1)
        keywords = frozenset(each.name for each in parameters if each.kind is each.KEYWORD_ONLY)
        OPERATORS[tag] = Operator(name, fields, translate, counts, keywords)
        return translate

    return register


def read_attributes(op: Operator, table: Any) -> tuple[dict[str, object], list[str]]:
    """The attributes of a node, and what is wrong with them."""
    values: dict[str, object] = {}
    problems: list[str] = []
    try:
        stored = {} if table is None else _stored_fields(table)
        for slot, (name, read) in enumerate(op.fields.items()):
            try:
                values[name] = read(table and table.Bytes, stored.pop(slot, None))
            except FormatError as error:
                problems.append(f"{name} {error}")
    except (struct.error, OverflowError):
        return values, ["its attributes are damaged"]
    return values, problems + [f"unknown attribute in slot {slot}" for slot in stored]


def _stored_fields(table: Any) -> dict[int, int]:
    vtable = table.Pos - struct.unpack_from("<i", table.Bytes, table.Pos)[0]
    slots = struct.unpack_from("<H", table.Bytes, vtable)[0] // 2 - 2
    if vtable < 0 or not 0 <= slots <= _MAX_SLOTS:
        raise struct.error
    offsets = struct.unpack_from(f"<{slots}H", table.Bytes, vtable + 4)
    return {slot: table.Pos + offset for slot, offset in enumerate(offsets) if offset}


def _scalar(code: str, default: object) -> Field:
    def read(buffer: Any, at: int | None) -> object:
        return default if at is None else _narrow(struct.unpack_from(f"<{code}", buffer, at))[0]

    return read


def _vector(code: str) -> Callable[[Any, int | None], tuple[Any, ...]]:
    def read(buffer: Any, at: int | None) -> tuple[Any, ...]:
        if at is None:
            return ()
        start = at + struct.unpack_from("<I", buffer, at)[0]
        (count,) = struct.unpack_from("<I", buffer, start)
        if count > _MAX_LIST_LENGTH:
            raise FormatError(f"has {count} entries, expected at most {_MAX_LIST_LENGTH}")
        return _narrow(struct.unpack_from(f"<{count}{code}", buffer, start + 4))

    return read


def _narrow(values: tuple[Any, ...]) -> tuple[Any, ...]:
    for value in values:
        if isinstance(value, int) and value not in _INTEGERS:
            raise FormatError(f"is {value}, which does not fit 32 bits")
    return values


def integer(default: int = 0) -> Field:
    return _scalar("q", default)


def real(default: float = 0.0) -> Field:
    return _scalar("f", default)


def flag(default: bool = False) -> Field:
    return _scalar("?", default)


def integers() -> Field:
    return _vector("q")


def reals() -> Field:
    return _vector("f")


def text() -> Field:
    return lambda buffer, at: bytes(_vector("B")(buffer, at)).decode(errors="replace")


def ignored() -> Field:
    """An attribute that plays no part in the result."""
    return lambda buffer, at: None


def only(field: Field, *accepted: object) -> Field:
    listed = ("one of " if accepted[1:] else "") + ", ".join(map(repr, accepted))

    def read(buffer: Any, at: int | None) -> object:
        value = field(buffer, at)
        if value not in accepted:
            raise FormatError(f"is {value!r}, expected {listed}")
        return value

    return read


def choice(*members: str) -> Field:
    """An enum of one byte whose members count from 0, read as the member's name."""

    def read(buffer: Any, at: int | None) -> object:
        number = 0 if at is None else struct.unpack_from("<b", buffer, at)[0]
        if not 0 <= number < len(members):
            raise FormatError(f"has the unknown value {number}")
        return members[number]

    return read
