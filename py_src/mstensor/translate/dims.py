"""Arithmetic on shapes in which some lengths are not yet known."""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from ..errors import FormatError
from .graph import Dims, position


def product(dims: Sequence[int | None]) -> int | None:
    return None if None in dims else math.prod(length or 0 for length in dims)


def agree(lengths: Iterable[int | None], what: str) -> int | None:
    """The one length that all of these must be."""
    found = sorted({length for length in lengths if length is not None})
    if len(found) > 1:
        raise FormatError(f"expected {what} to agree, got {' and '.join(map(str, found))}")
    return found[0] if found else None


def broadcast(shapes: Sequence[Dims]) -> Dims:
    distinct = set(filter(None, shapes))
    if len(distinct) == 1:
        return distinct.pop()
    result: list[int | None] = []
    for column in zip_longest(*map(reversed, shapes), fillvalue=1):
        stretched = {length for length in column if length not in (1, None)}
        if len(stretched) > 1:
            listed = " and ".join(str(list(shape)) for shape in shapes)
            raise FormatError(f"expected shapes that broadcast, got {listed}")
        result.append(stretched.pop() if stretched else None if None in column else 1)
    return tuple(reversed(result))


def replaced(dims: Dims, axis: int, *lengths: int | None) -> Dims:
    """`dims` with one axis swapped for any number of others."""
    return (*dims[:axis], *lengths, *dims[axis + 1 :])


def positions(axes: Sequence[int], rank: int) -> list[int]:
    found = [position(axis, rank) for axis in axes]
    if len(set(found)) < len(found):
        raise FormatError(f"expected each axis once, got {list(axes)}")
    return found
