"""What an interpreter does before its memory is stored, and after it is restored."""

import importlib
import random
import sys


def before_taking() -> None:
    # Imports cost a restored interpreter nothing.
    importlib.import_module("mstensor.ops.rgba")
    if "numpy.random" in sys.modules:
        raise RuntimeError("a snapshot would freeze numpy.random's seed")


def after_restoring() -> None:
    random.seed()
    importlib.invalidate_caches()
