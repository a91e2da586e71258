"""How far one tensor's real values are from another's."""

import math
from typing import Any

import numpy as np

from mstensor import Tensor

from .library import Array, Ref, tensor_as
from .summary import block_slices, blocks, finite_part, unit_for
from .text import measure
from .transfer import WritePiece, send_tensors


async def compare(first: Ref, second: Ref, write_piece: WritePiece) -> dict[str, Any]:
    """Sends `first - second` too."""
    figures, difference = await _compared(first, second)
    await send_tensors([difference], write_piece)
    return figures


async def measure_gap(first: Ref, second: Ref) -> dict[str, Any]:
    return (await _compared(first, second))[0]


async def _compared(first: Ref, second: Ref) -> tuple[dict[str, Any], Tensor]:
    """The figures are over the places where both are finite."""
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
        figures = await _measure(a, b, difference)
    return figures, Tensor(difference, name="difference", format=tensor.format)


async def _measure(a: Array, b: Array, difference: Array) -> dict[str, Any]:
    unit_a, unit_b = await _unit(a), await _unit(b)
    unit = max(unit_a, unit_b)
    sums = np.zeros(5)
    largest, largest_at, differing, skipped = 0.0, 0, 0, 0
    async for part in block_slices(a.size):
        x, y, out = (each.reshape(-1)[part] for each in (a, b, difference))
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
            largest, largest_at = float(gap[place]), part.start + place
        x, y = np.divide(x, unit_a, dtype=np.float64), np.divide(y, unit_b, dtype=np.float64)
        gap /= unit
        sums += [(x * y).sum(), (x * x).sum(), (y * y).sum(), gap.sum(), (gap * gap).sum()]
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


async def _unit(array: Array) -> float:
    parts = (finite_part(block) async for block in blocks(array))
    return unit_for(
        *[end async for part in parts for end in (part.min(initial=0), part.max(initial=0))]
    )


def _subtract(x: Array, y: Array) -> Array:
    gap: Array = np.subtract(x, y, dtype=np.float64)
    if x.dtype.kind in "iu" and y.dtype.kind in "iu" and 8 in (x.itemsize, y.itemsize):
        # float64 rounds such integers, so a small gap is taken from their wrapping difference.
        wrapped = (x.astype(np.uint64) - y.astype(np.uint64)).view(np.int64)
        gap = np.where(np.abs(gap) < 2.0**62, wrapped, gap)
    return gap
