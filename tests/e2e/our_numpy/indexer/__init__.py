"""A package that uses NumPy's indices as scikit-learn and pandas do."""

import numpy as np

# Before any of its compiled code is loaded.
INDEX = np.intp

from ._core import Tree, as_intp, count_then_take, increment, order_inside, weighted  # noqa: E402

__all__ = ["Tree", "as_intp", "count_then_take", "increment", "order_inside", "weighted"]


def from_python(x):
    inverse = np.unique(x, return_inverse=True)[1]
    given = [np.argsort(x), np.ones(2, dtype=int), np.ones(2, INDEX), np.arange(3), inverse]
    given += [np.array([4, 5]), np.flatnonzero(x > 1), np.cumsum(x > 1), np.ones(2, "intp")]
    return [weighted(each, each) for each in given], [each.dtype == INDEX for each in given]


def call_back(function):
    return function()
