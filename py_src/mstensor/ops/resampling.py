"""Resizing of uint8 planes, `[C, H, W]` with any strides, to the bytes that Pillow 13 gives."""

import math
from collections.abc import Callable

import numpy as np

from ..dtypes import Array

_WEIGHT_BITS = 22
# Bounds the int32 copy of the source, which would otherwise be four times a photo's size.
_STRIP_ELEMENTS = 1 << 22
# NumPy has no SIMD in wasm, so two int32 sums share each int64. The offset keeps a sum that
# bicubic's negative lobes pull below zero from borrowing from its neighbour.
_OFFSET = 128
_LANE_START = (_OFFSET << _WEIGHT_BITS) + (1 << (_WEIGHT_BITS - 1))
_PAIR_START = np.int64(_LANE_START << 32 | _LANE_START)


def _triangle(x: Array) -> Array:
    return np.where(x < 1, 1 - x, 0)


def _cubic(x: Array) -> Array:
    """Keys' kernel with a = -0.5. The order of the operations decides the last bit."""
    near = (1.5 * x - 2.5) * x * x + 1
    far = (((x - 5) * x + 8) * x - 4) * -0.5
    return np.where(x < 1, near, np.where(x < 2, far, 0))


# Each kernel, as a function of distance, and its radius.
_KERNELS: dict[str, tuple[Callable[[Array], Array], int]] = {
    "bilinear": (_triangle, 1),
    "bicubic": (_cubic, 2),
}
METHODS = ("nearest", *_KERNELS)


def resample_planes(planes: Array, width: int, height: int, method: str) -> Array:
    """The planes at another size; `planes` itself if the size is the same. Four planes are RGBA."""
    channels, old_height, old_width = planes.shape
    if (old_width, old_height) == (width, height):
        return planes
    if method == "nearest":
        return planes[:, _nearest(old_height, height)[:, None], _nearest(old_width, width)]
    if channels == 4:
        planes = _premultiplied(planes)
    passes = [(2, width), (1, height)]
    # Each pass rounds to bytes, so their order shows in the result. This is Pillow's choice.
    if old_height - height > max(0, 2 * (old_width - width)):
        passes.reverse()
    for axis, length in passes:
        if planes.shape[axis] != length:
            planes = _convolve(planes.swapaxes(0, axis), length, method).swapaxes(0, axis)
    return _unpremultiplied(planes) if channels == 4 else planes


def _nearest(old: int, new: int) -> Array:
    # Positions are summed step by step, as Pillow's are: a product would round differently.
    steps = np.full(new, old / new)
    steps[0] *= 0.5
    return np.minimum(steps.cumsum().astype(np.int32), old - 1)


def _taps(old: int, new: int, method: str) -> list[tuple[slice, Array]]:
    """For each new sample, the old ones under the kernel and their fixed-point weights."""
    kernel, radius = _KERNELS[method]
    scale = old / new
    stretch = max(scale, 1.0)
    reach = radius * stretch
    centres = (np.arange(new, dtype=np.float64) + 0.5) * scale
    starts = np.maximum((centres - reach + 0.5).astype(np.int64), 0)
    stops = np.minimum((centres + reach + 0.5).astype(np.int64), old)
    positions = starts[:, None] + np.arange(2 * math.ceil(reach) + 1, dtype=np.int64)
    weights = kernel(np.abs((positions - centres[:, None] + 0.5) * (1 / stretch)))
    weights[positions >= stops[:, None]] = 0
    weights /= weights.cumsum(axis=1)[:, -1:]  # cumsum adds in order; sum adds pairwise
    fixed = (weights * (1 << _WEIGHT_BITS) + np.copysign(0.5, weights)).astype(np.int64)
    return [
        (slice(start, stop), row[: stop - start])
        for start, stop, row in zip(starts.tolist(), stops.tolist(), fixed, strict=True)
    ]


def _convolve(source: Array, length: int, method: str) -> Array:
    """Resample the first of three axes, one of the others being the short channel axis."""
    if source.shape[1] > source.shape[2]:  # NumPy is quick only with a long innermost axis
        return _convolve(source.swapaxes(1, 2), length, method).swapaxes(1, 2)
    old, depth, breadth = source.shape
    taps = _taps(old, length, method)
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
        for (window, weights), row in zip(taps, sums, strict=True):
            np.einsum("k,kn->n", weights, pairs[window], out=row)
        sums += _PAIR_START
        values = sums.view(np.int32).reshape(length, depth, -1)
        values >>= _WEIGHT_BITS
        values -= _OFFSET
        result[:, :, start : start + step] = values.clip(0, 255, out=values)[:, :, :count]
    return result


def _premultiplied(planes: Array) -> Array:
    """Colour weighted by alpha, so that what is invisible does not bleed into what is not."""
    if planes[3].min() == 255:
        return planes
    result = planes.copy()
    for colour in result[:3]:
        product = np.multiply(colour, result[3], dtype=np.uint16)
        product += 127
        colour[...] = product // 255
    return result


def _unpremultiplied(planes: Array) -> Array:
    alpha = planes[3]
    if alpha.min() < 255:
        divisor = np.where(alpha == 0, np.uint8(255), alpha)
        for colour in planes[:3]:
            colour[...] = np.minimum(np.multiply(colour, 255, dtype=np.uint16) // divisor, 255)
    return planes
