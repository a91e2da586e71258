"""Large weights, which an engine takes beside the ONNX model at a fraction of the copies."""

from typing import NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from ..dtypes import Array
from .layout import inverse

# A smaller weight takes less time to copy than to refer to.
_MIN_BYTES = 2**15


class Place(NamedTuple):
    """Where a weight is stored, in what shape, and the transposition that it needs, if any."""

    location: str
    offset: int
    shape: tuple[int, ...]
    perm: tuple[int, ...] | None


class ExternalData:
    """The files that a model refers to, each named by its index. The first is the .ms itself."""

    def __init__(self, file: Array) -> None:
        self.files = [file]

    def place(self, weight: Array) -> Place | None:
        """None for a weight that belongs inside the model."""
        if weight.nbytes < _MIN_BYTES:
            return None
        stored, perm = weight, None
        if not weight.flags.c_contiguous:
            order = sorted(range(weight.ndim), key=lambda axis: -weight.strides[axis])
            stored, perm = weight.transpose(order), inverse(order)
        if not stored.flags.c_contiguous:
            return None
        if np.may_share_memory(stored, self.files[0]):
            offset = byte_bounds(stored)[0] - byte_bounds(self.files[0])[0]
            return Place("0", offset, stored.shape, perm)
        self.files.append(stored.reshape(-1).view(np.uint8))
        return Place(str(len(self.files) - 1), 0, stored.shape, perm)
