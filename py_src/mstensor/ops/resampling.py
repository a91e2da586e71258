"""Resizing of planes, `[C, H, W]` with any strides, as Pillow 13 and OpenCV do it."""

import numpy as np

from ..dtypes import Array
from . import simd
from .taps import CUBIC_BITS, PILLOW_BITS, Filter, Taps, byte_taps, float_taps, nearest_indices

# Bounds the int32 copy of the source, which would otherwise be four times a photo's size.
_STRIP_ELEMENTS = 1 << 22
# NumPy has no SIMD in wasm, so two int32 sums share each int64. The offset keeps a sum that
# bicubic's negative lobes pull below zero from borrowing from its neighbour.
_OFFSET = 128
_LANE_START = (_OFFSET << PILLOW_BITS) + (1 << (PILLOW_BITS - 1))
_PAIR_START = np.int64(_LANE_START << 32 | _LANE_START)


def resample_planes(source: Array, target: Array, filter: Filter) -> None:
    """Fill `target`, which has `source`'s dtype. Antialiased, four planes of integers are RGBA."""
    if source.shape == target.shape:
        target[...] = source
    elif filter.method == "nearest":
        _nearest(source, target, filter.antialias)
    elif source.dtype.kind == "f":
        _floats(source, target, filter)
    elif filter.antialias and len(source) == 4 and source[3].min() < np.iinfo(source.dtype).max:
        _weighted_by_alpha(source, target, filter)
    elif source.dtype == np.uint16:
        target[...] = _rounded_words(_as_floats(source, target.shape, filter))
    elif filter.antialias:
        _pillow_bytes(source, target, filter)
    else:
        _opencv_bytes(source, target, filter)


def planes_like(planes: Array, height: int, width: int) -> Array:
    """New planes of another size, with their channels side by side if these have them so."""
    if abs(planes.strides[0]) < abs(planes.strides[2]):
        return np.empty((height, width, len(planes)), planes.dtype).transpose(2, 0, 1)
    return np.empty((len(planes), height, width), planes.dtype)


def _nearest(source: Array, target: Array, antialias: bool) -> None:
    if not simd.resize_nearest(source, target, antialias):
        rows, columns = (
            nearest_indices(source.shape[axis], target.shape[axis], antialias) for axis in (1, 2)
        )
        target[...] = source[:, rows[:, None], columns]


def _floats(source: Array, target: Array, filter: Filter) -> None:
    if not filter.antialias and len(source) not in (1, 3, 4):
        filter = filter._replace(rough_positions=True)
    if simd.resize_floats(source, target, filter):
        return
    dtype = np.promote_types(source.dtype, np.float32)
    with np.errstate(all="ignore"):
        for plane, result in zip(source, target, strict=True):
            for axis in (1, 0):
                indices, weights = float_taps(plane.shape[axis], result.shape[axis], filter)
                plane = _weighted_sum(plane, axis, Taps(indices, weights.astype(dtype)))
            result[...] = plane


def _weighted_sum(plane: Array, axis: int, taps: Taps, dropped_bits: int = 0) -> Array:
    """Resample one axis of `[H, W]`, adding the taps in order, in their weights' dtype."""
    total = None
    for indices, weights in zip(taps.indices.T, taps.weights.T, strict=True):
        term = plane.take(indices, axis) * (weights if axis else weights[:, None])
        if dropped_bits:
            term >>= dropped_bits
        total = term if total is None else np.add(total, term, out=total)
    return np.asarray(total)


def _opencv_bytes(source: Array, target: Array, filter: Filter) -> None:
    if simd.resize_bytes(source, target, filter):
        return
    down, across = (byte_taps(source.shape[axis], target.shape[axis], filter) for axis in (1, 2))
    for plane, result in zip(source, target, strict=True):
        rows = _weighted_sum(plane, 1, across)
        if filter.method == "bilinear":  # OpenCV's own steps, each of which drops bits
            result[...] = _shifted(_weighted_sum(rows >> 4, 0, down, dropped_bits=16), 2)
        else:  # as many bits between the passes as an int16 holds
            levels = _weighted_sum(_shifted(rows, 8), 0, down)
            result[...] = _shifted(levels, 2 * CUBIC_BITS - 8).clip(0, 255)


def _shifted(values: Array, bits: int) -> Array:
    """Rounded, with halves going up."""
    return np.asarray((values + (1 << (bits - 1))) >> bits)


def _pillow_bytes(source: Array, target: Array, filter: Filter) -> None:
    (_, old_height, old_width), (_, height, width) = source.shape, target.shape
    # Each pass rounds to bytes, so their order shows in the result. This is Pillow's choice.
    if width != old_width and old_height - height > max(0, 2 * (old_width - width)):
        shorter = planes_like(source, height, old_width)
        _pillow_bytes(source, shorter, filter)
        source = shorter
    if simd.resize_bytes(source, target, filter):
        return
    for axis in (2, 1):
        if source.shape[axis] != target.shape[axis]:
            taps = byte_taps(source.shape[axis], target.shape[axis], filter)
            source = _convolve(source.swapaxes(0, axis), taps).swapaxes(0, axis)
    for plane, result in zip(source, target, strict=True):
        result[...] = plane


def _convolve(source: Array, taps: Taps) -> Array:
    """Resample the first of three axes, one of the others being the short channel axis."""
    if source.shape[1] > source.shape[2]:  # NumPy is quick only with a long innermost axis
        return _convolve(source.swapaxes(1, 2), taps).swapaxes(1, 2)
    (old, depth, breadth), length = source.shape, len(taps.indices)
    ends = taps.indices[:, [0, -1]].tolist()
    windows = [
        (slice(first, last + 1), weights[: last + 1 - first])
        for (first, last), weights in zip(ends, taps.weights.astype(np.int64), strict=True)
    ]
    result = np.empty((length, depth, breadth), np.uint8)
    step = 2 * max(_STRIP_ELEMENTS // (2 * depth * max(old, length)), 32)
    for start in range(0, breadth, step):
        strip = source[:, :, start : start + step]
        count = strip.shape[2]
        lanes = np.empty((old, depth, count + count % 2), np.int32)
        lanes[:, :, :count] = strip
        lanes[:, :, count:] = 0
        pairs = lanes.reshape(old, -1).view(np.int64)
        sums = np.empty((length, pairs.shape[1]), np.int64)
        for (window, weights), row in zip(windows, sums, strict=True):
            np.einsum("k,kn->n", weights, pairs[window], out=row)
        sums += _PAIR_START
        values = sums.view(np.int32).reshape(length, depth, -1)
        values >>= PILLOW_BITS
        values -= _OFFSET
        result[:, :, start : start + step] = values.clip(0, 255, out=values)[:, :, :count]
    return result


def _weighted_by_alpha(source: Array, target: Array, filter: Filter) -> None:
    """So that what is invisible does not bleed into what is not."""
    if source.dtype == np.uint16:
        weighted = source.astype(np.float32)
        weighted[:3] *= weighted[3]
        resized = _as_floats(weighted, target.shape, filter)
        resized[:3] /= np.where(resized[3] < 0.5, np.inf, resized[3])
        target[...] = _rounded_words(resized)
        return
    weighted = source.copy(order="K")
    for colour in weighted[:3]:
        product = np.multiply(colour, weighted[3], dtype=np.uint16)
        product += 127
        colour[...] = product // 255
    _pillow_bytes(weighted, target, filter)
    divisor = np.where(target[3] == 0, np.uint8(255), target[3])
    for colour in target[:3]:
        colour[...] = np.minimum(np.multiply(colour, 255, dtype=np.uint16) // divisor, 255)


def _as_floats(source: Array, shape: tuple[int, ...], filter: Filter) -> Array:
    floats = source.astype(np.float32, copy=False)
    resized = planes_like(floats, *shape[1:])
    _floats(floats, resized, filter)
    return resized


def _rounded_words(values: Array) -> Array:
    return np.rint(values).clip(0, 65535)
