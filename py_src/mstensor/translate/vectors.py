"""Shapes, axes and other short lists of integers, which may be computed while the model runs."""

from collections.abc import Sequence

import numpy as np

from ..errors import FormatError
from .arithmetic import cast
from .dims import agree, product, replaced
from .graph import INT64, MAX_TRACKED_ELEMENTS, Value, emit
from .layout import inverse, peel, reshape, transpose


def indices(x: Value, what: str) -> Value:
    if x.dtype.kind != "i":
        raise FormatError(f"expected {what} as integers, got {x.dtype}")
    return cast(x, INT64)


def vector(x: Value, what: str) -> Value:
    """A list of integers in the form that ONNX takes."""
    return reshape(indices(x, what), [-1])


def length(x: Value, what: str) -> int:
    count = product(x.shape)
    if count is None or count > MAX_TRACKED_ELEMENTS:
        raise FormatError(f"expected {what} as a short list of fixed length, got {list(x.shape)}")
    return count


def entries(x: Value, what: str) -> list[int | None]:
    """The integers of a list, with None for those that are not yet known."""
    known = indices(x, what).known
    if known is None:
        return [None] * length(x, what)
    return list(known.flat)


def fixed(x: Value, what: str) -> list[int]:
    found = entries(x, what)
    if None in found:
        raise FormatError(f"expected {what} to be known before the model runs")
    return [entry for entry in found if entry is not None]


def fixed_one(x: Value, what: str) -> int:
    found = fixed(x, what)
    if len(found) != 1:
        raise FormatError(f"expected {what} as one integer, got {found}")
    return found[0]


def shape_of(x: Value) -> Value:
    if x.dims is None:
        return emit("Shape", [x], [None], dtype=INT64)
    stored, order = peel(x)
    known = np.array(stored.shape, object)
    return pick(emit("Shape", [stored], [x.rank], dtype=INT64, known=known), order)


def size_of(x: Value, *axes: int) -> Value:
    return pick(shape_of(x), axes)


def pick(x: Value, places: Sequence[int]) -> Value:
    """Some entries of a flat list."""
    if list(places) == list(range(length(x, "a parameter"))):
        return x
    known = None if x.known is None else x.known[list(places)]
    return emit("Gather", [x, x.graph.integers(places)], [len(places)], known=known)


def join(parts: Sequence[Value], axis: int = 0) -> Value:
    agree((part.rank for part in parts), "the ranks of the inputs")
    axis = parts[0].axis(axis)
    if len(parts) == 1:
        return parts[0]
    order = peel(next((part for part in parts if part.transposed), parts[0]))[1]
    stored = [transpose(part, inverse(order)) for part in parts]
    axis = order[axis]
    columns = list(zip(*(part.shape for part in stored), strict=True))
    total = None if None in columns[axis] else sum(columns[axis])
    others = tuple(
        None if index == axis else agree(column, "the lengths of the other axes")
        for index, column in enumerate(columns)
    )
    dims = replaced(others, axis, total)
    known = None
    if len(dims) == 1 and total is not None and total <= MAX_TRACKED_ELEMENTS:
        known = np.concatenate(
            [
                np.full(count, None) if part.known is None else part.known
                for part, count in zip(stored, columns[0], strict=True)
            ]
        )
    return transpose(emit("Concat", stored, dims, known=known, axis=axis), order)


def count_up(start: Value, limit: Value, step: Value) -> Value:
    bounds = [reshape(bound, []) for bound in (start, limit, step)]
    first, last, stride = (None if each.known is None else each.known.item() for each in bounds)
    if stride == 0:
        raise FormatError("expected a step other than 0")
    count = None
    # Whether a range of floats has one more element is a matter of the engine's rounding.
    if start.dtype.kind == "i" and first is not None and last is not None and stride is not None:
        count = max(-((first - last) // stride), 0)
    return emit("Range", bounds, [count])
