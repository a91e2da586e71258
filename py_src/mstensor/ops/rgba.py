"""RGBA pixels to a tensor and back: the work behind `fromImage` and `toImageData`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..checks import checked_integer, checked_shape
from ..dtypes import NUMPY_DTYPES, Array, DataType, DataTypeLike, Format, FormatLike, to_data_type
from ..errors import label
from ..tensor import Tensor, as_tensor
from .casts import astype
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
    inferred_format,
)
from .images import empty_planes, in_layout
from .levels import copy_planes, luma, scale_planes
from .resampling import planes_like
from .samples import as_rgba, upright

_COLOUR_COUNTS = {"RGB": 3, "BGR": 3, "RGBA": 4}
_GREY_NAMES = ("GRAY", "GREY", "L")
_CROP_CORNERS = ((), ("left", "top"), ("x", "y"))


def from_image(
    samples: Array,
    height: int,
    width: int,
    orientation: int | None = None,
    transparent: Sequence[int] | None = None,
    **options: Any,
) -> tuple[Tensor, str]:
    """A decoder's samples, pixel by pixel, as a tensor; and where the image lies in it."""
    pixels = upright(as_rgba(samples.reshape(height, width, -1), transparent), orientation)
    tensor, placement = _placed(pixels, **options)
    return tensor, as_json(placement)


def from_rgba(pixels: Array, **options: Any) -> Tensor:
    """What `fromImage` makes of RGBA pixels, `[H, W, 4]`, with the same options."""
    return _placed(np.asarray(pixels), **options)[0]


def _placed(
    pixels: Array,
    *,
    size: Size | None = None,
    resample: str = "bilinear",
    antialias: bool = True,
    fit: str | None = None,
    pad: PerChannel | None = None,
    crop: Mapping[str, int] | None = None,
    channels: str = "RGB",
    dtype: DataTypeLike = "float32",
    mean: PerChannel | None = None,
    std: PerChannel | None = None,
    format: FormatLike = "NCHW",
    name: str = "",
) -> tuple[Tensor, Placement]:
    """The public image operations on pixels of 8 or 16 bits, without the copies between them."""
    subject = label(name) if name else "image"
    if pixels.dtype != np.uint16:
        check_uint8(pixels, subject)
    if pixels.ndim != 3 or pixels.shape[2] != 4:
        raise ValueError(f"{subject}: expected RGBA pixels [H, W, 4], got shape {pixels.shape}")
    layout, filter = image_format(format, subject), checked_filter(resample, antialias, subject)
    target = to_data_type(dtype, subject)
    normalized = mean is not None or std is not None
    scaled = NUMPY_DTYPES[target].kind == "f"
    if not scaled:
        pixels = _for_integers(pixels, NUMPY_DTYPES[target], subject)
    if normalized and not scaled:
        raise TypeError(f"{subject}: mean and std need a float dtype, got {NUMPY_DTYPES[target]}")
    if fit is not None and size is None:
        raise TypeError(f"{subject}: expected a size to go with fit {fit!r}, got none")

    planes = _converted(pixels, channels, subject)
    # The kernels resize RGB, so BGR is turned round afterwards.
    order = slice(None, None, -1 if channels.upper() == "BGR" else 1)
    margin = checked_pad(
        pad, fit, len(planes), np.dtype(np.uint8) if scaled else planes.dtype, subject
    )
    if margin.dtype != planes.dtype:
        margin = margin * np.uint16(257)
    old = planes.shape[2], planes.shape[1]
    width, height = old if size is None else checked_size(size, subject)
    placement = place(old, (width, height), fit, subject)
    if (width, height) != old:
        checked_shape((len(planes), height, width), to_data_type(planes.dtype), subject)
        source, planes = planes, planes_like(planes, height, width)
        fit_planes(source, planes, placement, filter, margin[order], subject)
    if crop is not None:
        planes, left, top = _cropped(planes, crop, subject)
        placement = replace(placement, left=placement.left - left, top=placement.top - top)

    working = DataType.NUMBER_TYPE_FLOAT32 if scaled else target
    result = empty_planes((1, *planes.shape), working, layout, subject)
    if normalized:
        mean, std = 0 if mean is None else mean, 1 if std is None else std
        statistics = checked_statistics(mean, std, len(planes), result.dtype, subject)
        scale_planes(planes[order], result[0], statistics)
    elif scaled:
        scale_planes(planes[order], result[0], None)
    else:
        copy_planes(planes[order], result)
    tensor = Tensor(in_layout(result, layout), name=name, format=layout)
    return tensor if working is target else astype(tensor, target), placement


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


def _for_integers(pixels: Array, dtype: np.dtype[Any], subject: str) -> Array:
    """uint8 keeps the high byte of 16 bits. Any other dtype must hold the values themselves."""
    if dtype == np.uint8:
        return pixels if pixels.dtype == dtype else (pixels >> 8).astype(dtype)
    if not np.can_cast(pixels.dtype, dtype):
        top = np.iinfo(pixels.dtype).max
        raise TypeError(f"{subject}: expected a dtype that holds {top}, got {dtype}")
    return pixels


def _converted(pixels: Array, channels: str, subject: str) -> Array:
    planes: Array = as_planes(pixels, Format.NHWC, subject)[0]
    mode = channels.upper() if isinstance(channels, str) else None
    if mode in _COLOUR_COUNTS:
        return planes[: _COLOUR_COUNTS[mode]]
    if mode not in _GREY_NAMES:
        names = ", ".join([*_COLOUR_COUNTS, *_GREY_NAMES])
        raise ValueError(f"{subject}: expected channels to be one of {names}; got {channels!r}")
    return luma(pixels)[None]


def _cropped(planes: Array, crop: Mapping[str, int], subject: str) -> tuple[Array, int, int]:
    """The window, and its left and top."""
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
    window = checked_window(planes, subject, top=top, left=left, height=height, width=width)
    return window, left, top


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
