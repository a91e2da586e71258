"""Reads a row of digits in a photo. The same files run on a desktop and in the page's worker."""

from collections.abc import Awaitable, Callable

import numpy as np

from .postprocess import Reading, interpret
from .preprocess import find_boxes, model_input, separate_ink

__all__ = ["read_digits"]


async def read_digits(
    photo: np.ndarray, run_model: Callable[[np.ndarray], Awaitable[np.ndarray]]
) -> list[Reading]:
    """The digits in a grey uint8 photo, from left to right."""
    ink = separate_ink(photo.reshape(photo.shape[-2:]))
    return [interpret(await run_model(model_input(ink, box)), box) for box in find_boxes(ink)]
