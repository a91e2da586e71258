"""The C module, which only Pyodide has, and the private names of NumPy's that it needs."""

from importlib import import_module
from typing import Any

import numpy as np

simd: Any = import_module("mstensor.kernels._simd")
multiarray: Any = import_module("numpy._core._multiarray_umath")
einsumfunc: Any = import_module("numpy._core.einsumfunc")
NO_VALUE: object = import_module("numpy._globals")._NoValue

# The address of each kernel, by its name in C.
KERNELS: dict[str, int] = simd.start()
# The address of what each of our loops is told, by its ufunc and its dtype's letter.
LOOPS: dict[tuple[np.ufunc, str], int] = {}


def bits_of(dtype: np.dtype[Any]) -> str:
    """How the name ends of a kernel that serves all types of one size."""
    return f"bits{8 * dtype.itemsize}"


def is_builtin(dtype: np.dtype[Any]) -> bool:
    """A package's own dtype may have the letter and the kind of one of NumPy's."""
    return type(dtype).__module__ == "numpy.dtypes"
