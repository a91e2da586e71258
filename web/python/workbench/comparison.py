"""How far one tensor's real values are from another's."""

import math
from typing import Any

import numpy as np

from .difference import difference, gap_between
from .library import Array, Ref, tensor_as
from .summary import block_slices, blocks, finite_part, unit_for
from .text import measure
from .transfer import WritePiece, send_tensors


async def compare(first: Ref, second: Ref, write_piece: WritePiece) -> dict[str, Any]:
    """Sends `first - second` too."""
    figures = await measure_gap(first, second)
    await send_tensors([difference(tensor_as(first, True), tensor_as(second, True))], write_piece)
    return figures


async def measure_gap(first: Ref, second: Ref) -> dict[str, Any]:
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
    with np.errstate(all="ignore"):
        return await _measure(a, b)


async def _measure(a: Array, b: Array) -> dict[str, Any]:
    unit_a, unit_b = await _unit(a), await _unit(b)
    unit = max(unit_a, unit_b)
    sums = np.zeros(5)
    largest, largest_at, differing, skipped = 0.0, 0, 0, 0
    async for part in block_slices(a.size):
        x, y = a.reshape(-1)[part], b.reshape(-1)[part]
        gap = gap_between(x, y)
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
