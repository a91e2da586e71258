"""Models built by hand, one a theme, for attributes and operators that the converter never writes.

An input whose name starts with "fixed" cannot have dynamic axes.
"""

import itertools

import numpy as np

from tests.ms_builder import NCHW

MODELS = {}
RELU, RELU6 = 1, 3
SAME, VALID, CEIL = 1, 2, 1


def model(build):
    MODELS[build.__name__] = build
    return build


def f32(*shape, seed=0):
    return np.random.RandomState(seed + sum(shape)).standard_normal(shape).astype(np.float32)


def i32(*shape, low=-9, high=10):
    return np.random.RandomState(sum(shape)).randint(low, high, shape).astype(np.int32)


def conv(weight, group=1, stride=(1, 1), dilation=(1, 1), pad_list=(0, 0, 0, 0), **others):
    """The attributes of a convolution with this weight."""
    channels = {"in_channel": weight.shape[3] * group, "out_channel": weight.shape[0]}
    geometry = {"kernel_size": weight.shape[1:3], "stride": stride, "dilation": dilation}
    return {"format": 1, "group": group, "pad_list": pad_list, **channels, **geometry, **others}


def lazy_image(b, *shape):
    """An image that the translator holds in NCHW, as after any convolution."""
    return b.node("MaxPoolFusion", b.input(f32(*shape)), kernel_size=[1, 1], strides=[1, 1])


@model
def activations(b):
    x = b.input(f32(3, 7) * 4)
    for kind in (1, 2, 3, 4, 5, 9, 10, 12, 13, 18, 19):
        b.output("Activation", x, activation_type=kind)
    b.output("Activation", x, activation_type=19, approximate=True)
    b.output("Activation", x, activation_type=3, min_val=-1, max_val=2, alpha=0.5)
    b.output("Activation", x, activation_type=13, alpha=0.2)
    b.output("Activation", x, activation_type=16, min_val=-2)
    b.output("Activation", b.input(i32(3, 7)), activation_type=1)
    b.output("PReLUFusion", b.input(f32(1, 2, 2, 3)), b.input(f32(3)))
    b.output("PReLUFusion", lazy_image(b, 1, 2, 3, 4), f32(4, 1, 1))


@model
def fused_activations(b):
    x, y = b.input(f32(2, 3, 4, 5) * 5), b.input(f32(5) * 3)
    for kind in (RELU, RELU6):
        for op in ("AddFusion", "MulFusion"):
            b.output(op, x, y, activation_type=kind)
        for op in ("AvgPoolFusion", "MaxPoolFusion"):
            b.output(op, x, kernel_size=[2, 1], strides=[1, 2], activation_type=kind)
        b.output("ScaleFusion", x, f32(5), f32(5), axis=-1, activation_type=kind)
        b.output("MatMulFusion", x, f32(5, 2), f32(2), activation_type=kind)
        b.output("FullConnection", x, f32(3, 20), activation_type=kind)


@model
def convolutions(b):
    x, weight = b.input(f32(1, 7, 8, 4)), f32(2, 3, 2, 4)
    for stride, dilation in [((1, 1), (2, 3)), ((2, 3), (2, 2)), ((4, 5), (1, 1))]:
        settings = conv(weight, 1, stride, dilation, (3, 0, 2, 1), pad_mode=SAME)
        b.output("Conv2DFusion", x, weight, f32(2), **settings)
    b.output("Conv2DFusion", x, weight, **conv(weight, pad_list=(2, 0, 0, 1), pad_mode=VALID))
    b.output("Conv2DFusion", x, weight, **conv(weight, pad_list=None, format=7))
    b.output("Conv2DFusion", x, b.input(weight, "fixed"), f32(2), **conv(weight))
    point, depthwise = f32(3, 1, 1, 4), f32(4, 3, 3, 1)
    b.output("Conv2DFusion", x, point, **conv(point, stride=(3, 4), pad_mode=SAME))
    b.output("Conv2DFusion", x, depthwise, **conv(depthwise, 4, (2, 2), pad_mode=SAME))


@model
def transposed_convolutions(b):
    x = b.input(f32(1, 3, 4, 2))

    def add(weight, group=1, **settings):
        channels = {"in_channel": 2, "out_channel": weight.shape[3] * group}
        settings = conv(weight, group, **{"output_paddings": (0, 0), **settings}) | channels
        b.output("Conv2dTransposeFusion", x, weight, f32(channels["out_channel"]), **settings)

    weight = f32(2, 3, 4, 3)
    add(weight, stride=(2, 3), pad_mode=SAME)
    add(weight, stride=(2, 2), dilation=(2, 1), pad_mode=SAME)
    add(weight, stride=(2, 2), pad_mode=SAME, output_paddings=(1, 1))
    add(weight, stride=(4, 5), pad_mode=SAME)
    add(weight, stride=(2, 1), pad_mode=VALID, pad_list=(1, 1, 1, 1))
    add(weight, stride=(2, 1), dilation=(2, 2), pad_mode=VALID)
    add(weight, stride=(2, 1), pad_list=(0, 1, 2, 0), output_paddings=(3, 2), activation_type=RELU6)
    add(weight, stride=(3, 2), pad=(1, 1, 1, 1), pad_list=None, output_paddings=None)
    add(f32(2, 3, 2, 1), 2, stride=(2, 2), pad_list=(1, 0, 0, 1))


@model
def pools(b):
    x = b.input(f32(1, 5, 8, 2))
    for op in ("AvgPoolFusion", "MaxPoolFusion"):
        b.output(op, x, kernel_size=[2, 3], strides=[2, 3], pad_mode=SAME, pad=[1, 1, 1, 1])
        b.output(op, x, kernel_size=[1, 2], strides=[3, 5], pad_mode=SAME)
        b.output(op, x, kernel_size=[7, 3], strides=[1, 1], pad_mode=SAME)
        b.output(op, x, kernel_size=[3, 3], strides=[2, 2], pad_mode=VALID, pad=[1, 0, 0, 2])
        b.output(op, x, kernel_size=[2, 3], strides=[2, 2], pad_mode=VALID, round_mode=CEIL)
        b.output(op, x, kernel_size=[3, 4], strides=[3, 3], pad=[1, 0, 1, 1], round_mode=CEIL)
        b.output(op, x, strides=[1, 1], is_global=True, activation_type=RELU)
    # The last window lies wholly in the padding.
    b.output("MaxPoolFusion", x, kernel_size=[2, 2], strides=[2, 3], pad=[1] * 4, round_mode=CEIL)
    b.output("MaxPoolFusion", x, kernel_size=[1, 1], strides=[3, 3], round_mode=CEIL)


@model
def matrices(b):
    x, matrix = b.input(f32(2, 3, 4)), b.input(f32(4, 3))
    for flip_a, flip_b in itertools.product((False, True), repeat=2):
        weight = f32(3 if flip_a else 4, 5)
        flags = {"transpose_a": flip_a, "transpose_b": flip_b}
        b.output("MatMulFusion", x, weight.T if flip_b else weight, f32(5), **flags)
        weight = f32(4 if flip_a else 3, 2)
        b.output("MatMulFusion", matrix, weight.T if flip_b else weight, f32(1, 2), **flags)
    b.output("MatMulFusion", x, x, transpose_b=True)
    b.output("FullConnection", x, f32(5, 12), f32(5), has_bias=True, use_axis=True, axis=1)
    b.output("FullConnection", x, f32(5, 4), f32(5), has_bias=True, use_axis=True, axis=2)
    b.output("FullConnection", x, f32(5, 6), axis=1)
    b.output("FullConnection", lazy_image(b, 2, 2, 3, 2), f32(3, 12), use_axis=True, axis=1)


@model
def scales(b):
    x = lazy_image(b, 2, 3, 4, 5)
    for axis, shape in [(0, (2,)), (1, (3, 4)), (-2, (4,)), (3, (5,)), (0, (2, 3, 4, 5))]:
        b.output("ScaleFusion", x, f32(*shape), f32(*shape, seed=1), axis=axis)
    b.output("ScaleFusion", x, b.input(f32(3)), axis=1)
    b.output("BiasAdd", x, f32(5), format=0)
    b.output("BiasAdd", b.input(f32(3, 4)), b.input(f32(4)))


@model
def normalisation(b):
    x = b.input(f32(2, 3, 4))
    for norm_axis, shape in [(1, (4,)), (0, (2, 3, 4)), (-1, (4,))]:
        axes = {"begin_norm_axis": norm_axis, "begin_params_axis": -len(shape)}
        b.output("LayerNormFusion", x, f32(*shape), f32(*shape, seed=1), epsilon=0.1, **axes)
    b.output("LayerNormFusion", x, f32(12), f32(12), begin_norm_axis=1, begin_params_axis=1)
    planar, image = b.input(f32(2, 3, 4, 3), format=NCHW), lazy_image(b, 2, 3, 4, 3)
    b.output("InstanceNorm", planar, f32(3), f32(3, seed=1), epsilon=0.01)
    b.output("InstanceNorm", image, f32(3), f32(3, seed=1))
    deep = b.input(f32(1, 2, 2, 8))
    for radius in (1, 2):
        b.output("LRN", deep, depth_radius=radius, bias=2, alpha=0.3, beta=0.6)
    for axis in range(-1, 3):
        b.output("Softmax", image, axis=[axis])
        b.output("LogSoftmax", image, axis=axis)


@model
def elementwise(b):
    x, y, positive = b.input(f32(2, 3, 5)), b.input(f32(3, 1)), b.input(abs(f32(3, 5)) + 0.1)
    for mode in range(3):
        b.output("Eltwise", x, y, mode=mode)
    b.output("Rsqrt", positive)
    b.output("PowFusion", positive, 1.5, scale=2, shift=0.5)
    b.output("PowFusion", x, [2.0], shift=-1)
    b.output("ExpFusion", x, base=-1, scale=1, shift=0)
    b.output("Mod", x, y)
    image = lazy_image(b, 1, 2, 3, 5)
    for other in (x, y, f32(5), f32(1, 2, 1, 1), f32(2, 1, 1, 1, 1), 2.0):
        b.output("SubFusion", other, image)
    ones = b.input((f32(3, 5) > 0).astype(np.float32))
    b.output("LogicalNot", ones)
    b.output("LogicalOr", ones, (f32(3, 5, seed=1) > 0).astype(np.float32))


@model
def integers(b):
    x, y = b.input(i32(3, 5)), b.input(np.int32([3, -2, 5, -7, 1]))
    for op in ("Mod", "Minimum", "Equal", "Less", "LessEqual", "Greater"):
        b.output(op, x, y)
    b.output("DivFusion", x, [-2])
    b.output("MulFusion", x, y, activation_type=RELU6)
    for mode in range(5):
        b.output("ReduceFusion", x, [1], mode=mode)
    b.output("CumSum", x, 0)
    b.output("TopKFusion", x, [2], axis=1, outputs=2)
    b.output("TileFusion", x, [2, 1])


@model
def casts(b):
    x, whole = b.input(f32(2, 5) * 3), b.input(i32(2, 5, low=-1, high=3))
    b.output("Cast", x, [34], dtype="int32")
    b.output("Cast", b.node("Floor", x), [30], dtype="bool")
    b.output("Cast", x, [35], dtype="int64")
    b.output("Cast", whole, [35], dtype="int64")
    b.output("Cast", b.input(f32(2, 5) > 0), [34], dtype="int32")


@model
def booleans(b):
    mask, x = b.input(f32(2, 3, 4) > -0.8), b.input(f32(2, 3, 4))
    b.output("Where", mask, x, 0.5)
    b.output("Where", mask)
    b.output("ReduceFusion", mask, [1], mode=7)
    b.output("Concat", mask, mask, axis=1)
    b.output("Gather", mask, [2, 0], [1])
    b.output("Reshape", mask, [0, -1])
    b.output("TileFusion", mask, [1, 2, 1])


@model
def resizes(b):
    x = b.input(f32(1, 5, 7, 2))
    for method, mode in itertools.product(range(3), repeat=2):
        settings = {"method": method, "coordinate_transform_mode": mode, "cubic_coeff": -0.75}
        for size in ([11, 4], [2, 9], [1.5, 1.5]):
            b.output("Resize", x, size, format=1, nearest_mode=4, **settings)
    b.output("Resize", x, format=1, new_height=3, new_width=8)
    b.output("Resize", x, [1, 6, 4, 2], format=1, new_height=3, new_width=8)
    b.output("Resize", x, [1.0, 0.5, 1.25, 1.0], format=1, method=1)
    b.output("Resize", x, [2], format=1, coordinate_transform_mode=1)
    b.output("Resize", x, [6, 9], format=1, method=2, cubic_coeff=-0.5, exclude_outside=1)
    # Some of these places are ties, which the order of the arithmetic decides.
    ties = b.input(f32(1, 14, 3, 1))
    b.output("Resize", ties, [33, 42], format=1, method=1, coordinate_transform_mode=1)


@model
def pads(b):
    x, image = b.input(f32(3, 4)), lazy_image(b, 1, 3, 4, 2)
    b.output("PadFusion", x, [2, 3, 4, 1], padding_mode=2)
    b.output("PadFusion", x, [2, 0, 1, 3], padding_mode=1)
    b.output("PadFusion", x, [1, 0, 0, 2], 7.0, constant_value=3)
    b.output("PadFusion", x, [0, 0, 0, 0])
    for mode in range(3):
        b.output("PadFusion", image, [[0, 0], [2, 1], [0, 3], [1, 0]], padding_mode=mode)


@model
def strided_slices(b):
    x = b.input(f32(3, 4, 5))
    b.output("StridedSlice", x, [1], [3], [1])
    b.output("StridedSlice", x, [1, 1, 1], [2, 3, 4], [1, 1, 2], begin_mask=5, end_mask=2)
    b.output("StridedSlice", x, [-1, 3, -4], [0, 0, 5], [1, -1, 1], shrink_axis_mask=1)
    b.output("StridedSlice", x, [0, -2], [3, -1], [1, 1], shrink_axis_mask=2)
    b.output("StridedSlice", x, [1, 2, 3], [2, 3, 4], [1, 1, 1], shrink_axis_mask=7)
    b.output("StridedSlice", x, [1, 0, 1], [3, 0, 3], [1, 1, 1], new_axis_mask=2)
    b.output("StridedSlice", x, [0, 1], [0, 3], [1, 1], ellipsis_mask=1)
    b.output("StridedSlice", x, [1, 1], [2, 3], [1, 2], ellipsis_mask=2)
    b.output(
        "StridedSlice", x, [0, 2, 0], [1, 3, 2], [1, 1, 1], new_axis_mask=1, shrink_axis_mask=2
    )
    b.output("StridedSlice", lazy_image(b, 1, 4, 5, 3), [0, 1, 0, 2], [1, 4, 5, 3], [1, 2, 2, 1])


@model
def slices(b):
    x, image = b.input(f32(3, 4, 5)), lazy_image(b, 2, 4, 5, 3)
    b.output("SliceFusion", x, [1, 0, 2], [2, -1, 2], axes=[0, 1, 2])
    b.output("SliceFusion", image, [0, 1, 2, 0], [-1, 2, -1, 2], axes=[0, 1, 2, 3])
    reference = b.input(f32(1, 2, 3, 2))
    b.output("Crop", image, reference, axis=1, offsets=[1, 2, 1])
    b.output("Crop", image, reference, axis=1, offsets=[1])
    b.output("Crop", image, f32(2, 4, 2, 3), axis=2, offsets=[3, 0])
    b.output("Split", x, outputs=3, output_num=3, size_splits=[1, 2, -1], axis=2)
    b.output("Split", x, outputs=2, output_num=2, axis=-2)
    b.output("Split", image, [1, 2], outputs=2, output_num=2, axis=3)
    b.output("Split", x, outputs=1, output_num=1)


@model
def computed_parameters(b):
    x, image = b.input(f32(3, 4)), b.input(f32(1, 3, 4, 2))
    pair, number = b.input([2, 3]), b.input(np.int32(3))
    b.output("TileFusion", x, pair)
    b.output("Reshape", x, b.input([2, -1, 2]))
    b.output("StridedSlice", x, b.input([0, 1]), pair, [0, 1], [1, 1])
    b.output("SliceFusion", x, b.input([1, 0]), pair, axes=[0, 1])
    b.output("PadFusion", x, b.input([1, 0, 2, 1]), b.input(np.float32(2)))
    b.output("Resize", image, pair, format=1)
    b.output("Resize", image, b.input([1.5, 2.0]), format=1, method=1)
    b.output("TopKFusion", x, b.input([2]), axis=1, outputs=2)
    b.output("ConstantOfShape", pair, data_type=34, value=[7], dtype="int32")
    b.output("BroadcastTo", b.input(f32(3)), pair)
    b.output("Range", np.int32(-2), number, np.int32(2))
    b.output("OneHot", pair, 4, [0.0, 1.0], axis=-1)


@model
def shapes(b):
    x, image = b.input(f32(2, 1, 3)), lazy_image(b, 1, 2, 4, 4)
    for axis in (0, 2, -1):
        b.output("Stack", x, f32(2, 1, 3, seed=1), x, axis=axis)
    b.output("Stack", image, axis=1)
    b.output("Concat", image, f32(1, 2, 4, 1), image, axis=-1)
    b.output("Squeeze", x, axis=[-2])
    b.output("Unsqueeze", x, axis=[1, 4])
    b.output("Flatten", image, axis=3)
    b.output("Shape", image)
    b.output("TileFusion", x, [2, 3])
    b.output("TileFusion", x, [2, 1, 3], dims=[0, 1, 2])
    b.output("BroadcastTo", x, shape=[2, 2, 4, 3])
    b.output("BroadcastTo", x, [-1, 4, -1])
    b.output("DepthToSpace", image, block_size=2, format=1)
    b.output("SpaceToDepth", image, block_size=2, format=1)
    b.output("Range", 0.5, b.input(np.float32(-2)), -0.75)
    b.output("Range", b.input(np.int32(7)), 1, -2, d_type=43, start=1, limit=2, delta=3)


@model
def indexing(b):
    x, places = b.input(f32(3, 4, 2)), b.input([[0, 3, -1], [4, 99, -4]])
    b.output("Gather", x, places, [1])
    b.output("Gather", x, [1, 3], [0])
    b.output("Gather", b.input(i32(4)), places, [0])
    b.output("Gather", x, b.input(np.int32(1)), [2])
    b.output("GatherD", x, [-1], b.input(i32(3, 4, 3, low=0, high=2)))
    b.output("GatherNd", x, b.input([[[2], [0]]], "fixed"))
    b.output("GatherNd", x, [[2, 3, 1], [0, 1, 0]])
    b.output("ScatterNdUpdate", b.input(f32(3, 4)), [[2], [0]], f32(2, 4))
    for axis in (0, 1, -1):
        b.output("OneHot", places, 4, [0.5, 2.0], axis=axis)
        b.output("OneHot", places, 4, 0.5, 2.0, axis=axis)


@model
def reductions(b):
    x, image = b.input(f32(2, 3, 4)), lazy_image(b, 2, 3, 4, 5)
    for mode in (0, 1, 2, 3, 4, 8):
        b.output("ReduceFusion", image, [1, -1], mode=mode, coeff=3)
    for axes in ([1, 2], [0], 3, [2]):
        b.output("ReduceFusion", image, axes, mode=4)
    b.output("ReduceFusion", image, [2], mode=2, keep_dims=True)
    b.output("ReduceFusion", x, mode=4, keep_dims=True)
    b.output("ReduceFusion", x, [1], mode=4, reduce_to_end=True, coeff=0.5)
    b.output("ReduceFusion", x, [-2], mode=0, reduce_to_end=True)
    # These two overwrite their input on a device, so each has its own.
    b.output("ReduceFusion", b.input(f32(3, 4)), [1], mode=5)
    b.output("ReduceFusion", b.input(f32(3, 5)), [0], mode=6)
    for exclusive, reverse in itertools.product((False, True), repeat=2):
        b.output("CumSum", x, [-2], exclusive=exclusive, reverse=reverse)


@model
def selection(b):
    x, image = b.input(f32(2, 5, 4)), lazy_image(b, 1, 3, 4, 5)
    for keep, values in itertools.product((False, True), repeat=2):
        b.output("ArgMaxFusion", image, axis=-1, keep_dims=keep, out_max_value=values)
        b.output("ArgMaxFusion", x, axis=1, top_k=3, keep_dims=keep, out_max_value=values)
    b.output("ArgMaxFusion", b.input(np.float32([[1, 3, 3], [2, 2, 0]])), axis=1)
    b.output("ArgMaxFusion", x, axis=1, outputs=2)
    b.output("TopKFusion", x, [3], axis=1, sorted=False, outputs=2)
    b.output("TopKFusion", x, 2, axis=-1, largest=1, outputs=2)
    boxes = b.input(abs(f32(1, 8, 4)) + np.float32([0, 0, 1, 1]), "fixed_boxes")
    scores = b.input(abs(f32(1, 1, 8)))
    b.output("NonMaxSuppression", boxes, scores, [5], [0.3], [0.1], center_point_box=1)
    b.output("NonMaxSuppression", boxes, scores, [3], [0.2])


@model
def more_arithmetic(b):
    x, y = b.input(f32(2, 3, 4) * 3), b.input(f32(4))
    for op in ("SquaredDifference", "RealDiv", "FloorDiv", "FloorMod"):
        b.output(op, x, y)
    whole, divisors = b.input(i32(3, 4)), np.int32([2, -3, 4, -1])
    for op in ("FloorDiv", "FloorMod"):
        b.output(op, whole, divisors)
    for op in ("GreaterEqual", "NotEqual"):
        b.output(op, whole, i32(3, 4)[1], dtype="bool")
    b.output("Square", x)
    b.output("Log1p", b.input(abs(f32(2, 3))))
    b.output("AddN", x, f32(2, 3, 4, seed=1), x)
    b.output("Select", b.input(f32(2, 3, 4) > 0), b.input(f32(2, 3, 4)), f32(2, 3, 4, seed=1))
    b.output("Clip", x, min=0, max=6)
    b.output("GLU", x, axis=2)
    b.output("GLU", b.input(f32(2, 4, 3)), axis=1)
    b.output("PReLUFusion", lazy_image(b, 1, 2, 3, 4), f32(1, 1, 4), channel_shared=True)


@model
def more_normalisation(b):
    gamma, beta, mean, variance = f32(4), f32(4, seed=1), f32(4, seed=2), abs(f32(4, seed=3))
    for x in (lazy_image(b, 2, 3, 5, 4), b.input(f32(3, 4))):
        b.output("FusedBatchNorm", x, gamma, beta, mean, variance, epsilon=0.01)
        b.output("BatchNorm", x, mean, variance, epsilon=0.1)
        b.output("L2NormalizeFusion", x, axis=[-1], activation_type=RELU)
    b.output("L2NormalizeFusion", x, axis=[0, 1], epsilon=100)
    b.output("L2NormalizeFusion", b.input(f32(2, 3) / 1e4), axis=[1])


@model
def more_shapes(b):
    x = b.input(f32(2, 3, 4))
    for axis in (0, -1, [2]):
        b.output("ExpandDims", x, axis)
    b.output("Size", x, dtype="int32")
    b.output("Rank", x)
    b.output("OnesLike", x)
    b.output("ZerosLike", x)
    b.output("Fill", b.input([2.5]), [2, 3])
    b.output("Unstack", x, axis=1, outputs=3)
    b.output("ReverseV2", x, axis=[0, -1])
    b.output("ReverseSequence", x, [2, 4], seq_dim=2, batch_dim=0)
    b.output("ReverseSequence", x, [3, 1, 2, 3], seq_dim=1, batch_dim=2)
    b.output("ReduceFusion", x, [1], mode=4, reduce_to_end=True, keep_dims=True)
    depthwise = f32(4, 3, 3, 1)
    settings = conv(depthwise, 4, pad_mode=SAME) | {"group": 0}
    b.output("Conv2DFusion", b.input(f32(1, 4, 5, 4)), depthwise, f32(4), **settings)


@model
def blocks(b):
    x, batch, margins = b.input(f32(2, 4, 5, 3)), b.input(f32(12, 2, 3, 2)), [[2, 0], [0, 1]]
    b.output("SpaceToBatch", x, block_size=[2, 3], paddings=margins)
    b.output("SpaceToBatchND", x, block_shape=[3, 2], paddings=margins)
    b.output("SpaceToBatchND", x, [3, 2], margins)
    b.output("BatchToSpace", batch, block_size=[2, 3], crops=margins)
    b.output("BatchToSpace", batch, [3, 2], margins)


@model
def more_indexing(b):
    x = b.input(f32(2, 3, 4))
    b.output("ScatterNd", [[2], [0]], b.input(f32(2, 3)), [4, 3])
    b.output("Unique", b.input(np.float32([3, 1, 3, 2, 1])), outputs=2)
    b.output("ArgMinFusion", x, axis=1, top_k=1)
    b.output("ArgMinFusion", x, axis=-1, top_k=2, out_max_value=True)
    b.output("Triu", x, 1)
    b.output("Tril", x, -1)


@model
def gated_recurrence(b):
    x = b.input(f32(4, 2, 3))
    for count in (1, 2):
        weights = f32(count, 48, 3), f32(count, 48, 16) / 4, f32(count, 96), f32(count, 2, 16)
        b.output("GRU", x, *weights, bidirectional=count == 2, outputs=2)
    single = b.input(f32(4, 1, 3))
    b.output("GRU", single, *weights[:3], f32(2, 1, 16), [3], bidirectional=True, outputs=2)


@model
def detections(b):
    boxes = b.input(f32(1, 12, 4), "fixed_boxes")
    scores = b.input(np.round(abs(f32(1, 12, 4)) * 64) / 128, "fixed_scores")
    anchors = abs(f32(12, 4)) / 4 + np.float32([0, 0, 0.4, 0.4])
    settings = {"scale": [10, 8, 5, 4], "nms_iou_threshold": 0.4, "num_classes": 3}
    settings |= {"detections_per_class": 3, "outputs": 4}
    for regular, most, classes, least in [
        *itertools.product((False, True), (3, 11), (1, 2), [0.25]),
        *itertools.product((False, True), [3], [1], [9]),
    ]:
        settings |= {"use_regular_nms": regular, "nms_score_threshold": least}
        settings |= {"max_detections": most, "max_classes_per_detection": classes}
        b.output("DetectionPostProcess", boxes, scores, anchors, **settings)


@model
def dynamic_quantisation(b):
    x = b.input(f32(3, 8))
    weight = b.constant(i32(4, 8).astype(np.int8))
    weight.quant_params = [(0.1, 0), (0.2, 0), (0.3, 0), (0.05, 0)]
    for symmetric in (False, True):
        steps = [b.tensor(dtype="int8")]
        b.node("DynamicQuant", x, symmetric=symmetric, dst_type=32, quant_type=6, outputs=steps)
        b.output("MatMulFusion", *steps, weight, f32(4), transpose_b=True, quant_type=6)


@model
def fixed_point(b):
    """Multipliers are large here, so that rounding once would show in many elements."""

    def on_grid(slot, *params):
        slot.quant_params = params
        return slot

    def add(op, *inputs, grid=(0.11, -20), **attributes):
        result = on_grid(b.tensor(dtype="int8"), grid)
        b.output(op, *inputs, outputs=[result], quant_type=5, **attributes)

    def weighted(op, x, shape, scales, **attributes):
        weight = on_grid(b.constant(i32(*shape).astype(np.int8)), *[(each, 0) for each in scales])
        bias = on_grid(b.constant(i32(shape[0]) * 9), *[(each * 0.05, 0) for each in scales])
        for activation in (0, RELU):
            add(op, x, weight, bias, activation_type=activation, **attributes)

    x = on_grid(b.input(i32(1, 6, 8, 16).astype(np.int8)), (0.05, 2))
    scales = np.linspace(0.03, 0.47, 16) * 1.01234
    for shape, group in [((16, 3, 3, 16), 1), ((16, 1, 1, 16), 1), ((16, 3, 3, 1), 16)]:
        weighted("Conv2DFusion", x, shape, scales, **conv(np.empty(shape), group, pad_mode=SAME))
    for rows in (1, 5):
        matrix = on_grid(b.input(i32(rows, 16).astype(np.int8), f"fixed{rows}"), (0.05, 2))
        weighted("FullConnection", matrix, (32, 16), [0.31234], has_bias=True)
    add("AvgPoolFusion", x, grid=(0.05, 2), kernel_size=[2, 2], strides=[2, 2])
    image = on_grid(b.input(i32(1, 2, 3, 32).astype(np.int8), "fixed_image"), (0.05, 2))
    add("ReduceFusion", image, [1, 2], grid=(0.01234, -20))


@model
def odd_attributes(b):
    x, whole = b.input(f32(2, 3, 4) * 3), b.input(i32(2, 3, 4))
    b.output("LRN", b.input(f32(1, 2, 2, 8)), depth_radius=1, bias=2, beta=0.5)
    b.output("Clip", x, min=-1, max=2)
    b.output("Clip", whole, min=-1, max=2, dtype="int32")
    b.output("ReverseV2", x, [2], axis=[1])
    b.output("ReduceFusion", x, reduce_to_end=True, keep_dims=True)
