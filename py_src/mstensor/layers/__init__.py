"""Looks into a model's run, and finds the layer at which two models part ways.

The workbench and `mstensor compare` share it. Of its names, only `with_every_output` is public.
"""

from .activations import with_every_output

__all__ = ["with_every_output"]
