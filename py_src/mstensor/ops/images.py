"""The steps that turn a picture into a model's input. Each result has memory of its own."""

import numpy as np

from ..checks import checked_shape
from ..dtypes import NUMPY_DTYPES, Array, DataType, Format, FormatLike
from ..errors import label
from ..tensor import Tensor, as_tensor, derive
from .image_checks import (
    PerChannel,
    Size,
    as_planes,
    check_uint8,
    checked_method,
    checked_size,
    checked_statistics,
    checked_window,
    image_format,
    image_layout,
)
from .resampling import resample_planes

_BYTE_SCALE = np.float32(1 / 255)


def resize(tensor: Tensor, size: Size, resample: str = "bilinear") -> Tensor:
    """A uint8 image at `size`, `(width, height)`, with Pillow's bytes. Four channels are RGBA."""
    image = _Image(tensor)
    check_uint8(image.planes, image.subject)
    width, height = checked_size(size, image.subject)
    method = checked_method(resample, image.subject)
    shape = (*image.planes.shape[:2], height, width)
    result = empty_planes(shape, image.tensor.dtype, image.layout, image.subject)
    for source, target in zip(image.planes, result, strict=True):
        copy_planes(resample_planes(source, width, height, method), target)
    return image.holding(result)


def crop(tensor: Tensor, top: int, left: int, height: int, width: int) -> Tensor:
    """A window that lies inside the image."""
    image = _Image(tensor)
    window = checked_window(
        image.planes, image.subject, top=top, left=left, height=height, width=width
    )
    return image.holding(window.copy(order="K"))


def to_tensor(tensor: Tensor, format: FormatLike = Format.NCHW) -> Tensor:
    """A uint8 image as float32 from 0 to 1, laid out in `format`, with a batch axis."""
    image = _Image(tensor)
    check_uint8(image.planes, image.subject)
    layout = image_format(format, image.subject)
    result = empty_planes(image.planes.shape, DataType.NUMBER_TYPE_FLOAT32, layout, image.subject)
    scale_planes(image.planes, result)
    return Tensor(in_layout(result, layout), name=image.tensor.name, format=layout)


def normalize(tensor: Tensor, mean: PerChannel, std: PerChannel) -> Tensor:
    """`(x - mean) * (1 / std)` for each channel of a float image, on the scale 0 to 1."""
    image = _Image(tensor)
    dtype = image.planes.dtype
    if dtype.kind != "f":
        raise TypeError(f"{image.subject}: expected floats, got {dtype}; call to_tensor first")
    result = image.planes.astype(np.promote_types(dtype, np.float32))
    statistics = checked_statistics(mean, std, result.shape[1], result.dtype, image.subject)
    normalize_planes(result, *statistics)
    with np.errstate(over="ignore"):
        return image.holding(result.astype(dtype, copy=False), quant_params=())


def empty_planes(shape: tuple[int, ...], dtype: DataType, layout: Format, subject: str) -> Array:
    """An `[N, C, H, W]` view of new memory that is laid out in `layout`."""
    batch, channels, height, width = checked_shape(shape, dtype, subject)
    if layout is Format.NCHW:
        return np.empty(shape, NUMPY_DTYPES[dtype])
    return np.empty((batch, height, width, channels), NUMPY_DTYPES[dtype]).transpose(0, 3, 1, 2)


def in_layout(planes: Array, layout: Format) -> Array:
    return planes if layout is Format.NCHW else planes.transpose(0, 2, 3, 1)


def copy_planes(source: Array, target: Array) -> None:
    # A channel at a time: in one call on NHWC, NumPy's inner loop would be three elements long.
    for channel in range(source.shape[-3]):
        target[..., channel, :, :] = source[..., channel, :, :]


def scale_planes(source: Array, target: Array) -> None:
    copy_planes(source, target)
    target *= _BYTE_SCALE


def normalize_planes(planes: Array, means: Array, factors: Array) -> None:
    for plane, mean, factor in zip(planes.swapaxes(0, 1), means, factors, strict=True):
        plane -= mean
        plane *= factor


class _Image:
    """An operation's argument, seen as `[N, C, H, W]` whatever its rank and layout."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = as_tensor(tensor)
        self.subject = label(self.tensor.name)
        self.layout = image_layout(self.tensor.shape, self.tensor.format, self.subject)
        self.planes = as_planes(self.tensor.numpy(), self.layout, self.subject)

    def holding(self, planes: Array, **changes: object) -> Tensor:
        """A tensor of the argument's rank, layout and metadata."""
        array, rank = in_layout(planes, self.layout), len(self.tensor.shape)
        if rank == 4:
            return derive(self.tensor, array, format=self.layout, **changes)
        return derive(self.tensor, array[0] if rank == 3 else array[0, :, :, 0], **changes)
