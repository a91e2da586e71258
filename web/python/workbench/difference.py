"""One tensor less another, as the workbench's Compare computes it."""

import numpy as np

from mstensor import Tensor
from mstensor.layers import gap_between


def difference(a: Tensor, b: Tensor, name: str) -> Tensor:
    x, y = a.numpy().reshape(-1), b.numpy().reshape(-1)
    values = np.empty(x.size, np.result_type(x, y, np.float32))
    # In blocks, so that a large tensor is never held as float64.
    for start in range(0, x.size, 2**16):
        part = slice(start, start + 2**16)
        with np.errstate(over="ignore"):
            values[part] = gap_between(x[part], y[part])
    return Tensor(values.reshape(a.shape), name=name, format=a.format)
