"""Runs in the page and on the desktop."""

import sys

import numpy as np


def first_use():
    name = "numpy.linalg._umath_linalg"
    np.linalg.norm(np.ones(3))
    was_loaded = name in sys.modules
    solution = np.linalg.solve(np.diag([2, 4]), [1, 1]).tolist()
    return [was_loaded, solution, np.linalg._umath_linalg is sys.modules[name]]
