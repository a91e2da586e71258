"""From the model's output to an answer."""

from dataclasses import dataclass

import numpy as np

from .preprocess import Box


@dataclass
class Reading:
    digit: int
    probability: float
    runner_up: int
    box: Box


def interpret(probabilities: np.ndarray, box: Box) -> Reading:
    runner_up, digit = probabilities[0].argsort()[-2:].tolist()
    return Reading(digit, float(probabilities[0, digit]), runner_up, box)
