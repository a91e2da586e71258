"""The table of operators, and how their attributes are read from a file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any, TypeAlias, TypeVar

from ..errors import FormatError
from ..formats.flatbuffer import Table
from ..limits import MAX_RANK
from .graph import Value
from .steps import DynamicSteps

# Reads one attribute, given the operator's table and the slot.
Field: TypeAlias = Callable[[Table, int], object]
Result: TypeAlias = Value | DynamicSteps
Translator = TypeVar("Translator", bound=Callable[..., Result | list[Value]])

_MAX_INPUTS = 2**16
# Nodes may share a table, so this keeps the work linear in the size of the file.
_MAX_LIST_LENGTH = 1024
# A device narrows every attribute to 32 bits.
_INTEGERS = range(-(2**31), 2**31)


@dataclass(frozen=True)
class Operator:
    name: str
    fields: Mapping[str, Field]
    translate: Callable[..., Result | list[Value]]
    input_counts: range
    keywords: frozenset[str]

    def run(self, inputs: Sequence[Value], attributes: Mapping[str, object]) -> Sequence[Result]:
        results = self.translate(*inputs, **{name: attributes[name] for name in self.keywords})
        return results if isinstance(results, list) else [results]


OPERATORS: dict[str, Operator] = {}


def operator(name: str, /, **fields: Field) -> Callable[[Translator], Translator]:
    """Declare an operator by its name in the schema, with its attributes in slot order.

    The function takes the node's inputs by position, and by keyword the attributes that it uses
    and, if it asks, `output_count` and the first input's `input_format`. One that asks for
    `zero_points` and is given two gets uint8 operands, and returns their int32 sums. It raises
    FormatError for what it cannot translate.
    """

    def register(translate: Translator) -> Translator:
        parameters = signature(translate).parameters.values()
        inputs = [each for each in parameters if each.kind is Parameter.POSITIONAL_OR_KEYWORD]
        least = sum(each.default is Parameter.empty for each in inputs)
        variadic = any(each.kind is Parameter.VAR_POSITIONAL for each in parameters)
        counts = range(least, (_MAX_INPUTS if variadic else len(inputs)) + 1)
        keywords = frozenset(each.name for each in parameters if each.kind is each.KEYWORD_ONLY)
        OPERATORS[name] = Operator(name, fields, translate, counts, keywords)
        return translate

    return register


def read_attributes(op: Operator, table: Table) -> tuple[dict[str, object], list[str]]:
    """The attributes of a node, and what is wrong with them."""
    values: dict[str, object] = {}
    problems: list[str] = []
    for slot, (name, read) in enumerate(op.fields.items()):
        try:
            values[name] = read(table, slot)
        except FormatError as error:
            problems.append(f"{name} {error}")
    unknown = [slot for slot in table.stored_slots() if slot >= len(op.fields)]
    return values, problems + [f"unknown attribute in slot {slot}" for slot in unknown]


def _scalar(code: str, default: object) -> Field:
    return lambda table, slot: _narrow((table.scalar(slot, code, default),))[0]


def _vector(code: str) -> Callable[[Table, int], tuple[Any, ...]]:
    def read(table: Table, slot: int) -> tuple[Any, ...]:
        count = table.count(slot)
        if count > _MAX_LIST_LENGTH:
            raise FormatError(f"has {count} entries, expected at most {_MAX_LIST_LENGTH}")
        return _narrow(table.numbers(slot, code))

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


def integer_rows() -> Field:
    """The schema's Vec2D, read as one flat list."""

    def read(table: Table, slot: int) -> object:
        rows = table.table(slot)
        if rows.count(0) > MAX_RANK:
            raise FormatError(f"has {rows.count(0)} rows, expected at most {MAX_RANK}")
        return tuple(entry for row in rows.tables(0) for entry in _vector("q")(row, 0))

    return read


def reals() -> Field:
    return _vector("f")


def text() -> Field:
    return lambda table, slot: bytes(_vector("B")(table, slot)).decode(errors="replace")


def ignored() -> Field:
    """An attribute that plays no part in the result."""
    return lambda table, slot: None


def only(field: Field, *accepted: object) -> Field:
    listed = ("one of " if accepted[1:] else "") + ", ".join(map(repr, accepted))

    def read(table: Table, slot: int) -> object:
        value = field(table, slot)
        if value not in accepted:
            raise FormatError(f"is {value!r}, expected {listed}")
        return value

    return read


def choice(*members: str, **numbered: int) -> Field:
    """An enum of one byte whose `members` count from 0, read as the member's name."""
    names = dict(enumerate(members)) | {number: name for name, number in numbered.items()}

    def read(table: Table, slot: int) -> object:
        number: int = table.scalar(slot, "b")
        if number not in names:
            raise FormatError(f"has the unknown value {number}")
        return names[number]

    return read
