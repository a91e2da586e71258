"""Reductions, running sums and the selection of the best elements."""

from collections.abc import Sequence

from ...errors import FormatError
from ..arithmetic import apply, cast, floats, numbers
from ..dims import agree, replaced
from ..folding import fold_product
from ..graph import BOOL, FLOAT, INT32, INT64, Value, emit, emit_many
from ..layout import peel, reshape, squeeze, transpose
from ..registry import choice, flag, ignored, integer, only, operator, real
from ..vectors import entries, fixed, indices


def _without(y: Value, order: Sequence[int], removed: Sequence[int]) -> Value:
    """Undo `peel` for a result that has lost the stored axes `removed`."""
    kept = [axis for axis in order if axis not in removed]
    return transpose(y, [sorted(kept).index(axis) for axis in kept])


def reduce(op: str, x: Value, axes: Sequence[int], keep_dims: bool) -> Value:
    if x.rank == 0:
        return reduce(op, reshape(x, [1]), [0], keep_dims=False)
    stored, order = peel(x)
    reduced = sorted({order[x.axis(axis)] for axis in axes})
    dims = [
        1 if axis in reduced else length
        for axis, length in enumerate(stored.shape)
        if keep_dims or axis not in reduced
    ]
    known = fold_product(stored, tuple(reduced), keep_dims) if op == "ReduceProd" else None
    y = emit(op, [stored, x.graph.integers(reduced)], dims, known=known, keepdims=keep_dims)
    return _without(y, order, [] if keep_dims else reduced)


@operator(
    "ReduceFusion",
    keep_dims=flag(),
    mode=choice("Mean", "Max", "Min", "Prod", "Sum", "SumSquare", "L1", "All", "L2"),
    reduce_to_end=flag(),
    coeff=real(),
)
def reduction(
    x: Value,
    axes: Value | None = None,
    *,
    keep_dims: bool,
    mode: str,
    reduce_to_end: bool,
    coeff: float,
) -> Value:
    chosen: Sequence[int] = [] if axes is None else fixed(axes, "the axes")
    if reduce_to_end and len(chosen) > 1:
        raise FormatError(f"expected one axis with reduce_to_end, got {chosen}")
    keep_dims = keep_dims and not (reduce_to_end and chosen)
    if reduce_to_end or not chosen:
        chosen = range(x.axis(chosen[0]) if chosen else 0, x.rank)
    if mode == "All":
        return cast(reduce("ReduceMin", numbers(cast(x, BOOL)), chosen, keep_dims), x.dtype)
    y = reduce(f"Reduce{mode}", numbers(x), chosen, keep_dims)
    return apply("Mul", floats(y), coeff) if reduce_to_end and coeff not in (0, 1) else y


@operator("CumSum", exclusive=flag(), reverse=flag())
def cumulative_sum(x: Value, axis: Value, *, exclusive: bool, reverse: bool) -> Value:
    for entry in entries(axis, "the axis"):
        x.axis(entry or 0)
    inputs = [numbers(x), reshape(indices(axis, "the axis"), [])]
    return emit("CumSum", inputs, x.shape, exclusive=exclusive, reverse=reverse)


def top(x: Value, k: Value, axis: int, largest: bool = True) -> list[Value]:
    k = reshape(indices(k, "k"), [1])
    (count,), available = entries(k, "k"), x.shape[axis]
    if count is not None and available is not None and count > available:
        raise FormatError(f"cannot take {count} of the {available} elements of axis {axis}")
    dims = replaced(x.shape, axis, count)
    return emit_many("TopK", [x, k], [(x.dtype, dims), (INT64, dims)], axis=axis, largest=largest)


@operator("TopKFusion", is_sorted=flag(True), axis=integer(), largest=ignored())
def top_k(x: Value, k: Value, *, is_sorted: bool, axis: int) -> list[Value]:
    axis = x.axis(axis)
    values, places = top(numbers(x), k, axis)
    if not is_sorted:
        places, order = top(places, k, axis, largest=False)
        values = emit("GatherElements", [values, order], values.shape, axis=axis)
    return [values, cast(places, INT32)]


def _declare_extreme(name: str, kind: str) -> None:
    @operator(name, axis=integer(), top_k=integer(1), keep_dims=flag(), out_max_value=flag())
    def extreme(
        x: Value, *, axis: int, top_k: int, keep_dims: bool, out_max_value: bool, output_count: int
    ) -> list[Value]:
        stored, order = peel(numbers(x))
        stored_axis = order[x.axis(axis)]
        if top_k == 1:
            dims = replaced(stored.shape, stored_axis, 1)
            places = emit(f"Arg{kind}", [stored], dims, dtype=INT64, axis=stored_axis)
            values = reduce(f"Reduce{kind}", stored, [stored_axis], keep_dims=True)
        elif top_k > 1:
            values, places = top(stored, x.graph.integers([top_k]), stored_axis, kind == "Max")
        else:
            raise FormatError(f"expected top_k from 1 up, got {top_k}")
        results = [values] if out_max_value and output_count == 1 else [cast(places, INT32), values]
        removed = [] if keep_dims or top_k > 1 else [stored_axis]
        return [_without(squeeze(result, removed), order, removed) for result in results]


_declare_extreme("ArgMaxFusion", "Max")
_declare_extreme("ArgMinFusion", "Min")


@operator("NonMaxSuppression", center_point_box=only(integer(), 0, 1))
def non_max_suppression(
    boxes: Value,
    scores: Value,
    limit: Value | None = None,
    iou_threshold: Value | None = None,
    score_threshold: Value | None = None,
    *,
    center_point_box: int,
) -> Value:
    agree([3, boxes.rank, scores.rank], "the ranks of the boxes and the scores")
    agree([4, boxes.shape[2]], "the coordinates of a box")
    agree([boxes.shape[1], scores.shape[2]], "the counts of boxes and scores")
    settings = [(limit, INT64), (iou_threshold, FLOAT), (score_threshold, FLOAT)]
    inputs = [floats(boxes), floats(scores)]
    inputs += [reshape(cast(each, dtype), [1]) for each, dtype in settings if each is not None]
    kept = emit(
        "NonMaxSuppression", inputs, (None, 3), dtype=INT64, center_point_box=center_point_box
    )
    return cast(kept, INT32)
