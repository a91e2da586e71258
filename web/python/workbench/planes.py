"""One plane of a tensor, as a picture or as a window of values."""

import math
from typing import Any, TypedDict

import numpy as np

from mstensor import Format

from .library import Array, Ref, tensor_as, tensor_at
from .summary import finite_part, unit_for
from .text import exact, measure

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


def default_view(ref: Ref) -> View:
    tensor = tensor_at(ref)
    shape = tensor.shape
    view = View(rows=None, columns=None, colour=None, at=[0] * len(shape))
    long_axes = [axis for axis, length in enumerate(shape) if length > 1]
    layouts = [_LAYOUTS[tensor.format]] if len(shape) == 4 and tensor.format in _LAYOUTS else []
    if len(long_axes) >= 3:
        first, second, third = long_axes[-3:]
        layouts += [(first, second, third), (second, third, first)]
    for rows, columns, channels in layouts:
        if min(shape[rows], shape[columns]) >= 8 and shape[channels] in (3, 4):
            return view | {"rows": rows, "columns": columns, "colour": channels}
    # The two longest axes show the most: a filter bank's channels, a feature map's pixels.
    axes = sorted(sorted(long_axes, key=lambda axis: shape[axis])[-2:])
    if len(shape) == 4 and tensor.format in _LAYOUTS:
        rows, columns, _ = _LAYOUTS[tensor.format]
        axes = [rows, columns] if min(shape[rows], shape[columns]) >= 8 else axes
    if len(axes) == 2:
        return view | {"rows": axes[0], "columns": axes[1]}
    return view | {"columns": axes[0] if axes else len(shape) - 1 if shape else None}


def picture(ref: Ref, real: bool, view: View) -> dict[str, Any]:
    """RGBA bytes for a view in colour; otherwise a level a pixel, for the page's palette."""
    plane, fold = _plane(tensor_as(ref, real).numpy(), view), 0
    length = plane.shape[1]
    if view["rows"] is None and length > _MAX_UNFOLDED:
        fold = 2 ** math.ceil(math.log2(length) / 2)
    height, width = (math.ceil(length / fold), fold) if fold else plane.shape[:2]
    steps = [math.ceil(side / _MAX_SIDE) for side in (height, width)]
    if fold:
        places = np.add.outer(
            np.arange(0, height, steps[0], dtype=np.int64) * fold, np.arange(0, width, steps[1])
        )
        shown = plane[0][np.minimum(places, length - 1).astype(np.intp)]
        padding = int(np.count_nonzero(places >= length))
    else:
        shown, padding = plane[:: steps[0], :: steps[1]], 0
    painted = _heat(shown) if view["colour"] is None else _colours(shown)
    return painted | {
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


def _plane(array: Array, view: View) -> Array:
    """A view of `[rows, columns]`, or `[rows, columns, colour]`."""
    kept = [axis for axis in (view["rows"], view["columns"], view["colour"]) if axis is not None]
    others: Any = (*(index for axis, index in enumerate(view["at"]) if axis not in kept), ...)
    plane: Array = np.moveaxis(array, kept, range(-len(kept), 0))[others]
    return np.atleast_1d(plane)[np.newaxis] if view["rows"] is None else plane


def _extent(values: Array) -> tuple[float, float]:
    finite = finite_part(values)
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def _scaled(values: Array, low: float, high: float, top: int) -> Array:
    unit = unit_for(low, high)
    span = high / unit - low / unit or 1.0
    levels = (np.divide(values, unit, dtype=np.float64) - low / unit) * (top / span)
    scaled: Array = np.rint(np.nan_to_num(levels, posinf=0, neginf=0)).astype(np.uint8)
    return scaled


def _heat(values: Array) -> dict[str, Any]:
    low, high = _extent(values)
    diverging = low < 0 < high or low == high == 0
    if diverging:
        high = max(high, -low)
        low = -high if high else 0.0
    levels = _scaled(values, low, high, _TOP_LEVEL)
    if low == high:
        levels[...] = _TOP_LEVEL // 2
    flawed = ~np.isfinite(values)
    levels[flawed] = _NOT_FINITE
    return {
        "palette": "diverging" if diverging else "sequential",
        "pixels": levels.tobytes(),
        "low": measure(low),
        "high": measure(high),
        "flawed": bool(flawed.any()),
    }


def _colours(values: Array) -> dict[str, Any]:
    low, high = _extent(values)
    if values.dtype == np.uint8:
        low, high = 0, 255
    elif low >= 0 and high <= 1:
        low, high = 0, 1
    rgba = np.full((*values.shape[:2], 4), 255, np.uint8)
    rgba[..., : values.shape[2]] = _scaled(values, low, high, 255)
    flawed = ~np.isfinite(values).all(axis=2)
    rgba[flawed] = (0, 200, 83, 255)
    return {
        "palette": None,
        "pixels": rgba.tobytes(),
        "low": measure(low),
        "high": measure(high),
        "flawed": bool(flawed.any()),
    }
