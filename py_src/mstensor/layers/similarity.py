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
    # Places in `matches`: where the error jumps, if it does, and where it is largest, if not 0.
    suspect: int | None
    least_alike: int | None
    summary: str


def compare_layers(first: Sequence[Activation], second: Sequence[Activation]) -> LayerComparison:
    pairs = match_layers(first, second)
    if not pairs:
        raise ValueError("expected two versions of one model, but these have no layer in common")
    matches = [_measured(a, b, first[a], second[b]) for a, b in pairs]
    errors = [match.error for match in matches]
    suspect = _first_jump(errors)
    least_alike = int(np.argmax(errors)) if any(errors) else None
    ours, theirs = map(count_layers, (first, second), map(set, zip(*pairs, strict=True)))
    counts = f"{len(pairs)} layers match, of {ours} in the first model and {theirs} in the second."
    summary = f"{counts} {_finding(matches, suspect, least_alike)}"
    return LayerComparison(matches, suspect, least_alike, summary)


def _first_jump(errors: Sequence[float]) -> int | None:
    # An error that only comes back, after a branch or a pooling, is no new fault.
    worst_before = np.maximum.accumulate([0.0, *errors[:-1]])
    rises = np.minimum(errors, _WORST_ERROR) / (worst_before + _ROUNDING_ERROR)
    jumps = rises >= max(_JUMP, rises.max() * _SHARE_OF_LARGEST)
    return int(jumps.argmax()) if jumps.any() else None


def _finding(matches: Sequence[Match], suspect: int | None, least_alike: int | None) -> str:
    """Each figure in it is one of the table's."""
    if least_alike is None:
        return "They are equal in all of these."
    names, errors = [each.cells[1] for each in matches], [_share(each.error) for each in matches]
    if suspect is None:
        start = "The error has no jump."
    elif suspect:
        start = (
            f"The error jumps at {names[suspect]}, from {errors[suspect - 1]} to {errors[suspect]}."
        )
    else:
        start = f"The error is already {errors[0]} at {names[0]}, the first layer."
    if least_alike == suspect:
        return f"{start} That layer is the least alike."
    return f"{start} The least alike layer is {names[least_alike]}, at {errors[least_alike]}."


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
