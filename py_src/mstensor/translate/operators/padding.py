"""Padding."""

import numpy as np

from ...errors import FormatError
from ..arithmetic import apply, cast, numbers
from ..dims import replaced
from ..graph import FLOAT, Value, emit
from ..layout import inverse, peel, reshape, transpose
from ..registry import choice, ignored, operator, real
from ..vectors import count_up, entries, pick, size_of, vector


@operator(
    "PadFusion",
    paddings=ignored(),
    padding_mode=choice("constant", "reflect", "symmetric"),
    constant_value=real(),
)
def pad(
    x: Value,
    amounts: Value,
    fill: Value | None = None,
    *,
    padding_mode: str,
    constant_value: float,
) -> Value:
    amounts = vector(amounts, "the amounts")
    listed = entries(amounts, "the amounts")
    if len(listed) != 2 * x.rank:
        raise FormatError(f"expected {2 * x.rank} amounts for rank {x.rank}, got {len(listed)}")
    y, order = peel(numbers(x))
    befores = [2 * axis for axis in inverse(order)]
    dims = [
        _padded_length(length, listed[at], listed[at + 1], padding_mode)
        for length, at in zip(y.shape, befores, strict=True)
    ]
    if padding_mode == "symmetric":
        for axis, at in enumerate(befores):
            if listed[at : at + 2] != [0, 0]:
                places = _mirrored(size_of(y, axis), pick(amounts, [at]), pick(amounts, [at + 1]))
                y = emit("Gather", [y, places], replaced(y.shape, axis, dims[axis]), axis=axis)
    elif any(amount != 0 for amount in listed):
        inputs = [y, pick(amounts, befores + [at + 1 for at in befores])]
        if padding_mode == "constant":
            fill = fill or x.graph.constant(np.array(constant_value, FLOAT))
            inputs.append(cast(reshape(fill, []), y.dtype))
        y = emit("Pad", inputs, dims, mode=padding_mode)
    return cast(transpose(y, order), x.dtype)


def _padded_length(
    length: int | None, before: int | None, after: int | None, mode: str
) -> int | None:
    if length is None or before is None or after is None:
        return None
    limit = length - (mode == "reflect")
    if mode != "constant" and not 0 <= min(before, after) <= max(before, after) <= limit:
        raise FormatError(f"expected {mode} amounts from 0 to {limit}, got {before} and {after}")
    return before + length + after


def _mirrored(length: Value, before: Value, after: Value) -> Value:
    """For each place of the padded axis, the index that it copies."""
    places = count_up(apply("Neg", before), apply("Add", length, after), length.graph.integers(1))
    reflected = apply("Sub", apply("Neg", places), 1)
    past_the_end = apply("Add", reflected, apply("Mul", length, 2))
    return apply("Min", apply("Max", places, reflected), past_the_end)
