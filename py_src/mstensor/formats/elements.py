"""Plain elements, between a file and an array."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..checks import checked_shape
from ..dtypes import Array, to_data_type
from ..errors import FormatError
from ..tensor import Tensor


def checked_size(shape: Iterable[int], dtype: np.dtype[Any], subject: str) -> int:
    """The bytes that a tensor takes, if its shape and dtype are legal."""
    return math.prod(checked_shape(shape, to_data_type(dtype, subject), subject)) * dtype.itemsize


def check_size(found: int, shape: tuple[int, ...], dtype: object, size: int) -> None:
    if found != size:
        raise FormatError(f"shape {shape} of {dtype} needs {size:,} bytes, got {found:,}")


def copy_elements(data: bytes | memoryview, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    check_size(len(data), shape, dtype, math.prod(shape) * dtype.itemsize)
    # Copying bytes is faster than copying elements that are not aligned.
    return np.frombuffer(data, np.uint8).copy().view(dtype).reshape(shape)


def tensor_bytes(tensor: Tensor) -> memoryview:
    return tensor.numpy().reshape(-1).view(np.uint8).data


def widen_bfloat16(data: bytes | memoryview, shape: tuple[int, ...]) -> Array:
    """bfloat16 is the upper half of a float32, so this is exact."""
    check_size(len(data), shape, "bfloat16", math.prod(shape) * 2)
    bits = np.frombuffer(data, "<u2").astype(np.uint32)
    bits <<= 16
    return bits.view(np.float32).reshape(shape)
