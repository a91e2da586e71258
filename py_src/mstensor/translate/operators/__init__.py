"""One module a family. Importing a module enters its operators in the registry."""

from . import (
    activations,
    convolutions,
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
    "convolutions",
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
