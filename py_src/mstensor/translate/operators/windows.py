"""The geometry of a window that slides over the H and W axes of an NCHW tensor."""

from collections.abc import Sequence
from typing import NamedTuple

from ...errors import FormatError
from ..arithmetic import apply
from ..graph import Value, emit
from ..registry import choice
from ..vectors import join, size_of

PAD_MODE = choice("PAD", "SAME", "VALID")


class Slide(NamedTuple):
    """One axis. `before` and `after` are None where they depend on a dynamic length."""

    extent: int
    stride: int
    before: int | None
    after: int | None
    windows: int | None


def pair(values: Sequence[int], what: str, least: int = 1) -> tuple[int, int]:
    if len(values) != 2 or min(values) < least:
        raise FormatError(f"expected {what} as two integers from {least} up, got {list(values)}")
    return values[0], values[1]


def pad_pairs(pads: Sequence[int]) -> tuple[tuple[int, int], tuple[int, int]]:
    """(top, bottom) and (left, right)."""
    if len(pads) not in (0, 4) or min(pads, default=0) < 0:
        raise FormatError(f"expected four pads from 0 up, got {list(pads)}")
    top, bottom, left, right = pads or (0, 0, 0, 0)
    return (top, bottom), (left, right)


def slide_same(length: int | None, extent: int, stride: int) -> Slide:
    if length is None and stride > 1 and extent > 1:
        return Slide(extent, stride, None, None, None)
    count = None if length is None else -(-length // stride)
    total = max(extent - 1 - ((length or 1) - 1) % stride, 0)
    return Slide(extent, stride, total // 2, total - total // 2, count)


def slide_padded(length: int | None, extent: int, stride: int, before: int, after: int) -> Slide:
    count = None if length is None else (length + before + after - extent) // stride + 1
    return Slide(extent, stride, before, after, count)


def fixed_pads(slides: Sequence[Slide]) -> tuple[int, ...] | None:
    """The pads in ONNX's order, unless one of them depends on a dynamic length."""
    pads = [slide.before for slide in slides] + [slide.after for slide in slides]
    return None if None in pads else tuple(pad or 0 for pad in pads)


def pad_explicitly(x: Value, slides: Sequence[Slide], fill: Value) -> Value:
    """Pad with a node of its own, for what the engine's operators cannot pad themselves."""
    befores, afters = [], []
    for axis, slide in enumerate(slides, start=2):
        if slide.before is None or slide.after is None:
            overhang = apply("Mod", apply("Sub", size_of(x, axis), 1), slide.stride, fmod=1)
            total = apply("Max", apply("Sub", x.graph.integers([slide.extent - 1]), overhang), 0)
            befores.append(apply("Div", total, 2))
            afters.append(apply("Sub", total, befores[-1]))
        else:
            befores.append(x.graph.integers([slide.before]))
            afters.append(x.graph.integers([slide.after]))
    untouched = x.graph.integers([0, 0])
    pads = join([untouched, *befores, untouched, *afters])
    return emit("Pad", [x, pads, fill], (*x.shape[:2], None, None))
