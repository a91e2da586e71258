"""A model's outputs, as the Model tool shows them."""

import re
from typing import Any

import numpy as np

from mstensor import ModelFile

from .library import Ref, model_at, tensor_as
from .text import measure

_TOP_CLASSES, _FIRST_VALUES = 5, 8
_SCORE_NAMES = re.compile("logit|score|prob|class", re.IGNORECASE)
# These change only the shape or the storage of what an earlier operator gave.
_PASSED_OVER = ("QuantDTypeCast", "Cast", "Reshape", "Flatten", "Squeeze", "Transpose")


def describe_vector(source: int, position: int, ref: Ref) -> dict[str, Any] | None:
    """An output that is one vector, both in order and ranked. Of any other, nothing.

    Angles and landmarks are vectors too, so `areScores` needs a sign that these are classes.
    """
    tensor = tensor_as(ref, True)
    # Wider integers are indices or counts.
    if tensor.numpy().dtype.kind != "f" and tensor.numpy().dtype not in (np.int8, np.uint8):
        return None
    values = np.atleast_1d(tensor.numpy().squeeze()).astype(np.float64)
    if values.ndim != 1 or not values.size or not np.isfinite(values).all():
        return None
    operator = _last_operator(model_at(source).file, position)
    low, high = values.min(), values.max()
    # Quantised probabilities add up only roughly.
    are_probabilities = (
        low >= 0 and high <= 1 and (operator == "Softmax" or abs(values.sum() - 1) < 1e-3)
    )
    are_scores = are_probabilities or "Softmax" in operator or _SCORE_NAMES.search(tensor.name)
    shares = values if are_probabilities else (values - low) / (high - low or 1)
    return {
        "areScores": values.size > 1 and bool(are_scores),
        "first": list(map(measure, values[:_FIRST_VALUES])),
        "classes": [
            {
                "index": int(index),
                "score": f"{values[index]:.1%}" if are_probabilities else measure(values[index]),
                "share": float(shares[index]),
            }
            for index in np.argsort(-values, kind="stable")[:_TOP_CLASSES]
        ],
    }


def _last_operator(model: ModelFile, position: int) -> str:
    producers = {index: node for node in model.nodes for index in node.outputs}
    node = producers.get(model.outputs[position].index)
    while node and node.type in _PASSED_OVER:
        node = producers.get(node.inputs[0])
    return node.type if node else ""
