"""How far one tensor's real values are from another's."""

import math
from typing import Any

import numpy as np

from mstensor.layers import Distance

from .difference import difference
from .library import Ref, tensor_as
from .summary import block_slices
from .text import measure
from .transfer import WritePiece, send_tensors


async def compare(first: Ref, second: Ref, name: str, write_piece: WritePiece) -> dict[str, Any]:
    """Sends `first - second` too, under that name."""
    figures = await measure_gap(first, second)
    gaps = difference(tensor_as(first, True), tensor_as(second, True), name)
    await send_tensors([gaps], write_piece)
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
    distance = Distance()
    async for part in block_slices(a.size):
        distance.add(a.reshape(-1)[part], b.reshape(-1)[part])
    figures = {"largest": distance.largest, "mean": distance.mean, "rms": distance.rms}
    is_measured = distance.skipped < a.size
    return {key: measure(each) if is_measured else "undefined" for key, each in figures.items()} | {
        "largestAt": [int(index) for index in np.unravel_index(distance.largest_at, a.shape)],
        "cosine": "undefined" if math.isnan(distance.cosine) else f"{distance.cosine:.8f}",
        "differing": distance.differing,
        "skipped": distance.skipped,
    }
