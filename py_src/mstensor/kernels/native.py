"""The C module, which only Pyodide has, and the private names of NumPy's that it needs."""

import sys
import warnings
from importlib import import_module
from typing import Any

import numpy as np

simd: Any = import_module("mstensor.kernels._simd")
multiarray: Any = import_module("numpy._core._multiarray_umath")
linalg: Any = import_module("numpy.linalg._umath_linalg")
einsumfunc: Any = import_module("numpy._core.einsumfunc")
NO_VALUE: object = import_module("numpy._globals")._NoValue

_REMEDY = (
    "NumPy's default integer has 32 bits here, and 64 on a desktop. Pass dtype=np.int64, or "
    "convert first with .astype(np.int64). To wrap on purpose, use np.errstate(over='ignore')"
)


def report_wrapping(operation: str) -> None:
    """Treat a 32-bit overflow as np.errstate asks, with the remedy where that is a warning."""
    if np.geterr()["over"] != "warn":
        simd.report_overflow(operation)
        return
    # Python shows a warning once for each line, so the line must be the user's.
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_NOT_THE_USERS):
        frame, level = frame.f_back, level + 1
    warnings.warn(f"overflow encountered in {operation}: {_REMEDY}", RuntimeWarning, level)


_NOT_THE_USERS = ("numpy.", "mstensor.kernels.")

# The address of each kernel, by its name in C.
KERNELS: dict[str, int] = simd.start(multiarray._ARRAY_API, multiarray._UFUNC_API, report_wrapping)
# The address of what each of our loops is told, by its ufunc and its dtype's letter.
LOOPS: dict[tuple[np.ufunc, str], int] = {}


def bits_of(dtype: np.dtype[Any]) -> str:
    """How the name ends of a kernel that serves all types of one size."""
    return f"bits{8 * dtype.itemsize}"
