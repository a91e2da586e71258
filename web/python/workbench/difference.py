"""One tensor less another, as the workbench's Compare computes it."""

import numpy as np
from numpy.typing import NDArray

from mstensor import Tensor


def gap_between(x: NDArray[np.generic], y: NDArray[np.generic]) -> NDArray[np.float64]:
    with np.errstate(all="ignore"):
        found: NDArray[np.float64] = np.subtract(x, y, dtype=np.float64)
    if x.dtype.kind in "iu" and y.dtype.kind in "iu" and 8 in (x.itemsize, y.itemsize):
        # float64 rounds such integers, so a small gap is taken from their wrapping difference.
        wrapped = (x.astype(np.uint64) - y.astype(np.uint64)).view(np.int64)
        found = np.where(np.abs(found) < 2.0**62, wrapped, found)
    # The same NaN or infinity on both sides is no difference.
    found[(x == y) | (np.isnan(x) & np.isnan(y))] = 0
    return found


def difference(a: Tensor, b: Tensor) -> Tensor:
    x, y = a.numpy().reshape(-1), b.numpy().reshape(-1)
    values = np.empty(x.size, np.result_type(x, y, np.float32))
    # In blocks, so that a large tensor is never held as float64.
    for start in range(0, x.size, 2**16):
        part = slice(start, start + 2**16)
        with np.errstate(over="ignore"):
            values[part] = gap_between(x[part], y[part])
    return Tensor(values.reshape(a.shape), name="difference", format=a.format)
