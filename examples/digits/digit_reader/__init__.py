"""Reads a row of digits in a photo. The same files run on a desktop and in the page's worker."""

from pathlib import Path

import numpy as np
import onnxruntime

from .postprocess import Reading, interpret
from .preprocess import find_boxes, model_input, separate_ink, to_grey

__all__ = ["read_digits"]

session = onnxruntime.InferenceSession(Path(__file__).with_name("digits.onnx"))


def read_digits(photo: np.ndarray) -> list[Reading]:
    """The digits in an RGB uint8 photo, `[H, W, 3]` or `[1, H, W, 3]`, from left to right."""
    ink = separate_ink(to_grey(photo.reshape(photo.shape[-3:])))
    readings = []
    for box in find_boxes(ink):
        (probabilities,) = session.run(["probabilities"], {"image": model_input(ink, box)})
        readings.append(interpret(probabilities, box))
    return readings
