"""A view of more elements than an ndarray can count in 32 bits."""

import math
import operator
import sys
from itertools import zip_longest
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin


def is_too_long(shape: tuple[int, ...]) -> bool:
    return min(shape, default=0) > 0 and math.prod(map(operator.index, shape)) > sys.maxsize


def long_shape(arrays: tuple[Any, ...], error: ValueError) -> tuple[int, ...]:
    """What np.broadcast refused with `error`, if that was only for its size."""
    axes = zip_longest(*(np.shape(array)[::-1] for array in arrays), fillvalue=1)
    lengths = [set(axis) - {1} or {1} for axis in axes][::-1]
    shape = tuple(max(each) for each in lengths)
    if any(len(each) > 1 for each in lengths) or not is_too_long(shape):
        raise error
    return shape


def broadcast_long(array: Any, shape: tuple[int, ...]) -> "LongView":
    added = len(shape) - array.ndim
    if added < 0 or any(n not in (1, m) for n, m in zip(array.shape, shape[added:], strict=True)):
        raise ValueError(f"cannot broadcast an array of shape {array.shape} to {shape}")
    strides = [0 if n == 1 else step for n, step in zip(array.shape, array.strides, strict=True)]
    return LongView(array, shape, (*[0] * added, *strides), writeable=False)


class LongView(NDArrayOperatorsMixin):
    """Indexing gives an ndarray once that can hold the result. Anything else is an error."""

    def __init__(
        self, base: Any, shape: tuple[int, ...], strides: tuple[int, ...], writeable: bool
    ) -> None:
        if len(shape) != len(strides):
            raise ValueError("mismatch in length of strides and shape")
        self.base, self.dtype, self.itemsize = base, base.dtype, base.itemsize
        self.shape, self.strides = tuple(map(int, shape)), tuple(map(int, strides))
        self.ndim, self.size = len(shape), math.prod(self.shape)
        self.nbytes = self.size * self.itemsize
        self._writeable = writeable

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        parts = list(key) if isinstance(key, tuple) else [key]
        left = self.ndim - sum(part is not None and part is not ... for part in parts)
        if left < 0:
            raise IndexError(f"too many indices for a view of {self.ndim} dimensions")
        at = next((i for i, part in enumerate(parts) if part is ...), len(parts))
        parts[at : at + 1] = [slice(None)] * left
        if np.ndim(parts[0]) == 1 and all(isinstance(part, slice) for part in parts[1:]):
            rows = [self[(row, *parts[1:])] for row in np.arange(len(self))[parts[0]]]
            return np.stack(rows) if rows else self[(slice(0), *parts[1:])].copy()

        axes = zip(self.shape, self.strides, strict=True)
        offset, shape, strides = 0, [], []
        for part in parts:
            length, stride = (1, 0) if part is None else next(axes)
            if part is None or isinstance(part, slice):
                start, stop, step = (part or slice(None)).indices(length)
                count = max(0, -((start - stop) // step))
                shape.append(count)
                strides.append(stride * step if count > 1 else 0)
                offset += start * stride if count else 0
            elif np.ndim(part) or isinstance(part, bool | np.bool):
                self._refuse()
            elif -length <= operator.index(part) < length:
                offset += operator.index(part) % length * stride
            else:
                raise IndexError(f"index {part} is out of bounds for an axis of size {length}")
        as_strided = np.lib.stride_tricks.as_strided
        first = as_strided(self.base, (2,), (offset,), subok=True)[1:]
        view = as_strided(first, shape, strides, subok=True, writeable=self._writeable)
        return view if shape else view[()]

    def _refuse(self, *args: object, **options: object) -> NoReturn:
        raise ValueError(
            f"a view of shape {self.shape} has {self.size} elements, and NumPy can work on at most "
            f"{sys.maxsize} in WebAssembly. Slice it first, as in view[::step] or view[:count]"
        )

    __array__ = __bool__ = __setitem__ = _refuse

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        self._refuse()

    def __repr__(self) -> str:
        return f"<view of shape {self.shape} and dtype {self.dtype}, to be sliced>"
