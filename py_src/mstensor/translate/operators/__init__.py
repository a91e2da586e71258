"""One module a family. Importing a module enters its operators in the registry."""

from . import (
    activations,
    blocks,
    convolutions,
    detection,
    elementwise,
    indexing,
    matrices,
    normalisation,
    padding,
    pools,
    quantisation,
    recurrent,
    reductions,
    resize,
    shapes,
    slicing,
)

__all__ = [
    "activations",
    "blocks",
    "convolutions",
    "detection",
    "elementwise",
    "indexing",
    "matrices",
    "normalisation",
    "padding",
    "pools",
    "quantisation",
    "recurrent",
    "reductions",
    "resize",
    "shapes",
    "slicing",
]
