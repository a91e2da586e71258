"""A canvas's RGBA pixels to a tensor and back: the work behind `fromImage` and `toImageData`."""

from collections.abc import Mapping

import numpy as np

from ..checks import checked_integer, checked_shape
from ..dtypes import NUMPY_DTYPES, Array, DataType, DataTypeLike, Format, FormatLike, to_data_type
from ..errors import label
from ..tensor import Tensor, as_tensor
from .casts import astype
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
    inferred_format,
)
from .images import copy_planes, empty_planes, in_layout, normalize_planes, scale_planes
from .resampling import resample_planes

_COLOUR_ORDERS = {"RGB": slice(3), "BGR": slice(2, None, -1), "RGBA": slice(4)}
_GREY_NAMES = ("GRAY", "GREY", "L")
# ITU-R BT.601 luma in 16-bit fixed point, as Pillow has it.
_LUMA_WEIGHTS = (19595, 38470, 7471)
_CROP_CORNERS = ((), ("left", "top"), ("x", "y"))


def from_rgba(
    pixels: Array,
    *,
    size: Size | None = None,
    resample: str = "bilinear",
    crop: Mapping[str, int] | None = None,
    channels: str = "RGB",
    dtype: DataTypeLike = "float32",
    mean: PerChannel | None = None,
    std: PerChannel | None = None,
    format: FormatLike = "NCHW",
    name: str = "",
) -> Tensor:
    """The public image operations on uint8 `[H, W, 4]`, without the copies between them."""
    subject = label(name) if name else "image"
    pixels = np.asarray(pixels)
    check_uint8(pixels, subject)
    if pixels.ndim != 3 or pixels.shape[2] != 4:
        raise ValueError(f"{subject}: expected RGBA pixels [H, W, 4], got shape {pixels.shape}")
    layout, method = image_format(format, subject), checked_method(resample, subject)
    target = to_data_type(dtype, subject)
    normalized = mean is not None or std is not None
    scaled = NUMPY_DTYPES[target].kind == "f"
    if not np.can_cast(np.uint8, NUMPY_DTYPES[target]):
        raise TypeError(f"{subject}: expected a dtype that holds 255, got {NUMPY_DTYPES[target]}")
    if normalized and not scaled:
        raise TypeError(f"{subject}: mean and std need a float dtype, got {NUMPY_DTYPES[target]}")

    planes = _converted(as_planes(pixels, Format.NHWC, subject)[0], channels, subject)
    if size is not None:
        width, height = checked_size(size, subject)
        checked_shape((len(planes), height, width), DataType.NUMBER_TYPE_UINT8, subject)
        planes = resample_planes(planes, width, height, method)
    if crop is not None:
        planes = _cropped(planes, crop, subject)

    working = DataType.NUMBER_TYPE_FLOAT32 if scaled else target
    result = empty_planes((1, *planes.shape), working, layout, subject)
    (scale_planes if scaled else copy_planes)(planes, result)
    if normalized:
        mean, std = 0 if mean is None else mean, 1 if std is None else std
        normalize_planes(result, *checked_statistics(mean, std, len(planes), result.dtype, subject))
    tensor = Tensor(in_layout(result, layout), name=name, format=layout)
    return tensor if working is target else astype(tensor, target)


def to_rgba(tensor: Tensor, format: FormatLike | None = None) -> Array:
    """One image as uint8 `[H, W, 4]`. Floats run from 0 to 1, and are clamped as a canvas does."""
    tensor = as_tensor(tensor)
    subject = label(tensor.name)
    planes = as_planes(tensor.numpy(), _stated_or_inferred(tensor, format, subject), subject)
    if len(planes) != 1:
        raise ValueError(f"{subject}: expected one image, got a batch of {len(planes)}")
    planes = planes[0]
    if planes.dtype.kind == "f":
        planes = _as_bytes(planes, subject)
    elif planes.dtype != np.uint8:
        raise TypeError(f"{subject}: expected uint8, or floats from 0 to 1; got {planes.dtype}")
    if len(planes) == 1:
        planes = np.broadcast_to(planes, (3, *planes.shape[1:]))
    pixels = np.full((*planes.shape[1:], 4), 255, np.uint8)
    copy_planes(planes, pixels.transpose(2, 0, 1))
    return pixels


def _converted(planes: Array, channels: str, subject: str) -> Array:
    mode = channels.upper() if isinstance(channels, str) else None
    if mode in _COLOUR_ORDERS:
        return planes[_COLOUR_ORDERS[mode]]
    if mode not in _GREY_NAMES:
        names = ", ".join([*_COLOUR_ORDERS, *_GREY_NAMES])
        raise ValueError(f"{subject}: expected channels to be one of {names}; got {channels!r}")
    luma = np.full((1, *planes.shape[1:]), 1 << 15, np.int32)
    for plane, weight in zip(planes[:3], _LUMA_WEIGHTS, strict=True):
        luma += np.multiply(plane, weight, dtype=np.int32)
    luma >>= 16
    return luma.astype(np.uint8)


def _cropped(planes: Array, crop: Mapping[str, int], subject: str) -> Array:
    # JavaScript's `undefined` arrives as None.
    keys = {key for key in crop if crop[key] is not None} if isinstance(crop, Mapping) else set()
    corner = next((each for each in _CROP_CORNERS if keys == {"width", "height", *each}), None)
    if corner is None:
        raise TypeError(
            f"{subject}: expected a crop with width and height, and with left and top "
            f"(or x and y) unless it is centred; got {crop!r}"
        )
    width = checked_integer(crop["width"], "the crop's width", subject)
    height = checked_integer(crop["height"], "the crop's height", subject)
    centred = ((planes.shape[2] - width) // 2, (planes.shape[1] - height) // 2)
    left, top = [crop[key] for key in corner] or centred
    return checked_window(planes, subject, top=top, left=left, height=height, width=width)


def _stated_or_inferred(tensor: Tensor, format: FormatLike | None, subject: str) -> Format:
    if format is not None:
        return image_format(format, subject)
    if len(tensor.shape) not in (3, 4):
        return Format.NHWC
    if tensor.format is Format.DEFAULT_FORMAT:
        return inferred_format(tensor.shape, subject, "say which with the format option")
    return image_format(tensor.format, subject)


def _as_bytes(planes: Array, subject: str) -> Array:
    values = planes.clip(0, 1).astype(np.float32, copy=False)
    if np.isnan(values.max()):
        raise ValueError(f"{subject}: expected floats from 0 to 1, got NaN")
    values *= 255
    return np.rint(values, out=values).astype(np.uint8)
