"""One plane of a tensor, as a picture or as a window of values."""

import math
from typing import Any, TypedDict

import numpy as np

from mstensor import Format

from .library import Array, Ref, tensor_as, tensor_at
from .summary import above, as_numbers, unit_for
from .text import digits_within, exact, measure

_MAX_SIDE = 1024
_MAX_UNFOLDED = 64
_TOP_LEVEL, _NOT_FINITE = 254, 255
_LAYOUTS = {Format.NCHW: (2, 3, 1), Format.NHWC: (1, 2, 3)}


class View(TypedDict):
    """The axes that span the plane, and an index on every axis."""

    rows: int | None
    columns: int | None
    colour: int | None
    at: list[int]


def default_view(ref: Ref, is_difference: bool) -> View:
    """A difference opens as a heat map, at its largest gap or its first NaN."""
    view = _natural_view(ref)
    if not is_difference:
        return view
    gaps = tensor_at(ref).numpy()
    largest = max(gaps.argmax(), gaps.argmin(), key=lambda place: abs(gaps.flat[place]))
    return view | {"colour": None, "at": list(map(int, np.unravel_index(largest, gaps.shape)))}


def _natural_view(ref: Ref) -> View:
    tensor = tensor_at(ref)
    shape = tensor.shape
    view = View(rows=None, columns=None, colour=None, at=[0] * len(shape))
    long_axes = [axis for axis, length in enumerate(shape) if length > 1]
    layouts = [_LAYOUTS[tensor.format]] if len(shape) == 4 and tensor.format in _LAYOUTS else []
    if len(long_axes) >= 3:
        first, second, third = long_axes[-3:]
        layouts += [(first, second, third), (second, third, first)]
    for rows, columns, channels in layouts:
        is_picture = shape[channels] == 3 or _has_alpha(tensor_as(ref, True).numpy(), channels)
        if min(shape[rows], shape[columns]) >= 8 and is_picture:
            return view | {"rows": rows, "columns": columns, "colour": channels}
    # The two longest axes show the most: a filter bank's channels, a feature map's pixels.
    axes = sorted(sorted(long_axes, key=lambda axis: shape[axis])[-2:])
    if len(shape) == 4 and tensor.format in _LAYOUTS:
        rows, columns, _ = _LAYOUTS[tensor.format]
        axes = [rows, columns] if min(shape[rows], shape[columns]) >= 8 else axes
    if len(axes) == 2:
        return view | {"rows": axes[0], "columns": axes[1]}
    return view | {"columns": axes[0] if axes else len(shape) - 1 if shape else None}


def picture(
    ref: Ref, real: bool, view: View, partner: Ref | None, is_difference: bool
) -> dict[str, Any]:
    """RGBA bytes for a view in colour; otherwise a level a pixel, for the page's palette.

    The scale also covers the same plane of `partner`, so that equal values look alike in both.
    That of a difference is centred on zero.
    """
    array, colour = tensor_as(ref, real).numpy(), view["colour"]
    plane, fourth = _drawn(array, view), ""
    if colour is not None and array.shape[colour] == 4:
        fourth = "opacity" if _has_alpha(array, colour) else "not drawn"
    length, fold = plane.shape[1], 0
    if view["rows"] is None and length > _MAX_UNFOLDED:
        fold = 2 ** math.ceil(math.log2(length) / 2)
    height, width = (math.ceil(length / fold), fold) if fold else plane.shape[:2]
    steps = [math.ceil(side / _MAX_SIDE) for side in (height, width)]
    if fold:
        places = np.add.outer(np.arange(0, height, steps[0]) * fold, np.arange(0, width, steps[1]))
        shown = plane[0][np.minimum(places, length - 1)]
        padding = int(np.count_nonzero(places >= length))
    else:
        shown, padding = plane[:: steps[0], :: steps[1]], 0
    # The scale and the flaws are the whole plane's, whatever the sample misses.
    low, high, finite = _extent(plane)
    if partner:
        ends = [low, high, *_extent(_drawn(tensor_as(partner, real).numpy(), view))[:2]]
        low, high = np.min(ends), np.max(ends)
    if is_difference or (colour is None and low < 0 < high):
        high = max(float(high), -float(low))
        low = -high if high else 0.0
    flawed = np.zeros(shown.shape[:2], bool) if finite is None else _flaws(finite, fold, steps)
    if colour is None:
        painted = _heat(shown, low, high, flawed)
    else:
        painted = _colours(shown, low, high, flawed, array.dtype == np.uint8)
    return painted | {
        "flawed": finite is not None,
        "fourth": fourth,
        "height": shown.shape[0],
        "width": shown.shape[1],
        "steps": steps,
        "fold": fold,
        "padding": padding,
    }


def value_window(ref: Ref, real: bool, view: View, height: int, width: int) -> dict[str, Any]:
    """The page of values that holds `view["at"]`. With no row axis, the line is wrapped."""
    plane, at = _plane(tensor_as(ref, real).numpy(), view), view["at"]
    column = 0 if view["columns"] is None else at[view["columns"]]
    if view["rows"] is None:
        start = column - column % (height * width)
        rows = range(start, min(start + height * width, plane.shape[1]), width)
        columns = range(min(width, plane.shape[1]))
        lines = [plane[0, row : row + width] for row in rows]
    else:
        top, left = at[view["rows"]] // height * height, column // width * width
        rows = range(top, min(top + height, plane.shape[0]))
        columns = range(left, min(left + width, plane.shape[1]))
        lines = list(plane[top : top + height, left : left + width])
    cells = [[" ".join(map(exact, np.atleast_1d(cell))) for cell in line] for line in lines]
    return {"rows": list(rows), "columns": list(columns), "cells": cells}


def value_at(ref: Ref, real: bool, view: View) -> str:
    """The place that the view is at, and what is there."""
    place = [":" if axis == view["colour"] else str(at) for axis, at in enumerate(view["at"])]
    return f"[{', '.join(place)}] = {value_window(ref, real, view, 1, 1)['cells'][0][0]}"


def _has_alpha(array: Array, axis: int) -> bool:
    """Only as image files store it: a feature map's fourth channel would hide the others."""
    return bool(array.dtype == np.uint8 and array.shape[axis:] == (4,))


def _plane(array: Array, view: View) -> Array:
    """A view of `[rows, columns]`, or `[rows, columns, colour]`."""
    kept = [axis for axis in (view["rows"], view["columns"], view["colour"]) if axis is not None]
    others: Any = (*(index for axis, index in enumerate(view["at"]) if axis not in kept), ...)
    plane: Array = np.moveaxis(array, kept, range(-len(kept), 0))[others]
    return np.atleast_1d(plane)[np.newaxis] if view["rows"] is None else plane


def _drawn(array: Array, view: View) -> Array:
    plane = as_numbers(_plane(array, view))
    return plane if view["colour"] is None or _has_alpha(array, view["colour"]) else plane[..., :3]


def _extent(plane: Array) -> tuple[Any, Any, Array | None]:
    """The least and the greatest finite value and, unless all are finite, which are."""
    low, high = plane.min(), plane.max()
    if np.isfinite([low, high]).all():
        return low, high, None
    finite = np.isfinite(plane)
    low, high = plane.min(initial=np.inf, where=finite), plane.max(initial=-np.inf, where=finite)
    return (low, high, finite) if low <= high else (0.0, 0.0, finite)


def _flaws(finite: Array, fold: int, steps: list[int]) -> Array:
    """For each pixel, whether any value that it stands for is NaN or infinite."""
    flawed: Array = ~(finite.all(axis=2) if finite.ndim == 3 else finite)
    if fold:
        flawed = np.pad(flawed[0], (0, -flawed.shape[1] % fold)).reshape(-1, fold)
    for axis, step in enumerate(steps):
        flawed = np.logical_or.reduceat(flawed, np.arange(0, flawed.shape[axis], step), axis)
    return flawed


def _scaled(values: Array, low: Any, high: Any, top: int) -> Array:
    if isinstance(low, np.integer) and low.dtype == values.dtype:
        levels = above(values, low, 1) * (top / (int(high) - int(low) or 1))
    else:
        unit = unit_for(low, high)
        low, high = float(low) / unit, float(high) / unit
        levels = (np.divide(values, unit, dtype=np.float64) - low) * (top / (high - low or 1.0))
    scaled: Array = np.rint(np.nan_to_num(levels, posinf=0, neginf=0)).astype(np.uint8)
    return scaled


def _legend(low: Any, high: Any) -> dict[str, str]:
    digits = digits_within(low, high)
    ends = {"low": low, "high": high}
    return {
        key: exact(end) if isinstance(end, np.integer) else measure(end, digits)
        for key, end in ends.items()
    }


def _heat(values: Array, low: Any, high: Any, flawed: Array) -> dict[str, Any]:
    diverging = low < 0 < high or low == high == 0
    levels = _scaled(values, low, high, _TOP_LEVEL)
    if low == high:
        levels[...] = _TOP_LEVEL // 2
    levels[flawed] = _NOT_FINITE
    palette = "diverging" if diverging else "sequential"
    return {"palette": palette, "pixels": levels.tobytes(), **_legend(low, high)}


def _colours(values: Array, low: Any, high: Any, flawed: Array, are_bytes: bool) -> dict[str, Any]:
    if are_bytes:
        low, high = 0, 255
    elif low >= 0 and high <= 1:
        low, high = 0, 1
    rgba = np.full((*values.shape[:2], 4), 255, np.uint8)
    rgba[..., : values.shape[2]] = _scaled(values, low, high, 255)
    rgba[flawed] = (0, 200, 83, 255)
    return {"palette": None, "pixels": rgba.tobytes(), **_legend(low, high)}
