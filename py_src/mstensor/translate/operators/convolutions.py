"""Convolutions. Files hold NHWC data and the engine wants NCHW."""

from collections.abc import Sequence

from ...errors import FormatError
from ..arithmetic import apply, floats, scalar
from ..dims import agree
from ..graph import FLOAT, INT32, Value, emit
from ..layout import TO_NCHW, TO_NHWC, reshape, transpose
from ..registry import ignored, integer, integers, operator
from .activations import FUSED, activate
from .windows import (
    PAD_MODE,
    fixed_pads,
    pad_explicitly,
    pad_pairs,
    pair,
    slide_padded,
    slide_same,
)


def _weight(weight: Value, kernel_size: Sequence[int], group: int) -> tuple[Value, list[int]]:
    """The weight as ONNX has it, and its shape."""
    weight = transpose(weight, TO_NCHW)
    shape = [length for length in weight.shape if length]
    if len(shape) != 4:
        raise FormatError(f"expected a weight of fixed shape, got {list(weight.shape)}")
    if min(kernel_size, default=0) > 0 and list(kernel_size) != shape[2:]:
        raise FormatError(f"kernel_size is {list(kernel_size)}, but the weight's is {shape[2:]}")
    if group < 1 or shape[0] % group:
        raise FormatError(f"expected a group that divides {shape[0]} channels, got {group}")
    return weight, shape


def _bias(bias: Value | None, channels: int) -> list[Value]:
    return [] if bias is None else [reshape(floats(bias), [channels])]


@operator(
    "Conv2DFusion",
    format=ignored(),
    kernel_size=integers(),
    stride=integers(),
    dilation=integers(),
    pad_mode=PAD_MODE,
    pad_list=integers(),
    mode=ignored(),
    group=integer(),
    in_channel=ignored(),
    out_channel=ignored(),
    activation_type=FUSED,
)
def convolution(
    x: Value,
    weight: Value,
    bias: Value | None = None,
    *,
    kernel_size: Sequence[int],
    stride: Sequence[int],
    dilation: Sequence[int],
    pad_mode: str,
    pad_list: Sequence[int],
    group: int,
    activation_type: str,
    zero_points: Sequence[Value],
) -> Value:
    if not zero_points:
        x, weight = floats(x), floats(weight)
    x = transpose(x, TO_NCHW)
    # A group of 0 stands for depthwise.
    group = group or weight.shape[weight.axis(0)] or 0
    weight, (channels, depth, *kernel) = _weight(weight, kernel_size, group)
    agree([x.shape[1], depth * group], "the channels of the input and the weight")
    strides, dilations = pair(stride, "stride"), pair(dilation, "dilation")
    slides = []
    for axis, length in enumerate(x.shape[2:]):
        extent = (kernel[axis] - 1) * dilations[axis] + 1
        if pad_mode == "SAME":
            slides.append(slide_same(length, extent, strides[axis]))
        else:
            slides.append(slide_padded(length, extent, strides[axis], *pad_pairs(pad_list)[axis]))
    if any(slide.windows is not None and slide.windows < 1 for slide in slides):
        raise FormatError(f"a kernel of {kernel} does not fit an input of {list(x.shape[2:])}")
    pads = fixed_pads(slides)
    if not pads:
        x = pad_explicitly(x, slides, zero_points[0] if zero_points else scalar(x, 0))
    y = emit(
        "ConvInteger" if zero_points else "Conv",
        [x, weight, *(zero_points or _bias(bias, channels))],
        (x.shape[0], channels, *(slide.windows for slide in slides)),
        dtype=INT32 if zero_points else FLOAT,
        pads=pads or (0, 0, 0, 0),
        strides=strides,
        dilations=dilations,
        group=group,
    )
    return transpose(activate(y, activation_type), TO_NHWC)


@operator(
    "Conv2dTransposeFusion",
    format=ignored(),
    kernel_size=integers(),
    stride=integers(),
    dilation=integers(),
    pad_mode=PAD_MODE,
    pad=ignored(),
    pad_list=integers(),
    mode=ignored(),
    group=integer(),
    in_channel=ignored(),
    out_channel=ignored(),
    activation_type=FUSED,
    output_paddings=integers(),
)
def transposed_convolution(
    x: Value,
    weight: Value,
    bias: Value | None = None,
    *,
    kernel_size: Sequence[int],
    stride: Sequence[int],
    dilation: Sequence[int],
    pad_mode: str,
    pad_list: Sequence[int],
    group: int,
    activation_type: str,
    output_paddings: Sequence[int],
) -> Value:
    x = transpose(floats(x), TO_NCHW)
    weight, (depth, group_channels, *kernel) = _weight(floats(weight), kernel_size, group)
    agree([x.shape[1], depth], "the channels of the input and the weight")
    strides, dilations = pair(stride, "stride"), pair(dilation, "dilation")
    extras = pair(output_paddings or (0, 0), "output_paddings", least=0)
    # What is trimmed from the full result. A negative trim at the end extends it.
    starts, ends, lengths = [], [], []
    for axis, length in enumerate(x.shape[2:]):
        extent = (kernel[axis] - 1) * dilations[axis] + 1
        if pad_mode == "SAME":
            total = extent - strides[axis] - extras[axis]
            start = max(total // 2, 0)
        elif pad_mode == "VALID":
            start, total = 0, extent - kernel[axis] - extras[axis]
        else:
            start, end = pad_pairs(pad_list)[axis]
            total = start + end - extras[axis]
        starts.append(start)
        ends.append(total - start)
        lengths.append(None if length is None else (length - 1) * strides[axis] + extent - total)
    channels = group_channels * group
    dims = (x.shape[0], channels, *lengths)
    pads = (*starts, *(max(end, 0) for end in ends))
    growth = tuple(max(-end, 0) for end in ends)
    inputs, biases = [x, weight], _bias(bias, channels)

    def spread(inputs: list[Value], extra: tuple[int, ...]) -> Value:
        return emit(
            "ConvTranspose",
            inputs,
            dims if extra == growth else (*dims[:2], None, None),
            strides=strides,
            dilations=dilations,
            group=group,
            pads=pads,
            output_padding=extra,
        )

    if all(extra < step for extra, step in zip(growth, strides, strict=True)):
        y = spread(inputs + biases, growth)
    else:
        # ONNX extends by less than a stride only.
        y = emit("Pad", [spread(inputs, (0, 0)), x.graph.integers([0] * 6 + [*growth])], dims)
        for each in biases:
            y = apply("Add", y, reshape(each, [channels, 1, 1]))
    return transpose(activate(y, activation_type), TO_NHWC)
