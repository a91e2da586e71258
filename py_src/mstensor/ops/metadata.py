"""Operations that change a tensor's name, shape, layout or quant params, but no value."""

import math
from collections.abc import Iterable

from ..checks import check_image_rank, checked_format, checked_shape, integers
from ..dtypes import Format, FormatLike
from ..errors import label
from ..quant_param import QuantParam
from ..tensor import Tensor, as_tensor, derive


def rename(tensor: Tensor, name: str) -> Tensor:
    """The same memory under another name."""
    tensor = as_tensor(tensor)
    return derive(tensor, tensor.numpy(), name=name)


def with_quant_params(
    tensor: Tensor, quant_params: Iterable[QuantParam], quant_axis: int | None = None
) -> Tensor:
    """The same memory with other quant params; an empty list removes them.

    >>> with_quant_params(np.int8([2, 4]), [QuantParam(scale=0.5)]).quant_params[0].scale
    0.5
    """
    tensor = as_tensor(tensor)
    return derive(tensor, tensor.numpy(), quant_params=quant_params, quant_axis=quant_axis)


def with_format(tensor: Tensor, format: FormatLike) -> Tensor:
    """The same memory under another label. No data moves; `to_format` transposes.

    >>> with_format(np.zeros((1, 3, 8, 8)), "NCHW").format.name
    'NCHW'
    """
    tensor = as_tensor(tensor)
    target = checked_format(format, label(tensor.name))
    check_image_rank(target, tensor.shape, label(tensor.name))
    return derive(tensor, tensor.numpy(), format=target)


def to_format(tensor: Tensor, format: FormatLike) -> Tensor:
    """Transpose between two layouts of the same axes, such as NCHW and NHWC.

    >>> to_format(with_format(np.zeros((1, 3, 8, 8)), "NCHW"), "NHWC").shape
    (1, 8, 8, 3)
    """
    tensor = as_tensor(tensor)
    subject = label(tensor.name)
    source, target = tensor.format.name, checked_format(format, subject).name
    if Format.DEFAULT_FORMAT.name in (source, target) or sorted(source) != sorted(target):
        raise ValueError(
            f"{subject}: expected two layouts of the same axes, such as NCHW and NHWC; "
            f"got {source} to {target}. with_format sets the label"
        )
    if len(tensor.shape) != len(source):
        raise ValueError(
            f"{subject}: format {source} needs rank {len(source)}, "
            f"got rank {len(tensor.shape)} (shape {tensor.shape})"
        )
    order = [source.index(axis) for axis in target]
    quant_axis = None if tensor.quant_axis is None else order.index(tensor.quant_axis)
    return derive(tensor, tensor.numpy().transpose(order), format=target, quant_axis=quant_axis)


def reshape(tensor: Tensor, shape: Iterable[int]) -> Tensor:
    """The same memory in another shape, with at most one -1. A new rank drops the format.

    >>> reshape(np.zeros((2, 3, 4)), (2, -1)).shape
    (2, 12)
    """
    tensor = as_tensor(tensor)
    subject = label(tensor.name)
    wanted = integers(shape, "a shape", subject)
    if [axis for axis in wanted if axis < 0] not in ([], [-1]):
        raise ValueError(f"{subject}: expected axes of 0 or more and at most one -1, got {wanted}")
    known = math.prod(axis for axis in wanted if axis != -1)
    if known == 0 and -1 in wanted:
        raise ValueError(f"{subject}: expected no -1 beside an axis of length 0, got {wanted}")
    axes = tuple(tensor.element_num // known if axis == -1 else axis for axis in wanted)
    if math.prod(checked_shape(axes, tensor.dtype, subject)) != tensor.element_num:
        raise ValueError(
            f"{subject}: expected a shape of {tensor.element_num} elements, "
            f"as {tensor.shape} has; got {wanted}"
        )
    return derive(
        tensor,
        tensor.numpy().reshape(axes),
        format=tensor.format if len(axes) == len(tensor.shape) else Format.DEFAULT_FORMAT,
        quant_axis=_channel_axis_in(axes, tensor),
    )


def _channel_axis_in(shape: tuple[int, ...], tensor: Tensor) -> int | None:
    old = tensor.quant_axis
    if old is None:
        return None
    outer = math.prod(tensor.shape[:old])
    for axis, length in enumerate(shape):
        if length == tensor.shape[old] and math.prod(shape[:axis]) == outer:
            return axis
    raise ValueError(
        f"{label(tensor.name)}: expected a shape that keeps quant axis {old} of {tensor.shape} "
        f"whole, got {shape}; dequantize it first"
    )
