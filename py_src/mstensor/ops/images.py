"""The steps that turn a picture into a model's input. Each result has memory of its own."""

import json

import numpy as np

from ..checks import checked_shape
from ..dtypes import NUMPY_DTYPES, Array, DataType, Format, FormatLike
from ..errors import label
from ..tensor import Tensor, as_tensor, derive
from .fitting import Placement, as_json, fit_planes, place
from .image_checks import (
    PerChannel,
    Size,
    as_planes,
    check_uint8,
    checked_filter,
    checked_pad,
    checked_size,
    checked_statistics,
    checked_window,
    image_format,
    image_layout,
)
from .levels import normalize_planes, scale_planes


def resize(
    tensor: Tensor,
    size: Size,
    resample: str = "bilinear",
    *,
    antialias: bool = True,
    fit: str | None = None,
    pad: PerChannel | None = None,
) -> Tensor:
    """An image or mask at `size`, `(width, height)`: as in Pillow, or without `antialias` OpenCV.

    It takes uint8 and floats, and with "nearest" any dtype. `fit` is "fill" unless it is
    "cover", which cuts off the excess, or "contain", which leaves margins of the value `pad`.

    >>> frame = np.zeros((720, 1280, 3), np.uint8)
    >>> resize(frame, (640, 640), antialias=False, fit="contain", pad=114).shape
    (640, 640, 3)
    """
    tensor = as_tensor(tensor)
    subject = label(tensor.name)
    width, height = checked_size(size, subject)
    filter = checked_filter(resample, antialias, subject)
    dtype, blends = NUMPY_DTYPES[tensor.dtype], filter.method != "nearest"
    image = _Image(tensor, any_channels=not (blends and antialias and dtype == np.uint8))
    batch, channels, rows, columns = image.planes.shape
    if blends and dtype != np.uint8 and dtype.kind != "f":
        raise TypeError(
            f"{subject}: expected uint8 pixels or floats, got {dtype}; "
            'resize labels with "nearest", and cast other values to float32'
        )
    where = place((columns, rows), (width, height), fit, subject)
    margin = checked_pad(pad, fit, channels, dtype, subject)
    result = empty_planes((batch, channels, height, width), tensor.dtype, image.layout, subject)
    for index in range(batch):
        fit_planes(image.planes[index], result[index], where, filter, margin, subject)
    return image.holding(result)


def placement(tensor: Tensor, size: Size, fit: str = "fill") -> Placement:
    """The scale and offset with which `resize` puts this image into `size`, to map boxes back.

    >>> where = placement(np.zeros((720, 1280, 3), np.uint8), (640, 640), "contain")
    >>> (320 - where.left) / where.scale_x, (320 - where.top) / where.scale_y
    (640.0, 360.0)
    """
    image = _Image(tensor, any_channels=True)
    rows, columns = image.planes.shape[2:]
    return place((columns, rows), checked_size(size, image.subject), fit, image.subject)


def placement_fields(tensor: Tensor, size: Size, fit: str = "fill") -> object:
    """`placement`, for JavaScript."""
    return json.loads(as_json(placement(tensor, size, fit)))


def crop(tensor: Tensor, top: int, left: int, height: int, width: int) -> Tensor:
    """A window that lies inside the image.

    >>> crop(np.zeros((480, 640, 3), np.uint8), top=10, left=20, height=100, width=200).shape
    (100, 200, 3)
    """
    image = _Image(tensor)
    window = checked_window(
        image.planes, image.subject, top=top, left=left, height=height, width=width
    )
    return image.holding(window.copy(order="K"))


def to_tensor(tensor: Tensor, format: FormatLike = Format.NCHW) -> Tensor:
    """A uint8 image as float32 from 0 to 1, laid out in `format`, with a batch axis.

    >>> to_tensor(np.zeros((480, 640, 3), np.uint8)).shape
    (1, 3, 480, 640)
    """
    image = _Image(tensor)
    check_uint8(image.planes, image.subject)
    layout = image_format(format, image.subject)
    result = empty_planes(image.planes.shape, DataType.NUMBER_TYPE_FLOAT32, layout, image.subject)
    for source, target in zip(image.planes, result, strict=True):
        scale_planes(source, target, None)
    return Tensor(in_layout(result, layout), name=image.tensor.name, format=layout)


def normalize(tensor: Tensor, mean: PerChannel, std: PerChannel) -> Tensor:
    """`(x - mean) * (1 / std)` for each channel of a float image, on the scale 0 to 1.

    >>> normalize(np.array([[0.0, 1.0]]), mean=0.5, std=0.5).numpy().tolist()
    [[-1.0, 1.0]]
    """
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


class _Image:
    """An operation's argument, seen as `[N, C, H, W]` whatever its rank and layout."""

    def __init__(self, tensor: Tensor, any_channels: bool = False) -> None:
        self.tensor = as_tensor(tensor)
        self.subject = label(self.tensor.name)
        self.layout = image_layout(
            self.tensor.shape, self.tensor.format, self.subject, any_channels
        )
        self.planes = as_planes(self.tensor.numpy(), self.layout, self.subject, any_channels)

    def holding(self, planes: Array, **changes: object) -> Tensor:
        """A tensor of the argument's rank, layout and metadata."""
        array, rank = in_layout(planes, self.layout), len(self.tensor.shape)
        if rank == 4:
            return derive(self.tensor, array, format=self.layout, **changes)
        return derive(self.tensor, array[0] if rank == 3 else array[0, :, :, 0], **changes)
