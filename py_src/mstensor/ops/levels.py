"""Arithmetic on the levels of pixels: to floats, and to grey."""

import numpy as np

from ..dtypes import Array
from . import simd

_BYTE_SCALE = np.float32(1 / 255)
# ITU-R BT.601 luma in 16-bit fixed point, as Pillow has it.
_LUMA_WEIGHTS = (19595, 38470, 7471)


def copy_planes(source: Array, target: Array) -> None:
    # A channel at a time: in one call on NHWC, NumPy's inner loop would be three elements long.
    for channel in range(source.shape[-3]):
        target[..., channel, :, :] = source[..., channel, :, :]


def scale_planes(source: Array, target: Array, statistics: tuple[Array, Array] | None) -> None:
    """`[C, H, W]` of 8 or 16 bits to float32 from 0 to 1, then normalised by means and factors."""
    if simd.normalise_bytes(source, target, statistics):
        return
    copy_planes(source, target)
    if source.dtype == np.uint8:
        target *= _BYTE_SCALE
    else:
        target /= 65535
    if statistics:
        normalize_planes(target[None], *statistics)


def normalize_planes(planes: Array, means: Array, factors: Array) -> None:
    """In place, on `[N, C, H, W]`."""
    for plane, mean, factor in zip(planes.swapaxes(0, 1), means, factors, strict=True):
        plane -= mean
        plane *= factor


def luma(pixels: Array) -> Array:
    """RGBA `[H, W, 4]` as grey `[H, W]`."""
    grey = np.empty(pixels.shape[:2], pixels.dtype)
    if not simd.rgba_to_luma(pixels, grey):
        total = np.full(grey.shape, 1 << 15, np.uint32)
        for channel, weight in enumerate(_LUMA_WEIGHTS):
            total += np.multiply(pixels[..., channel], weight, dtype=np.uint32)
        grey[...] = total >> 16
    return grey
