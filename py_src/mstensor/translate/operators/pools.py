"""Maximum and average pools."""

from collections.abc import Sequence

import numpy as np

from ...errors import FormatError
from ..arithmetic import apply, floats, scalar
from ..graph import FLOAT, Value, emit
from ..layout import TO_NCHW, TO_NHWC, transpose
from ..registry import choice, flag, ignored, integers, operator
from ..vectors import join, size_of
from .activations import FUSED, activate
from .windows import (
    PAD_MODE,
    Slide,
    fixed_pads,
    pad_explicitly,
    pad_pairs,
    pair,
    slide_padded,
    slide_same,
)


def _declare(name: str, op: str) -> None:
    @operator(
        name,
        kernel_size=integers(),
        strides=integers(),
        pad=integers(),
        pad_mode=PAD_MODE,
        round_mode=choice("FLOOR", "CEIL"),
        format=ignored(),
        is_global=flag(),
        activation_type=FUSED,
    )
    def pool(
        x: Value,
        *,
        kernel_size: Sequence[int],
        strides: Sequence[int],
        pad: Sequence[int],
        pad_mode: str,
        round_mode: str,
        is_global: bool,
        activation_type: str,
    ) -> Value:
        x = transpose(floats(x), TO_NCHW)
        if is_global:
            y = emit(f"Global{op}", [x], (*x.shape[:2], 1, 1))
        else:
            kernel, steps = pair(kernel_size, "kernel_size"), pair(strides, "strides")
            slides = [
                slide_same(length, kernel[axis], steps[axis])
                if pad_mode == "SAME"
                else _slide(length, kernel[axis], steps[axis], *pad_pairs(pad)[axis], round_mode)
                for axis, length in enumerate(x.shape[2:])
            ]
            y = _pool(op, x, slides)
        return transpose(activate(y, activation_type), TO_NHWC)


_declare("AvgPoolFusion", "AveragePool")
_declare("MaxPoolFusion", "MaxPool")


def _slide(
    length: int | None, extent: int, stride: int, before: int, after: int, round_mode: str
) -> Slide:
    # ONNX's ceil_mode drops a last window that lies in the padding, so round up by padding more.
    if round_mode == "CEIL":
        after += stride - 1
    slide = slide_padded(length, extent, stride, before, after)
    if length is None or slide.windows is None:
        return slide
    count = max(slide.windows, 1)
    reach = (count - 1) * stride + extent - before
    return slide._replace(after=max(reach - length, 0), windows=count)


def _pool(op: str, x: Value, slides: Sequence[Slide]) -> Value:
    def run(source: Value, pads: tuple[int, ...] = (0, 0, 0, 0)) -> Value:
        return emit(
            op,
            [source],
            (*source.shape[:2], *(slide.windows for slide in slides)),
            kernel_shape=tuple(slide.extent for slide in slides),
            strides=tuple(slide.stride for slide in slides),
            pads=pads,
        )

    pads = fixed_pads(slides)
    if pads and all(pad < slide.extent for pad, slide in zip(pads, [*slides] * 2, strict=True)):
        return run(x, pads)
    if op == "MaxPool":
        return run(pad_explicitly(x, slides, scalar(x, float(np.finfo(FLOAT).min))))
    if None not in x.shape[2:]:
        raise FormatError("a window lies wholly in the padding, so it has no average")
    # Divide by the share of each window that is not padding.
    plane = join([x.graph.integers([1, 1]), size_of(x, 2, 3)])
    ones = emit("Expand", [scalar(x, 1), plane], (1, 1, *x.shape[2:]))
    sums, shares = (run(pad_explicitly(each, slides, scalar(x, 0))) for each in (x, ones))
    return apply("Div", sums, shares)
