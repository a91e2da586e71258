"""How far one tensor's real values are from another's."""

import math
from typing import Any

import numpy as np

from mstensor import Tensor

from .library import Array, Ref, tensor_as
from .summary import blocks, finite_part, unit_for
from .text import measure
from .transfer import WritePiece, send_tensors


async def compare(first: Ref, second: Ref, write_piece: WritePiece) -> dict[str, Any]:
    """Sends `first - second`. The figures are over the places where both are finite."""
    tensor, other = tensor_as(first, True), tensor_as(second, True)
    a, b = tensor.numpy(), other.numpy()
    if a.squeeze().shape != b.squeeze().shape:
        raise ValueError(
            f"expected the same shape, but {tensor.name!r} is {list(a.shape)} and {other.name!r} "
            f"is {list(b.shape)}; reshape or transpose one in Python"
        )
    if not a.size:
        raise ValueError(f"{tensor.name!r} is empty: there is nothing to compare")
    difference = np.empty(a.shape, np.result_type(a, b, np.float32))
    with np.errstate(all="ignore"):
        figures = _measure(a, b, difference)
    await send_tensors([Tensor(difference, name="difference", format=tensor.format)], write_piece)
    return figures


def _measure(a: Array, b: Array, difference: Array) -> dict[str, Any]:
    unit_a, unit_b = _unit(a), _unit(b)
    unit = max(unit_a, unit_b)
    sums = np.zeros(5)
    largest, largest_at, start, differing, skipped = 0.0, 0, 0, 0, 0
    for x, y, out in zip(blocks(a), blocks(b), blocks(difference), strict=True):
        gap = _subtract(x, y)
        # The same NaN or infinity on both sides is no difference.
        gap[(x == y) | (np.isnan(x) & np.isnan(y))] = 0
        out[...] = gap
        differing += int(np.count_nonzero(gap))
        usable = np.isfinite(x) & np.isfinite(y)
        if not usable.all():
            skipped += x.size - int(np.count_nonzero(usable))
            x, y, gap = (np.where(usable, each, 0) for each in (x, y, gap))
        gap = np.abs(gap)
        place = int(gap.argmax())
        if gap[place] > largest:
            largest, largest_at = float(gap[place]), start + place
        x, y = np.divide(x, unit_a, dtype=np.float64), np.divide(y, unit_b, dtype=np.float64)
        gap /= unit
        sums += [(x * y).sum(), (x * x).sum(), (y * y).sum(), gap.sum(), (gap * gap).sum()]
        start += x.size
    product, energy_a, energy_b, total, squares = sums.tolist()
    count, norms = a.size - skipped, math.sqrt(energy_a * energy_b)
    return {
        "largest": measure(largest) if count else "undefined",
        "largestAt": [int(index) for index in np.unravel_index(largest_at, a.shape)],
        "mean": measure(total / count * unit) if count else "undefined",
        "rms": measure(math.sqrt(squares / count) * unit) if count else "undefined",
        "cosine": f"{product / norms:.8f}" if norms else "undefined",
        "differing": differing,
        "skipped": skipped,
    }


def _unit(array: Array) -> float:
    parts = [part for part in map(finite_part, blocks(array)) if part.size]
    return unit_for(0, *(part.min() for part in parts), *(part.max() for part in parts))


def _subtract(x: Array, y: Array) -> Array:
    gap: Array = np.subtract(x, y, dtype=np.float64)
    if x.dtype.kind in "iu" and y.dtype.kind in "iu" and 8 in (x.itemsize, y.itemsize):
        # float64 rounds such integers, so a small gap is taken from their wrapping difference.
        wrapped = (x.astype(np.uint64) - y.astype(np.uint64)).view(np.int64)
        gap = np.where(np.abs(gap) < 2.0**62, wrapped, gap)
    return gap
