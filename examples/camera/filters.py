"""Filters for one RGBA frame, which is uint8 of shape [height, width, 4]."""

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]


def invert(frame: Image) -> Image:
    return 255 - frame[..., :3]


def edges(frame: Image) -> Image:
    green = frame[..., 1].astype(np.int16)
    across = np.abs(np.diff(green, axis=1, prepend=green[:, :1]))
    down = np.abs(np.diff(green, axis=0, prepend=green[:1]))
    return np.minimum(4 * (across + down), 255).astype(np.uint8)
