"""A run's intermediate tensors, and those of two models side by side."""

import math
from typing import Any

from mstensor import Tensor
from mstensor.layers import (
    HEADINGS,
    Activation,
    activations,
    compare_layers,
    counterparts,
    with_every_output,
)

from .library import model_at, tensors_at
from .scripting import spec_of
from .transfer import WritePiece, send, send_tensors, with_unique_names


async def expose_model(source: int, write_piece: WritePiece) -> None:
    await send(with_every_output(model_at(source).data), write_piece)


async def pack_layers(
    source: int, outputs: list[Tensor], write_piece: WritePiece
) -> dict[str, Any]:
    """Sends the exposed model's outputs, and returns the number of each one's operator."""
    layers = _activations(source, outputs)
    tensors = with_unique_names([layer.tensor for layer in layers])
    await send_tensors(tensors, write_piece)
    return {"specs": list(map(spec_of, tensors)), "operators": [layer.number for layer in layers]}


def shared_inputs(first: int, second: int) -> list[int]:
    return counterparts(model_at(first).file, model_at(second).file)


def compare_runs(*runs: tuple[int, int]) -> dict[str, Any]:
    """A run is the source of a model, and that of its layers."""
    found = compare_layers(*(_activations(model, tensors_at(layers)) for model, layers in runs))
    matches = [
        {
            "first": match.first,
            "second": match.second,
            "cells": match.cells,
            "cosine": match.cosine if math.isfinite(match.cosine) else None,
            "error": min(match.error, 1.0),
        }
        for match in found.matches
    ]
    return {
        "headings": HEADINGS,
        "matches": matches,
        "suspect": found.suspect,
        "leastAlike": found.least_alike,
        "summary": found.summary,
    }


def _activations(source: int, outputs: list[Tensor]) -> list[Activation]:
    return activations(model_at(source).data, [output.numpy() for output in outputs])
