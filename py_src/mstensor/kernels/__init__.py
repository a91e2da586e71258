"""SIMD kernels under NumPy in Pyodide, which also report the faults that a desktop would.

The C is in kernels/. A desktop has none of it, and takes the NumPy twin of each routine.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

# The kernels write into NumPy's own structs, so they are for the build that they were tested on.
_NUMPY = "2.6.0rc1"

_is_installed = False


def install() -> None:
    """Put the kernels in place of NumPy's own loops."""
    if np.__version__ != _NUMPY:
        raise RuntimeError(
            f"the kernels need NumPy {_NUMPY}, and this Pyodide has {np.__version__}; leave "
            "`kernels` out, or call load() before the page loads a NumPy of its own"
        )
    _switch(True)


def uninstall() -> None:
    """Give NumPy its own loops back."""
    _switch(False)


def routine(name: str) -> Callable[..., None] | None:
    """A C function that takes arrays, ints and floats; None where the twin has to do."""
    if not _is_installed:
        return None
    from .native import KERNELS, simd

    return partial(simd.run, KERNELS[name])


def _switch(on: bool) -> None:
    global _is_installed
    if on != _is_installed:
        from . import placement

        placement.switch_over()
        _is_installed = on
