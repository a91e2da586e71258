"""Looks into a model's run, and finds the layer at which two models part ways.

`mstensor compare` and the workbench are built on these names.
"""

from ..distance import Distance, gap_between
from ..formats.input_layout import layout_of
from .activations import Activation, activations, described, with_every_output
from .inputs import Step, counterparts, fit_input
from .similarity import HEADINGS, compare_layers

__all__ = [
    "HEADINGS",
    "Activation",
    "Distance",
    "Step",
    "activations",
    "compare_layers",
    "counterparts",
    "described",
    "fit_input",
    "gap_between",
    "layout_of",
    "with_every_output",
]
