"""From a photo to one model input for each digit."""

from dataclasses import dataclass

import numpy as np

from mstensor import ops

SIDE = 28
# Ink is at least this much darker than the paper.
MIN_CONTRAST = 40


@dataclass
class Box:
    left: int
    top: int
    width: int
    height: int


def to_grey(rgb: np.ndarray) -> np.ndarray:
    return (rgb @ np.uint16([77, 150, 29]) >> 8).astype(np.uint8)


def separate_ink(grey: np.ndarray) -> np.ndarray:
    """True where a pixel is nearer to the darkest one than to the average."""
    paper = int(grey.sum()) // grey.size
    darkest = int(grey.min())
    return grey < min((paper + darkest) // 2, paper - MIN_CONTRAST)


def find_boxes(ink: np.ndarray) -> list[Box]:
    """A box around each run of columns with ink, except for specks."""
    edges = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False))
    boxes = []
    for left, right in edges.reshape(-1, 2).tolist():
        top, bottom = np.flatnonzero(ink[:, left:right].any(axis=1))[[0, -1]].tolist()
        boxes.append(Box(left, top, right - left, bottom + 1 - top))
    tallest = max((box.height for box in boxes), default=0)
    return [box for box in boxes if 3 * box.height > tallest]


def model_input(ink: np.ndarray, box: Box) -> np.ndarray:
    """White on black, centred in a square with a margin: float32 `[1, 28, 28, 1]`."""
    side = max(box.width, box.height) * 7 // 5
    top, left = (side - box.height) // 2, (side - box.width) // 2
    window = ink[box.top : box.top + box.height, box.left : box.left + box.width]
    square = np.zeros((side, side), np.uint8)
    square[top : top + box.height, left : left + box.width][window] = 255
    return ops.to_tensor(ops.resize(square, (SIDE, SIDE)), "NHWC").numpy()
