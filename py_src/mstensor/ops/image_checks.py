"""The rules for images and for the options of image operations."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..checks import check_image_rank, checked_integer, integers
from ..dtypes import Array, Format, FormatLike, to_format
from .taps import METHODS, Filter

Size: TypeAlias = Sequence[int] | Mapping[str, int]
PerChannel: TypeAlias = float | Sequence[float] | Array

_CHANNEL_COUNTS = (1, 3, 4)


def image_format(format: FormatLike, subject: str) -> Format:
    member = to_format(format, subject)
    if member not in (Format.NCHW, Format.NHWC):
        raise ValueError(f"{subject}: expected format NCHW or NHWC, got {member.name}")
    return member


def inferred_format(
    shape: tuple[int, ...], subject: str, remedy: str, any_channels: bool = False
) -> Format:
    """The layout of `[..., C, H, W]` or `[..., H, W, C]`, if only one of them can be meant."""
    first, last = shape[-3] in _CHANNEL_COUNTS, shape[-1] in _CHANNEL_COUNTS
    if (first and last) or (any_channels and not first and not last):
        raise ValueError(f"{subject}: shape {shape} could be NCHW or NHWC; {remedy}")
    return Format.NCHW if first else Format.NHWC


def image_layout(
    shape: tuple[int, ...], format: Format, subject: str, any_channels: bool = False
) -> Format:
    """NCHW or NHWC, by label or else by shape. Without a batch axis, channels come last."""
    if format is Format.DEFAULT_FORMAT or (format is Format.HW and len(shape) == 2):
        if len(shape) == 4:
            return inferred_format(shape, subject, "say which with with_format", any_channels)
        return Format.NHWC
    check_image_rank(image_format(format, subject), shape, subject)
    return format


def as_planes(array: Array, layout: Format, subject: str, any_channels: bool = False) -> Array:
    """A `[N, C, H, W]` view of an image of rank 2, 3 or 4."""
    if array.ndim not in (2, 3, 4):
        raise ValueError(f"{subject}: expected an image of rank 2, 3 or 4, got shape {array.shape}")
    if array.ndim == 2:
        planes = array[None, None]
    else:
        batch = array if array.ndim == 4 else array[None]
        planes = batch if layout is Format.NCHW else batch.transpose(0, 3, 1, 2)
    if 0 in planes.shape[1:] or not (any_channels or planes.shape[1] in _CHANNEL_COUNTS):
        axes = layout.name[-array.ndim :] if array.ndim > 2 else "HW"
        channels = "1 or more" if any_channels else "1, 3 or 4"
        raise ValueError(
            f"{subject}: expected an image of {channels} channels and at least one pixel, "
            f"got shape {array.shape}, read as {axes}"
        )
    return planes


def check_uint8(array: Array, subject: str) -> None:
    if array.dtype != np.uint8:
        raise TypeError(f"{subject}: expected uint8 pixels, got {array.dtype}")


def checked_size(size: Size, subject: str) -> tuple[int, int]:
    """Width and height."""
    if isinstance(size, Mapping):
        if set(size) != {"width", "height"}:
            raise TypeError(f"{subject}: expected a size with a width and a height, got {size!r}")
        size = (size["width"], size["height"])
    sides = integers(size, "the size (width, height)", subject)
    if len(sides) != 2 or min(sides) < 1:
        raise ValueError(f"{subject}: expected a size (width, height) of 1 or more, got {sides}")
    return sides[0], sides[1]


def checked_filter(resample: object, antialias: object, subject: str) -> Filter:
    # An enum member counts by its name. Numbers do not: Pillow's 2 is bilinear, Ascend's bicubic.
    name = getattr(resample, "name", resample)
    if not isinstance(name, str) or name.lower() not in METHODS:
        raise ValueError(
            f"{subject}: expected resample to be one of {', '.join(METHODS)}; got {resample!r}"
        )
    if not isinstance(antialias, bool | np.bool_):
        raise TypeError(f"{subject}: expected antialias to be true or false, got {antialias!r}")
    return Filter(name.lower(), bool(antialias))


def checked_pad(
    pad: PerChannel | None, fit: str | None, channels: int, dtype: np.dtype[Any], subject: str
) -> Array:
    """Each channel's value in `dtype`, which must hold it."""
    if pad is None:
        return np.zeros(channels, dtype)
    if fit is None:
        raise TypeError(f'{subject}: pad fills the margins of a letterbox; add fit "contain"')
    values = _per_channel(int(pad) if isinstance(pad, bool) else pad, "pad", channels, subject)
    with np.errstate(all="ignore"):
        cast = values.astype(dtype)
    if dtype.kind != "f" and (cast != values).any():
        low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        raise ValueError(
            f"{subject}: expected pad as whole numbers from {low} to {high}, got {pad!r}"
        )
    return cast


def checked_window(planes: Array, subject: str, **window: int) -> Array:
    """The view of `planes` at `top`, `left`, `height` and `width`."""
    top, left, height, width = (
        checked_integer(window[key], f"the crop's {key}", subject)
        for key in ("top", "left", "height", "width")
    )
    rows, columns = planes.shape[-2:]
    if not (0 <= top < top + height <= rows and 0 <= left < left + width <= columns):
        raise ValueError(
            f"{subject}: expected a crop of at least one pixel inside width {columns} and height "
            f"{rows}; got left {left}, top {top}, width {width}, height {height}"
        )
    return planes[..., top : top + height, left : left + width]


def checked_statistics(
    mean: PerChannel, std: PerChannel, channels: int, dtype: np.dtype[Any], subject: str
) -> tuple[Array, Array]:
    """Each channel's mean and 1 / std, in `dtype`."""
    means = _per_channel(mean, "mean", channels, subject)
    stds = _per_channel(std, "std", channels, subject)
    if not all(0 <= each <= 1 for each in means.tolist()):
        raise ValueError(
            f"{subject}: expected each mean from 0 to 1, got {mean!r}; "
            "divide a mean and std that are on the scale of bytes by 255"
        )
    with np.errstate(all="ignore"):
        factors = 1 / stds.astype(dtype)
    if not all(0 < each < np.inf for each in factors.tolist()):
        raise ValueError(f"{subject}: expected each std to be finite and above 0, got {std!r}")
    return means.astype(dtype), factors


def _per_channel(values: PerChannel, what: str, channels: int, subject: str) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{subject}: expected {what} as numbers, got {values!r}")
    if array.shape not in ((), (channels,)):
        raise ValueError(
            f"{subject}: expected {what} as one number, or one for each of {channels} channels; "
            f"got {values!r}"
        )
    return array if array.shape else array.repeat(channels)
