"""Statistics and the histogram, block by block, so that a large tensor is never copied whole."""

import asyncio
import math
from collections.abc import AsyncIterator
from typing import Any

import numpy as np

from .library import Array, Ref, tensor_as
from .text import digits_within, exact, measure

_BLOCK_ELEMENTS = 2**16
_BLOCKS_BETWEEN_PAUSES = 32
_BINS = 64
# Values that differ by less than this share of their size are plotted as offsets from the least.
_NARROW = 1e-4
_MAX_INTEGER_BINS = 256

_summaries: dict[tuple[Ref, bool], dict[str, Any]] = {}


async def block_slices(size: int) -> AsyncIterator[slice]:
    """Pauses now and then, so that the page's other questions are answered meanwhile."""
    for number, start in enumerate(range(0, size, _BLOCK_ELEMENTS), 1):
        yield slice(start, start + _BLOCK_ELEMENTS)
        if number % _BLOCKS_BETWEEN_PAUSES == 0:
            await asyncio.sleep(0)


async def _blocks(array: Array) -> AsyncIterator[Array]:
    flat = array.reshape(-1)
    async for part in block_slices(flat.size):
        yield as_numbers(flat[part])


def as_numbers(array: Array) -> Array:
    """A cast, not a view: any byte but 0 is true."""
    return array.astype(np.uint8) if array.dtype == bool else array


def _finite_part(array: Array) -> Array:
    if array.dtype.kind != "f":
        return array
    finite = np.isfinite(array)
    return array if finite.all() else array[finite]


def unit_for(*magnitudes: Any) -> float:
    """A power of two to divide by, so that squares and sums neither overflow nor vanish."""
    return math.ldexp(0.5, math.frexp(max(abs(float(each)) for each in magnitudes))[1])


async def summarise(ref: Ref, real: bool) -> dict[str, Any]:
    """Min, max, mean, std and histogram are those of the finite values."""
    array = tensor_as(ref, real).numpy()
    if array.size <= _BLOCK_ELEMENTS * _BLOCKS_BETWEEN_PAUSES:
        return await _summary(array)
    if (ref, real) not in _summaries:
        _summaries[ref, real] = await _summary(array)
    return _summaries[ref, real]


async def _summary(array: Array) -> dict[str, Any]:
    lows, highs, count, nans = [], [], 0, 0
    async for block in _blocks(array):
        finite = _finite_part(block)
        count += finite.size
        if finite.size < block.size:
            nans += int(np.count_nonzero(np.isnan(block)))
        if finite.size:
            lows.append(finite.min())
            highs.append(finite.max())
    counts = {"nans": nans, "infinities": array.size - count - nans}
    if not count:
        return counts
    low, high = min(lows), max(highs)
    return counts | {"min": exact(low), "max": exact(high)} | await _distribution(array, low, high)


async def _distribution(array: Array, low: Any, high: Any) -> dict[str, Any]:
    is_float = array.dtype.kind == "f"
    unit = unit_for(low, high) if is_float else 1.0
    span = float(high) / unit - float(low) / unit if is_float else int(high) - int(low)
    if is_float:
        bins, width = (_BINS, span / _BINS) if span else (1, 1.0)
    else:
        # Whole numbers of values in each bar, or the bars would ripple.
        width = 1 if span < _MAX_INTEGER_BINS else span // _BINS + 1
        bins = int(span // width) + 1
    histogram = np.zeros(bins, np.int64)
    count, mean, squares, sums = 0, 0.0, 0.0, []
    async for whole in _blocks(array):
        block = _finite_part(whole)
        if not block.size:
            continue
        # The mean is not taken from the offsets, where one near zero would be rounding noise.
        sums.append(np.divide(block, unit, dtype=np.float64).sum())
        offsets = above(block, low, unit)
        places = np.minimum((offsets / float(width)).astype(np.int32), bins - 1)
        histogram += np.bincount(places, minlength=bins)
        # Chan's update, which merges the blocks' moments without cancellation.
        block_mean = float(offsets.mean())
        offsets -= block_mean
        step, share = block_mean - mean, block.size / (count + block.size)
        squares += float(np.square(offsets, out=offsets).sum()) + step * step * count * share
        mean += step * share
        count += block.size
    centres = (np.arange(bins) + 0.5 * (is_float and span > 0)) * float(width)
    is_narrow = span < abs(float(low) / unit) * _NARROW and (span > 0 or abs(float(low)) >= 1e6)
    if not is_narrow:
        centres += float(low) / unit
    return {
        "mean": measure(math.fsum(sums) / count * unit, digits_within(low, high)),
        "std": measure(math.sqrt(squares / count) * unit),
        "histogram": {
            "origin": exact(low) if is_narrow else None,
            "centres": (centres * unit).tolist(),
            "counts": histogram.tolist(),
        },
    }


def above(block: Array, low: Any, unit: float) -> Array:
    """`block - low` in float64. Integers are subtracted first, which keeps 64-bit ones exact."""
    offsets: Array
    if block.dtype.kind == "f":
        offsets = np.divide(block, unit, dtype=np.float64)
        offsets -= float(low) / unit
    else:
        offsets = (block - low).view(f"u{block.itemsize}").astype(np.float64)
    return offsets
