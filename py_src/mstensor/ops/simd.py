"""Calls to kernels/images/, on `[C, H, W]` planes. False leaves the work to the twin."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from .. import kernels
from ..dtypes import Array
from .taps import Filter, Taps, byte_taps, float_taps, nearest_indices

# A video needs the same tables for every frame, and they cost more than a small resize.
_remembered = lru_cache(maxsize=16)
_OUTPUTS_A_BLOCK = 16
_LOW_BITS = 11
# The means and factors of up to four channels.
_UNCHANGED = np.zeros(4, np.float32), np.ones(4, np.float32)


def resize_bytes(source: Array, target: Array, filter: Filter) -> bool:
    """Across, and then down."""
    if not (routine := kernels.routine("resize_bytes")):
        return False
    arithmetic = 0 if filter.antialias else 1 if filter.method == "bilinear" else 2
    _, height, width = target.shape
    down, down_taps = _bytes_down(source.shape[1], height, filter)
    for part, result in _pieces(source, target, source.strides[2] <= 4):
        channels, (_, stride, step) = len(part), part.strides
        across, across_taps = _bytes_across(source.shape[2], width, filter, step)
        scratch = _ring(down_taps, 2 * channels, width)
        tables = (across, across_taps, down, down_taps, scratch)
        sizes = (channels, height, width)
        routine(part, stride, step, result, result.strides[1], *sizes, *tables, arithmetic)
    return True


def resize_floats(source: Array, target: Array, filter: Filter) -> bool:
    if source.dtype != np.float32 or not (routine := kernels.routine("resize_floats")):
        return False
    _, height, width = target.shape
    down, down_taps = _floats_down(source.shape[1], height, filter)
    for part, result in _pieces(source, target):
        channels, (_, stride, step) = len(part), part.strides
        across, across_taps, is_picked = _floats_across(source.shape[2], width, filter, step)
        tables = (across, across_taps, down, down_taps, _ring(down_taps, 4 * channels, width))
        sizes = (channels, height, width)
        routine(part, stride, result, result.strides[1], *sizes, *tables, is_picked)
    return True


def resize_nearest(source: Array, target: Array, antialias: bool) -> bool:
    if not (routine := kernels.routine("resize_nearest")):
        return False
    _, height, width = target.shape
    for part, result in _pieces(source, target):
        rows = _nearest_offsets(source.shape[1], height, antialias, part.strides[1])
        columns = _nearest_offsets(source.shape[2], width, antialias, part.strides[2])
        size = len(part) * part.itemsize
        routine(part, result, result.strides[1], size, height, width, rows, columns)
    return True


def normalise_bytes(source: Array, target: Array, statistics: tuple[Array, Array] | None) -> bool:
    """`target` is float32, and a window on an NCHW or NHWC image."""
    routine = kernels.routine("normalise_bytes")
    if not routine or source.dtype != np.uint8 or not 0 < source.strides[2] <= 4:
        return False
    if target.strides[2] != 4 and (abs(source.strides[0]) != 1 or len(source) < 3):
        return False
    means, factors = statistics or _UNCHANGED
    routine(source, *source.strides, target, *target.strides, *target.shape, means, factors)
    return True


def rgba_to_luma(pixels: Array, target: Array) -> bool:
    """`pixels` is `[H, W, 4]`."""
    if pixels.dtype != np.uint8 or not (routine := kernels.routine("rgba_to_luma")):
        return False
    routine(np.ascontiguousarray(pixels), target, target.size)
    return True


def _pieces(source: Array, target: Array, may_join: bool = True) -> Iterator[tuple[Array, Array]]:
    """All channels at once where they lie side by side in both, and else one after another."""
    channels, size = len(source), source.itemsize
    if (
        may_join
        and source.strides[0] == target.strides[0] == size
        and source.strides[2] >= target.strides[2] == channels * size > size
    ):
        yield source, target
        return
    for channel in range(channels):
        part, result = source[channel : channel + 1], target[channel : channel + 1]
        if part.strides[2] != size:
            part = part.copy()
        if result.strides[2] == size:
            yield part, result
        else:
            packed = np.empty(result.shape, result.dtype)
            yield part, packed
            result[...] = packed


def _ring(rows: int, pixel_bytes: int, width: int) -> Array:
    """Room for the rows under the taps, and for a pointer to each."""
    return np.empty(rows * (pixel_bytes * (width + _OUTPUTS_A_BLOCK) + 32), np.uint8)


@_remembered
def _nearest_offsets(old: int, new: int, antialias: bool, stride: int) -> Array:
    return nearest_indices(old, new, antialias) * np.int32(stride)


@_remembered
def _floats_across(old: int, new: int, filter: Filter, step: int) -> tuple[Array, int, bool]:
    """With swizzles in place of offsets, if one vector holds both taps of each four outputs."""
    indices, weights = float_taps(old, new, filter)
    places, taps = indices * step, indices.shape[1]
    starts = places[np.arange(new) & -4, :1]
    is_picked = step == 4 and taps == 2 and bool((places - starts).max() < 16)
    if is_picked:
        places = np.hstack([starts, (places - starts) * 0x01010101 + 0x03020100])
    return _by_tap(places, weights.astype(np.float32).view(np.int32)), taps, is_picked


@_remembered
def _floats_down(old: int, new: int, filter: Filter) -> tuple[Array, int]:
    indices, weights = float_taps(old, new, filter)
    return _by_output(indices, weights.astype(np.float32).view(np.int32)), indices.shape[1]


@_remembered
def _bytes_across(old: int, new: int, filter: Filter, step: int) -> tuple[Array, int]:
    """Across, a kernel reads a run of neighbours, so the weights of a repeated one are summed."""
    indices, weights = _paired(byte_taps(old, new, filter))
    taps = indices.shape[1]
    starts = np.minimum(indices[:, :1], max(old - taps, 0))
    summed = np.zeros_like(weights)
    np.add.at(summed, (np.arange(new)[:, None], indices - starts), weights)
    return _by_tap(starts * step, _words(summed, filter)), taps


@_remembered
def _bytes_down(old: int, new: int, filter: Filter) -> tuple[Array, int]:
    indices, weights = _paired(byte_taps(old, new, filter))
    return _by_output(indices, _words(weights, filter)), indices.shape[1]


def _paired(taps: Taps) -> Taps:
    """An even number of taps."""
    indices, weights = taps
    if indices.shape[1] % 2 == 0:
        return taps
    return Taps(np.hstack([indices, indices[:, -1:]]), np.hstack([weights, 0 * weights[:, -1:]]))


def _words(weights: Array, filter: Filter) -> Array:
    """Two int16 weights to a word. Each pair of Pillow's takes two: high bits, then low."""
    pairs = weights.reshape(len(weights), -1, 2)
    if filter.antialias:
        pairs = np.concatenate([pairs >> _LOW_BITS, pairs & (1 << _LOW_BITS) - 1], axis=2)
    return pairs.astype(np.int16, order="C").view(np.int32).reshape(len(weights), -1)


def _by_output(places: Array, weights: Array) -> Array:
    return np.ascontiguousarray(np.hstack([places, weights]), np.int32)


def _by_tap(places: Array, weights: Array) -> Array:
    """Transposed, and filled to whole blocks with outputs of no weight."""
    table = _by_output(places, weights)
    filled = np.zeros((table.shape[1], len(table) + -len(table) % _OUTPUTS_A_BLOCK), np.int32)
    filled[:, : len(table)] = table.T
    return filled
