"""What an interpreter does before its memory is stored, and after it is restored."""

import gc
import importlib
import random
import sys
from collections.abc import Iterable


def before_taking(modules: Iterable[str]) -> None:
    """Import `modules`, so that a restored interpreter needs none of their files."""
    for name in modules:
        importlib.import_module(name)
    if "numpy.random" in sys.modules:
        raise RuntimeError("a snapshot would freeze numpy.random's seed")
    gc.freeze()


def after_restoring() -> None:
    random.seed()
    importlib.invalidate_caches()
