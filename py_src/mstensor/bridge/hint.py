"""What to make of a value from JavaScript, and which member of a union it stands for."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any

# How far into a value to look for what tells the members of a union apart.
_MAX_LOOK_AHEAD = 3

# What a tensor, a handle or a function is taken for.
SOME_OBJECT = object()

Make = Callable[[Any], Any]


@dataclasses.dataclass(eq=False, repr=False, slots=True)
class Hint:
    """It holds classes only weakly, or the cache of hints would keep their modules."""

    tensor: bool = False
    number: Make | None = None
    # By the type that a value has without a hint: bool, str, bytes, list or dict.
    makers: Mapping[type, Make] = dataclasses.field(default_factory=dict)
    # For a list's items and a dict's values: by position, by key, and for all others.
    places: "Sequence[Hint]" = ()
    keys: "Mapping[str, Hint] | None" = None
    each: "Hint | None" = None
    # For what a callback returns.
    result: "Hint | None" = None

    # The containers of a union that has several. They are told apart by the fields below.
    variants: "Sequence[Hint]" = ()
    # The types of node that it allows, or None for all; and single values, as (type, value).
    types: Set[type] | None = None
    literals: Set[tuple[type, object]] = frozenset()
    # The keys, or as many items, that must be there. With these, no undeclared one may be.
    required: Set[str] | None = None
    # The name of a dataclass or NamedTuple.
    record: str = ""

    def at(self, index: int) -> "Hint":
        return self.places[index] if index < len(self.places) else self.each or NO_HINT

    def of(self, key: str) -> "Hint":
        return (self.keys and self.keys.get(key)) or self.each or NO_HINT

    def make(self, value: Any) -> Any:
        maker = self.makers.get(type(value))
        return maker(value) if maker else value

    def narrowed(self, node: Any) -> "Hint":
        """The member of the union that a list, or a node for a dict, stands for."""
        if not self.variants:
            return self
        value = _plain(node)
        able = [each for each in self.variants if each.types is None or type(value) in each.types]
        shaped = [each for each in able if _has_shape(each, value)]
        fitting = [each for each in shaped if len(shaped) == 1 or _items_fit(each, value, 1)]
        if len(able) == 1 or len(fitting) == 1:
            return (fitting or able)[0]
        others = [each for each in fitting or able if not each.record]
        if others or not able:
            # The union itself makes a plain list or dict.
            return others[0] if others and all(each.makers for each in others) else self
        # What Python returns has every field.
        complete = [each for each in fitting if len(each.keys or ()) == len(value)]
        if len(complete) == 1:
            return complete[0]
        raise TypeError(_mismatch(able, fitting, value))


NO_HINT = Hint()


def _plain(node: Any) -> Any:
    """One level of a node as a value."""
    match node:
        case {"dict": entries}:
            return dict(entries)
        case {"bigint": digits}:
            return int(digits, 16)
        case {"negativeZero": _}:
            return 0
        case {"bytes": _}:
            return b""
        case dict():
            return SOME_OBJECT
    return node


def _fits(hint: Hint, node: Any, depth: int) -> bool:
    value = _plain(node)
    if hint.types is None:
        return True
    if type(value) not in (list, dict):
        return type(value) in hint.types or (type(value), value) in hint.literals
    return any(
        (each.types is None or type(value) in each.types)
        and _has_shape(each, value)
        and (depth == _MAX_LOOK_AHEAD or _items_fit(each, value, depth + 1))
        for each in hint.variants or [hint]
    )


def _has_shape(hint: Hint, value: list[Any] | dict[str, Any]) -> bool:
    if hint.required is None:
        return True
    if isinstance(value, list):
        return len(hint.required) <= len(value) <= len(hint.places)
    return hint.required <= value.keys() <= (hint.keys or {}).keys()


def _items_fit(hint: Hint, value: list[Any] | dict[str, Any], depth: int) -> bool:
    if isinstance(value, list):
        return all(_fits(hint.at(index), item, depth) for index, item in enumerate(value))
    return all(_fits(hint.of(key), item, depth) for key, item in value.items())


def _mismatch(able: list[Hint], fitting: list[Hint], value: list[Any] | dict[str, Any]) -> str:
    got = f"the fields ({', '.join(value)})" if isinstance(value, dict) else f"{len(value)} items"
    if fitting:
        return (
            f"cannot tell whether a value with {got} is a "
            f"{' or a '.join(each.record for each in fitting)}; give each class a field that "
            f'names it, such as kind: Literal["{fitting[0].record.lower()}"]'
        )
    wanted = " or ".join(f"{each.record}({', '.join(each.keys or ())})" for each in able)
    return f"expected the fields of {wanted}, each of its annotated type; got {got}"
