"""An image file's samples, as a decoder gives them, to RGBA pixels that stand upright."""

from collections.abc import Sequence

import numpy as np

from ..dtypes import Array

# For each EXIF orientation: whether rows and columns swap, and then the steps down and across.
_TURNS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


def as_rgba(samples: Array, transparent: Sequence[int] | None) -> Array:
    """From grey or RGB, with alpha or with at most one colour that is `transparent`."""
    height, width, channels = samples.shape
    if channels == 4:
        return samples
    pixels = np.empty((height, width, 4), samples.dtype)
    for colour in range(3):
        pixels[..., colour] = samples[..., colour if channels == 3 else 0]
    pixels[..., 3] = samples[..., 1] if channels == 2 else np.iinfo(samples.dtype).max
    if transparent is not None and len(transparent) == channels:
        pixels[(samples == transparent).all(axis=2), 3] = 0
    return pixels


def upright(pixels: Array, orientation: int | None) -> Array:
    """As in Pillow, an orientation that EXIF does not define changes nothing."""
    if orientation is None or orientation not in _TURNS:
        return pixels
    swaps, down, across = _TURNS[orientation]
    # Each pixel moves as one number.
    whole = pixels.view(f"u{4 * pixels.itemsize}")
    turned = (whole.swapaxes(0, 1) if swaps else whole)[::down, ::across]
    return turned.copy().view(pixels.dtype)
