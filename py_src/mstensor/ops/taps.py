"""Which old samples make each new one along an axis, and by what weights."""

from typing import NamedTuple

import numpy as np

from ..dtypes import Array

METHODS = ("nearest", "bilinear", "bicubic")
# The fraction bits of the weights for bytes.
PILLOW_BITS = 22
LINEAR_BITS = 11
CUBIC_BITS = 14


class Filter(NamedTuple):
    """One of METHODS: Pillow's if it is antialiased, and OpenCV's if not."""

    method: str
    antialias: bool
    rough_positions: bool = False
    """OpenCV rounds its positions to float32, except where Intel's library does its work."""


class Taps(NamedTuple):
    """Both are `[new, taps]`. A row's indices count up by one, and repeat at the edges."""

    indices: Array
    weights: Array


def nearest_indices(old: int, new: int, antialias: bool) -> Array:
    if antialias:
        # Pillow sums its positions step by step: a product would round differently.
        steps = np.full(new, old / new)
        steps[0] *= 0.5
        positions = steps.cumsum()
    else:
        positions = np.arange(new, dtype=np.float64) * (1 / (new / old))
    return np.minimum(positions.astype(np.int32), old - 1)


def float_taps(old: int, new: int, filter: Filter) -> Taps:
    if old == new:
        return Taps(np.arange(new)[:, None], np.ones((new, 1)))
    return (_pillow_taps if filter.antialias else _opencv_taps)(old, new, filter)


def byte_taps(old: int, new: int, filter: Filter) -> Taps:
    """With weights in fixed point."""
    if filter.antialias:
        indices, weights = float_taps(old, new, filter)
        fixed = weights * (1 << PILLOW_BITS) + np.copysign(0.5, weights)
    elif filter.method == "bilinear":
        indices, weights = _opencv_taps(old, new, filter._replace(rough_positions=True))
        fixed = np.rint(weights.astype(np.float32) * (1 << LINEAR_BITS))
    else:
        indices, weights = _opencv_taps(old, new, filter)
        fixed = np.rint(weights * (1 << CUBIC_BITS))
    return Taps(indices, fixed.astype(np.int32))


def _pillow_taps(old: int, new: int, filter: Filter) -> Taps:
    """The kernel widens when shrinking, and what lies outside the image has no weight."""
    scale = old / new
    stretch = max(scale, 1.0)
    reach = (1 if filter.method == "bilinear" else 2) * stretch
    centres = (np.arange(new, dtype=np.float64) + 0.5) * scale
    starts = np.maximum((centres - reach + 0.5).astype(np.int64), 0)
    stops = np.minimum((centres + reach + 0.5).astype(np.int64), old)
    positions = starts[:, None] + np.arange((stops - starts).max(), dtype=np.int64)
    distances = np.abs((positions - centres[:, None] + 0.5) * (1 / stretch))
    weights = _triangle(distances) if filter.method == "bilinear" else _cubic(distances, -0.5)
    weights[positions >= stops[:, None]] = 0
    weights /= weights.cumsum(axis=1)[:, -1:]  # cumsum adds in order; sum adds pairwise
    return Taps(np.minimum(positions, stops[:, None] - 1).astype(np.intp), weights)


def _opencv_taps(old: int, new: int, filter: Filter) -> Taps:
    """The kernel keeps its width, and the edge's samples go on outside the image."""
    centres = (np.arange(new, dtype=np.float64) + 0.5) * (1 / (new / old)) - 0.5
    if filter.rough_positions:
        centres = centres.astype(np.float32).astype(np.float64)
    steps = (0, 1) if filter.method == "bilinear" else (-1, 0, 1, 2)
    positions = np.floor(centres)[:, None] + steps
    distances = np.abs(positions - centres[:, None])
    weights = _triangle(distances) if filter.method == "bilinear" else _cubic(distances, -0.75)
    return Taps(positions.clip(0, old - 1).astype(np.intp), weights)


def _triangle(x: Array) -> Array:
    return np.where(x < 1, 1 - x, 0)


def _cubic(x: Array, a: float) -> Array:
    """Keys' kernel. The order of the operations decides the last bit."""
    near = ((a + 2) * x - (a + 3)) * x * x + 1
    far = (((x - 5) * x + 8) * x - 4) * a
    weights: Array = np.where(x < 1, near, np.where(x < 2, far, 0))
    return weights
