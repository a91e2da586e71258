"""The rules for a tensor's metadata. `subject` names the tensor in each message."""

import math
import operator
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from .dtypes import CHANNEL_PADDED_FORMATS, NUMPY_DTYPES, DataType, Format, FormatLike, to_format
from .limits import MAX_AXIS_LENGTH, MAX_RANK, MAX_TENSOR_BYTES
from .quant_param import QuantParam

# Iterable, but not as a list of numbers in an order that the caller chose.
_NOT_SEQUENCES = (str, bytes, bytearray, Set, Mapping)


def checked_integer(value: Any, what: str, subject: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{subject}: expected {what} as an integer, got {value!r}")
    return int(value)


def integers(values: Iterable[int], what: str, subject: str) -> tuple[int, ...]:
    try:
        items = tuple(values)
        if not isinstance(values, _NOT_SEQUENCES) and bool not in map(type, items):
            return tuple(map(operator.index, items))
    except TypeError:
        pass
    raise TypeError(f"{subject}: expected {what} as a sequence of integers, got {values!r}")


def checked_shape(shape: Iterable[int], dtype: DataType, subject: str) -> tuple[int, ...]:
    axes = integers(shape, "a shape", subject)
    if len(axes) > MAX_RANK:
        raise ValueError(f"{subject}: expected at most {MAX_RANK} axes, got {len(axes)}")
    if not all(0 <= axis <= MAX_AXIS_LENGTH for axis in axes):
        raise ValueError(f"{subject}: expected axes from 0 to {MAX_AXIS_LENGTH}, got shape {axes}")
    # Empty axes count as 1, since the strides of an empty tensor must fit too.
    extent = math.prod(axis or 1 for axis in axes) * NUMPY_DTYPES[dtype].itemsize
    if extent > MAX_TENSOR_BYTES:
        raise ValueError(
            f"{subject}: expected at most {MAX_TENSOR_BYTES} bytes, "
            f"but shape {axes} of {NUMPY_DTYPES[dtype]} spans {extent}"
        )
    return axes


def checked_format(format: FormatLike, subject: str) -> Format:
    member = to_format(format, subject)
    if member in CHANNEL_PADDED_FORMATS:
        raise ValueError(
            f"{subject}: expected a format without channel padding, such as NHWC; got {member.name}"
        )
    return member


def check_image_rank(format: Format, shape: tuple[int, ...], subject: str) -> None:
    if format in (Format.NCHW, Format.NHWC) and len(shape) != 4:
        raise ValueError(
            f"{subject}: format {format.name} needs rank 4, got rank {len(shape)} (shape {shape})"
        )


def checked_quantisation(
    params: Iterable[QuantParam], axis: int | None, shape: tuple[int, ...], subject: str
) -> tuple[tuple[QuantParam, ...], int | None]:
    """The params and their axis, which is None unless there is one param a channel."""
    if not isinstance(params, Iterable):
        raise TypeError(f"{subject}: expected quant params as a list of QuantParam, got {params!r}")
    entries = tuple(params)
    for entry in entries:
        if not isinstance(entry, QuantParam):
            raise TypeError(f"{subject}: expected QuantParam entries, got {entry!r}")
    if axis is None and len(entries) > 1:
        raise ValueError(f"{subject}: {len(entries)} quant params need a quant axis, got none")
    if axis is None or not entries:
        return entries, None
    axis = checked_integer(axis, "the quant axis", subject)
    if not -len(shape) <= axis < len(shape):
        raise ValueError(f"{subject}: expected a quant axis within shape {shape}, got {axis}")
    if len(entries) == 1:
        return entries, None
    if shape[axis] != len(entries):
        raise ValueError(
            f"{subject}: axis {axis} of shape {shape} needs {shape[axis]} quant params, "
            f"got {len(entries)}"
        )
    return entries, axis % len(shape)
