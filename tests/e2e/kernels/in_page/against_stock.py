"""Holds the kernels against the loops that they replace."""

import hashlib
from contextlib import contextmanager

import exact_calls
import numpy as np

from mstensor import kernels


@contextmanager
def stock_numpy():
    kernels.uninstall()
    try:
        yield
    finally:
        kernels.install()


def fingerprint(result):
    if isinstance(result, tuple | list):
        return [fingerprint(part) for part in result]
    array = np.array(result)
    if array.dtype.kind in "fc":
        # Wasm leaves open which NaN an operation gives.
        parts = array.ravel().view(array.real.dtype)
        array = np.where(np.isnan(parts), np.nan, parts)
    steps = zip(getattr(result, "strides", ()), np.shape(result), strict=False)
    layout = [step for step, length in steps if length > 1]
    digest = hashlib.sha1(array.tobytes()).hexdigest()
    return type(result), np.shape(result), getattr(result, "dtype", None), layout, digest


def fingerprints(family, seed):
    with np.errstate(all="ignore"):
        calls = getattr(exact_calls, family)(np.random.default_rng(seed))
        return [(label, fingerprint(result)) for label, result in calls]


def changed_calls(family, seed):
    """How many calls were made, and the labels of those whose results differ."""
    ours = fingerprints(family, seed)
    with stock_numpy():
        stock = fingerprints(family, seed)
    return len(ours), [call[0] for call, other in zip(ours, stock, strict=True) if call != other]
