"""Slices, crops, splits and reversals."""

from collections.abc import Sequence

import numpy as np

from ...errors import FormatError
from ...limits import MAX_AXIS_LENGTH
from ..arithmetic import apply, floats, scalar, select
from ..dims import agree, positions, replaced
from ..graph import Value, emit, emit_many
from ..layout import inverse, peel, squeeze, transpose, unsqueeze
from ..registry import integer, integers, operator
from ..vectors import entries, fixed, join, length, shape_of, size_of, vector


def _taken(length: int, begin: int, end: int, step: int) -> range:
    """The indices that ONNX's Slice takes."""
    begin, end = (bound + length if bound < 0 else bound for bound in (begin, end))
    if step > 0:
        return range(min(max(begin, 0), length), min(max(end, 0), length), step)
    return range(min(max(begin, 0), length - 1), min(max(end, -1), length - 1), step)


def slice_axes(x: Value, begins: Value, ends: Value, axes: Sequence[int], steps: Value) -> Value:
    bounds = [entries(each, "the bounds") for each in (begins, ends, steps)]
    agree([len(axes), *map(len, bounds)], "the counts of axes, begins, ends and steps")
    if 0 in bounds[2]:
        raise FormatError(f"expected steps other than 0, got {bounds[2]}")
    if not axes:
        return x
    stored, order = peel(x)
    axes = [order[axis] for axis in positions(axes, x.rank)]
    dims, known = list(stored.shape), stored.known
    for axis, begin, end, step in zip(axes, *bounds, strict=True):
        available = dims[axis]
        if available is None or begin is None or end is None or step is None:
            dims[axis], known = None, None
        else:
            taken = _taken(available, begin, end, step)
            dims[axis] = len(taken)
            known = None if known is None else known.take(np.array(taken, np.int32), axis)
    inputs = [stored, begins, ends, x.graph.integers(axes), steps]
    return transpose(emit("Slice", inputs, dims, known=known), order)


@operator(
    "StridedSlice",
    begin_mask=integer(),
    end_mask=integer(),
    ellipsis_mask=integer(),
    new_axis_mask=integer(),
    shrink_axis_mask=integer(),
)
def strided_slice(
    x: Value,
    begins: Value,
    ends: Value,
    axes_or_steps: Value,
    steps: Value | None = None,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> Value:
    begins, ends = vector(begins, "the begins"), vector(ends, "the ends")
    if steps is not None:
        if begin_mask or end_mask or ellipsis_mask or new_axis_mask or shrink_axis_mask:
            raise FormatError("masks are not supported together with a list of axes")
        axes = fixed(axes_or_steps, "the axes")
        return slice_axes(x, begins, ends, axes, vector(steps, "the steps"))

    steps = vector(axes_or_steps, "the steps")
    count = length(steps, "the steps")
    agree([count, *begins.shape, *ends.shape], "the counts of begins, ends and steps")

    def marked(mask: int) -> list[int]:
        return [entry for entry in range(count) if mask >> entry & 1]

    def override(mask: int, replacement: Value, bounds: Value) -> Value:
        chosen = np.array([mask >> entry & 1 for entry in range(count)], bool)
        return select(x.graph.constant(chosen), replacement, bounds) if chosen.any() else bounds

    whole = ellipsis_mask | new_axis_mask
    shrunk = shrink_axis_mask & ~new_axis_mask
    steps = override(new_axis_mask | shrunk, scalar(steps, 1), steps)
    past_last, before_first = scalar(steps, MAX_AXIS_LENGTH), scalar(steps, -MAX_AXIS_LENGTH - 1)
    forward = apply("Greater", steps, 0)
    begins = override(begin_mask | whole, select(forward, scalar(steps, 0), past_last), begins)
    ends = override(end_mask | whole, select(forward, past_last, before_first), ends)
    ends = override(
        shrunk, select(apply("Equal", begins, -1), past_last, apply("Add", begins, 1)), ends
    )
    y = slice_axes(unsqueeze(x, marked(new_axis_mask)), begins, ends, range(count), steps)
    return squeeze(y, marked(shrunk))


def _window(x: Value, begins: Value, sizes: Value, axes: Sequence[int]) -> Value:
    """A slice by its sizes, which unlike ends are never clamped."""
    steps = x.graph.integers([1] * len(axes))
    y = slice_axes(x, begins, apply("Add", begins, sizes), axes, steps)
    for axis, size in zip(axes, entries(sizes, "the sizes"), strict=True):
        agree([size, y.shape[axis]], f"the size asked for and the size left on axis {axis}")
    return y


@operator("SliceFusion", axes=integers())
def sized_slice(x: Value, begins: Value, sizes: Value, *, axes: Sequence[int]) -> Value:
    begins, sizes = vector(begins, "the begins"), vector(sizes, "the sizes")
    axes = positions(axes or range(length(begins, "the begins")), x.rank)
    agree([len(axes), *begins.shape, *sizes.shape], "the counts of axes, begins and sizes")
    if any(begin is not None and begin < 0 for begin in entries(begins, "the begins")):
        raise FormatError(f"expected begins from 0 up, got {entries(begins, 'the begins')}")
    rest = apply("Sub", size_of(x, *axes), begins)
    return _window(x, begins, select(apply("Less", sizes, 0), rest, sizes), axes)


@operator("Crop", axis=integer(), offsets=integers())
def crop(x: Value, reference: Value, *, axis: int, offsets: Sequence[int]) -> Value:
    agree([x.rank, reference.rank], "the ranks of the input and the reference")
    begins = [0] * x.axis(axis) + list(offsets)
    if len(begins) > x.rank or min(begins, default=0) < 0:
        raise FormatError(f"offsets {list(offsets)} from axis {axis} do not fit rank {x.rank}")
    begins += [0] * (x.rank - len(begins))
    return _window(x, x.graph.integers(begins), shape_of(reference), range(x.rank))


@operator("Split", output_num=integer(), size_splits=integers(), axis=integer())
def split(
    x: Value,
    sizes: Value | None = None,
    *,
    output_num: int,
    size_splits: Sequence[int],
    axis: int,
    output_count: int,
) -> list[Value]:
    agree([output_num or None, output_count], "output_num and the count of outputs")
    stored, order = peel(x)
    axis = order[x.axis(axis)]
    total = size_of(stored, axis)
    if sizes is None and not size_splits:
        # Parts are rounded up, and the last takes what is left.
        part = apply("Div", apply("Add", total, output_count - 1), output_count)
        last = apply("Sub", total, apply("Mul", part, output_count - 1))
        sizes = join([*[part] * (output_count - 1), last])
        lengths = entries(part, "the sizes") * (output_count - 1) + entries(last, "the sizes")
        if lengths[0] and (lengths[-1] or 0) < 1:
            raise FormatError(
                f"{output_count} parts of {lengths[0]} do not add up to the axis's length"
            )
    else:
        sizes = sizes or x.graph.integers(size_splits)
        data, sizes = sizes.data, vector(sizes, "the sizes")
        lengths = entries(sizes, "the sizes") if data is None else data.ravel().tolist()
    agree([len(lengths), output_count], "the counts of sizes and outputs")
    if -1 in lengths or None in lengths:
        others = emit("ReduceSum", [apply("Max", sizes, 0)], [1])
        sizes = select(apply("Less", sizes, 0), apply("Sub", total, others), sizes)
    lengths = _with_remainder(lengths, stored.shape[axis])
    outputs = [(x.dtype, replaced(stored.shape, axis, each)) for each in lengths]
    parts = emit_many("Split", [stored, sizes], outputs, axis=axis)
    return [transpose(part, order) for part in parts]


def _with_remainder(lengths: list[int | None], total: int | None) -> list[int | None]:
    if total is None or None in lengths:
        return [None if each == -1 else each for each in lengths]
    rest = total - sum(each or 0 for each in lengths if each != -1)
    if lengths.count(-1) > 1 or (rest and -1 not in lengths):
        raise FormatError(f"sizes {lengths} do not add up to the axis's length of {total}")
    return [rest if each == -1 else each for each in lengths]


@operator("Unstack", axis=integer())
def unstack(x: Value, *, axis: int, output_count: int) -> list[Value]:
    ones = [1] * output_count
    parts = split(x, output_num=0, size_splits=ones, axis=axis, output_count=output_count)
    return [squeeze(part, [axis]) for part in parts]


@operator("GLU", axis=integer(-1))
def gated_linear_unit(x: Value, *, axis: int) -> Value:
    values, gates = split(floats(x), output_num=2, size_splits=(), axis=axis, output_count=2)
    agree([values.shape[axis], gates.shape[axis]], "the halves of the axis")
    return apply("Mul", values, apply("Sigmoid", gates))


@operator("ReverseV2", axis=integers())
def reverse(x: Value, axes: Value | None = None, *, axis: Sequence[int]) -> Value:
    chosen = axis if axis or axes is None else fixed(axes, "the axes")
    back, before_first = (x.graph.integers([each] * len(chosen)) for each in (-1, -(2**31)))
    return slice_axes(x, back, before_first, chosen, back)


@operator("ReverseSequence", seq_dim=integer(), batch_dim=integer())
def reverse_sequences(x: Value, lengths: Value, *, seq_dim: int, batch_dim: int) -> Value:
    leading = positions([seq_dim, batch_dim], x.rank)
    order = [*leading, *(axis for axis in range(x.rank) if axis not in leading)]
    x, lengths = transpose(x, order), vector(lengths, "the lengths")
    agree([x.shape[1], lengths.shape[0]], "the batch and the count of lengths")
    return transpose(emit("ReverseSequence", [x, lengths], x.shape), inverse(order))
