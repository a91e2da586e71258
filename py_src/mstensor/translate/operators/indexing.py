"""Reading and writing elements by index."""

import numpy as np

from ...errors import FormatError
from ..arithmetic import apply, cast, scalar, select, unify
from ..dims import agree, replaced
from ..graph import FLOAT, INT32, INT64, MAX_TRACKED_ELEMENTS, Value, emit, emit_many, position
from ..layout import reshape, unsqueeze
from ..registry import integer, operator
from ..vectors import count_up, fixed_one, indices, pick, size_of
from .shapes import fill


@operator("Gather")
def gather(x: Value, places: Value, axis_number: Value) -> Value:
    axis, data = x.axis(fixed_one(axis_number, "the axis")), places.data
    places = indices(places, "the indices")
    dims, available = replaced(x.shape, axis, *places.shape), x.shape[axis]
    if data is not None and available and ((-available <= data) & (data < available)).all():
        known = None
        if x.known is not None and x.known.size * data.size <= MAX_TRACKED_ELEMENTS**2:
            known = x.known.take(data.astype(np.int32), axis)
        return emit("Gather", [x, places], dims, known=known, axis=axis)
    # An index past either end gives 0, where ONNX would fail.
    count = reshape(size_of(x, axis), [])
    inside = apply(
        "And", apply("Less", places, count), apply("LessOrEqual", apply("Neg", count), places)
    )
    y = emit("Gather", [x, select(inside, places, scalar(places, 0))], dims, axis=axis)
    mask = unsqueeze(inside, range(places.rank, len(dims) - axis))
    return select(mask, y, scalar(y, 0))


@operator("GatherD")
def gather_elements(x: Value, axis_number: Value, places: Value) -> Value:
    agree([x.rank, places.rank], "the ranks of the input and the indices")
    axis = x.axis(fixed_one(axis_number, "the axis"))
    return emit("GatherElements", [x, indices(places, "the indices")], places.shape, axis=axis)


def _addressed_dims(x: Value, places: Value) -> tuple[int | None, ...]:
    """The shape of the parts of `x` that rows of coordinates pick."""
    depth = places.shape[places.axis(-1)]
    if depth is None or not 1 <= depth <= x.rank:
        raise FormatError(f"expected rows of 1 to {x.rank} indices, got {list(places.shape)}")
    return (*places.shape[:-1], *x.shape[depth:])


@operator("GatherNd")
def gather_nd(x: Value, places: Value) -> Value:
    return emit("GatherND", [x, indices(places, "the indices")], _addressed_dims(x, places))


@operator("ScatterNdUpdate")
def scatter_nd(x: Value, places: Value, updates: Value) -> Value:
    dims = _addressed_dims(x, places)
    agree([len(dims), updates.rank], "the ranks of the updates and the parts that they replace")
    for lengths in zip(dims, updates.shape, strict=True):
        agree(lengths, "the shapes of the updates and the parts that they replace")
    x, updates = unify(x, updates)
    return emit("ScatterND", [x, indices(places, "the indices"), updates], x.shape)


@operator("ScatterNd")
def scatter_into_zeros(places: Value, updates: Value, shape: Value) -> Value:
    return scatter_nd(fill(scalar(updates, 0), shape), places, updates)


@operator("ScatterElements", axis=integer())
def scatter_elements(x: Value, places: Value, updates: Value, *, axis: int) -> Value:
    agree([x.rank, places.rank, updates.rank], "the ranks of the inputs")
    x, updates = unify(x, updates)
    inputs = [x, indices(places, "the indices"), updates]
    return emit("ScatterElements", inputs, x.shape, axis=x.axis(axis))


@operator("Unique")
def unique(x: Value) -> list[Value]:
    """The values in the order in which they first come, and each element's place among them."""
    flat = reshape(cast(x, FLOAT if x.dtype == FLOAT else INT64), [-1])
    outputs = [(flat.dtype, (None,)), (INT64, (None,)), (INT64, flat.shape)]
    values, _, places = emit_many("Unique", [flat], outputs, sorted=0)
    return [cast(values, x.dtype), cast(places, INT32)]


def _triangle(name: str, is_upper: bool) -> None:
    @operator(name)
    def translate(x: Value, diagonal: Value | None = None) -> Value:
        zero, one = x.graph.integers(0), x.graph.integers(1)
        rows, columns = (count_up(zero, size_of(x, x.axis(axis)), one) for axis in (-2, -1))
        offsets = apply("Sub", columns, unsqueeze(rows, [1]))
        k = reshape(indices(diagonal or zero, "the diagonal"), [])
        kept = apply("LessOrEqual", k, offsets) if is_upper else apply("LessOrEqual", offsets, k)
        return select(kept, x, scalar(x, 0))


_triangle("Triu", is_upper=True)
_triangle("Tril", is_upper=False)


@operator("OneHot", axis=integer())
def one_hot(
    places: Value, depth: Value, values: Value, off: Value | None = None, *, axis: int
) -> Value:
    places, depth = indices(places, "the indices"), reshape(indices(depth, "the depth"), [])
    if off is None:
        off, on = (pick(reshape(values, [2]), [entry]) for entry in (0, 1))
        places = select(apply("Less", places, 0), apply("Add", places, depth), places)
    else:
        on = values
    axis = position(axis, places.rank + 1)
    classes = count_up(scalar(depth, 0), depth, scalar(depth, 1))
    classes = unsqueeze(classes, range(1, places.rank + 1 - axis))
    hot = apply("Equal", unsqueeze(places, [axis]), classes)
    return select(hot, *unify(reshape(on, []), reshape(off, [])))
