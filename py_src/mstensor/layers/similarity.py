"""How alike two models' layers are, as a table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..distance import Distance
from ..dtypes import Array
from ..ops.quantisation import dequantize, is_quantised
from .activations import Activation
from .matching import count_layers, match_layers

HEADINGS = ("#", "layer", "operator", "cosine", "error", "largest")
# About what rounding to 8 bits costs a layer. A rise is measured against no less.
_ROUNDING_ERROR = 0.02
# A fault often shows more in the next layer, so an earlier jump counts, down to this share of it.
_JUMP, _SHARE_OF_LARGEST = 2.5, 0.2
# A larger error counts as this, or an overflow would outrank the fault that led to it.
_WORST_ERROR = 10


@dataclass(frozen=True)
class Match:
    """Two layers, by their positions. A cosine is blind to a wrong scale, and `error` is not."""

    first: int
    second: int
    cosine: float
    # The norm of the difference over that of the first layer.
    error: float
    # Its row under HEADINGS.
    cells: tuple[str, ...]


@dataclass(frozen=True)
class LayerComparison:
    matches: list[Match]
    # Of the match at which the error starts, if it ever passes rounding.
    suspect: int | None
    summary: str


def compare_layers(first: Sequence[Activation], second: Sequence[Activation]) -> LayerComparison:
    pairs = match_layers(first, second)
    if not pairs:
        raise ValueError("expected two versions of one model, but these have no layer in common")
    matches = [_measured(a, b, first[a], second[b]) for a, b in pairs]
    errors = [match.error for match in matches]
    before = np.maximum.accumulate([0.0, *errors[:-1]])
    rises = np.minimum(errors, _WORST_ERROR) / (before + _ROUNDING_ERROR)
    jumps = rises >= max(_JUMP, rises.max() * _SHARE_OF_LARGEST)
    suspect = int(jumps.argmax() if jumps.any() else rises.argmax())
    ours, theirs = map(count_layers, (first, second), map(set, zip(*pairs, strict=True)))
    counts = f"{len(pairs)} layers match, of {ours} in the first model and {theirs} in the second."
    if max(errors) <= _ROUNDING_ERROR:
        return LayerComparison(matches, None, f"{counts} No error is above {_share(max(errors))}.")
    rise = (
        f"The error {'jumps' if jumps.any() else 'rises most'} at {matches[suspect].cells[1]}, "
        f"from {_share(before[suspect])} to {_share(errors[suspect])}."
    )
    return LayerComparison(matches, suspect, f"{counts} {rise}")


def _measured(a: int, b: int, first: Activation, second: Activation) -> Match:
    gaps = Distance().add(_real_values(first), _real_values(second))
    cosine, error, largest = gaps.cosine if gaps.differing else 1.0, gaps.error, gaps.largest
    if gaps.skipped_differing:
        cosine, error, largest = math.nan, math.inf, math.inf
    name = first.tensor.name or first.node.name
    figures = ("undefined" if math.isnan(cosine) else f"{cosine:.6f}", _share(error))
    cells = (str(first.number), name, first.node.type, *figures, f"{largest:.4g}")
    return Match(a, b, cosine, error, cells)


def _real_values(layer: Activation) -> Array:
    tensor = dequantize(layer.tensor) if is_quantised(layer.tensor) else layer.tensor
    return tensor.numpy()


def _share(error: float) -> str:
    return f"{error:.2%}" if math.isfinite(error) else "infinite"
