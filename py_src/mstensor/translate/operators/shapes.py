"""Operators that rearrange, repeat or make tensors by their shape."""

from collections.abc import Sequence

import numpy as np

from ...errors import FormatError
from ..arithmetic import apply, carried, cast, floats, numbers, scalar, select, unify
from ..dims import agree, broadcast, positions, product
from ..graph import FLOAT, INT32, MAX_TRACKED_ELEMENTS, Value, emit
from ..layout import (
    TO_NCHW,
    TO_NHWC,
    regroup,
    reshaped_dims,
    squeeze,
    transpose,
    unsqueeze,
)
from ..registry import ignored, integer, integers, only, operator, reals, text
from ..vectors import count_up, entries, fixed, fixed_one, join, length, pick, shape_of, vector
from .elementwise import numbered_type
from .reductions import reduce


@operator("Shape")
def shape(x: Value) -> Value:
    return cast(shape_of(x), INT32)


@operator("Size")
def size(x: Value) -> Value:
    return cast(reduce("ReduceProd", shape_of(x), [0], keep_dims=False), INT32)


@operator("Rank")
def rank(x: Value) -> Value:
    """A device gives it in the type of its input."""
    return cast(shape_of(shape_of(x)), numbers(x).dtype)


@operator("Reshape")
def reshape(x: Value, target: Value) -> Value:
    target = vector(target, "the shape")
    if target.shape[0] is None:
        return regroup("Reshape", x, target, None)
    lengths = entries(target, "the shape")
    for axis, entry in enumerate(lengths):
        if entry == 0:
            lengths[axis] = None if x.dims is None else x.shape[x.axis(axis)]
    return regroup("Reshape", x, target, reshaped_dims(x, lengths))


@operator("Transpose")
def permute(x: Value, order: Value) -> Value:
    return transpose(x, positions(fixed(order, "the permutation"), x.rank))


@operator("Flatten", axis=integer(1))
def flatten(x: Value, *, axis: int) -> Value:
    if x.dims is None:
        return emit("Flatten", [x], (None, None), axis=axis)
    axis = axis if axis == x.rank else x.axis(axis)
    return emit("Flatten", [x], (product(x.shape[:axis]), product(x.shape[axis:])), axis=axis)


@operator("Squeeze", axis=integers())
def remove_axes(x: Value, axes: Value | None = None, *, axis: Sequence[int]) -> Value:
    chosen = axis if axes is None else fixed(axes, "the axes")
    if chosen:
        return squeeze(x, chosen)
    if x.dims is None or None in x.dims:
        return emit("Squeeze", [x], None)
    return squeeze(x, [index for index, each in enumerate(x.shape) if each == 1])


@operator("Unsqueeze", axis=integers())
def insert_axes(x: Value, *, axis: Sequence[int]) -> Value:
    if not axis:
        raise FormatError("expected at least one axis")
    return unsqueeze(x, axis)


@operator("ExpandDims")
def insert_axis(x: Value, axis: Value) -> Value:
    return unsqueeze(x, [fixed_one(axis, "the axis")])


@operator("Concat", axis=integer())
def concat(first: Value, *others: Value, axis: int) -> Value:
    return join(unify(first, *others), axis)


@operator("Stack", axis=integer())
def stack(first: Value, *others: Value, axis: int) -> Value:
    return join([unsqueeze(each, [axis]) for each in unify(first, *others)], axis)


@operator("TileFusion", dims=integers())
def tile(x: Value, repeats: Value, *, dims: Sequence[int]) -> Value:
    repeats = vector(repeats, "the repeats")
    count = length(repeats, "the repeats")
    axes = positions(dims or range(count), x.rank)
    agree([count, len(axes)], "the counts of repeats and dims")
    padded = join([repeats, x.graph.integers([1])])
    repeats = pick(padded, [axes.index(axis) if axis in axes else count for axis in range(x.rank)])
    pairs = zip(x.shape, entries(repeats, "the repeats"), strict=True)
    return emit("Tile", [x, repeats], [product(pair) for pair in pairs]) if x.rank else x


def _expand(x: Value, target: Value) -> Value:
    if x.dims is None or target.shape[0] is None:
        return emit("Expand", [x, target], None)
    y = emit("Expand", [x, target], broadcast([x.shape, tuple(entries(target, "the shape"))]))
    size = product(y.shape)
    if x.known is None or size is None or size > MAX_TRACKED_ELEMENTS:
        return y
    known = np.broadcast_to(x.known, [each or 0 for each in y.shape])
    return emit("Expand", [x, target], y.shape, known=known)


@operator("BroadcastTo", shape=integers())
def broadcast_to(x: Value, target: Value | None = None, *, shape: Sequence[int]) -> Value:
    target = vector(target or x.graph.integers(shape), "the shape")
    return _expand(x, select(apply("Equal", target, -1), scalar(target, 1), target))


@operator("ConstantOfShape", data_type=integer(), value=reals())
def constant_of_shape(target: Value, *, data_type: int, value: Sequence[float]) -> Value:
    if not value:
        raise FormatError("expected a value")
    fill = cast(target.graph.constant(np.array(value[0], FLOAT)), numbered_type(data_type))
    return _expand(carried(fill), vector(target, "the shape"))


@operator("Fill")
def fill(value: Value, target: Value) -> Value:
    return _expand(reshape(value, value.graph.integers([])), vector(target, "the shape"))


operator("FillV2")(lambda target, value: fill(value, target))
operator("OnesLike")(lambda x: _expand(scalar(x, 1), shape_of(x)))
operator("ZerosLike")(lambda x: _expand(scalar(x, 0), shape_of(x)))


@operator("Range", d_type=ignored(), start=ignored(), limit=ignored(), delta=ignored())
def arange(start: Value, limit: Value, step: Value) -> Value:
    return count_up(*unify(numbers(start), limit, step))


def _checked_block(block_size: int, lengths: Sequence[int | None], power: int) -> None:
    if block_size < 1 or any((each or 0) % block_size**power for each in lengths):
        raise FormatError(f"block_size {block_size} does not divide lengths {list(lengths)}")


@operator(
    "DepthToSpace", block_size=integer(), format=ignored(), mode=only(text(), "", "DCR", "CRD")
)
def depth_to_space(x: Value, *, block_size: int, mode: str) -> Value:
    x = transpose(floats(x), TO_NCHW)
    batch, channels, *plane = x.shape
    _checked_block(block_size, [channels], power=2)
    dims = [batch, channels and channels // block_size**2, *(n and n * block_size for n in plane)]
    y = emit("DepthToSpace", [x], dims, blocksize=block_size, mode=mode or "DCR")
    return transpose(y, TO_NHWC)


@operator("SpaceToDepth", block_size=integer(), format=ignored())
def space_to_depth(x: Value, *, block_size: int) -> Value:
    x = transpose(floats(x), TO_NCHW)
    batch, channels, *plane = x.shape
    _checked_block(block_size, plane, power=1)
    dims = [batch, channels and channels * block_size**2, *(n and n // block_size for n in plane)]
    return transpose(emit("SpaceToDepth", [x], dims, blocksize=block_size), TO_NHWC)
