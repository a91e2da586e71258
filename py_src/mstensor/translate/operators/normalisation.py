"""Normalisation layers and softmax."""

from collections.abc import Sequence

from ...dtypes import Format
from ...errors import FormatError
from ..arithmetic import apply, floats, scalar
from ..dims import agree, product
from ..graph import Value, emit
from ..layout import TO_NCHW, TO_NHWC, peel, regroup, reshape, reshaped_dims, transpose
from ..registry import flag, ignored, integer, integers, only, operator, real, text
from ..vectors import join, shape_of, size_of
from .activations import FUSED, activate
from .matrices import scale
from .reductions import reduce


@operator("InstanceNorm", epsilon=real())
def instance_norm(
    x: Value, gamma: Value, beta: Value, *, epsilon: float, input_format: int
) -> Value:
    if input_format not in (Format.NCHW, Format.NHWC):
        raise FormatError("expected an input labelled NCHW or NHWC")
    there, back = (TO_NCHW, TO_NHWC) if input_format == Format.NHWC else (range(4), range(4))
    x = transpose(floats(x), there)
    parameters = [reshape(floats(each), [-1]) for each in (gamma, beta)]
    agree([x.shape[1], *(each.shape[0] for each in parameters)], "the channel counts")
    y = emit("InstanceNormalization", [x, *parameters], x.shape, epsilon=epsilon)
    return transpose(y, back)


@operator("FusedBatchNorm", epsilon=real(1e-4), momentum=ignored(), mode=ignored())
def fused_batch_norm(
    x: Value, gamma: Value, beta: Value, mean: Value, variance: Value, *, epsilon: float
) -> list[Value]:
    """Along the last axis. The further outputs, which are for training, repeat the inputs."""
    flat = [reshape(floats(each), [-1]) for each in (gamma, beta, mean, variance)]
    factor = apply("Div", flat[0], apply("Sqrt", apply("Add", flat[3], epsilon)))
    offset = apply("Sub", flat[1], apply("Mul", flat[2], factor))
    y = scale(x, factor, offset, axis=-1, activation_type="NO_ACTIVATION")
    return [y, gamma, beta, mean, variance]


@operator("BatchNorm", epsilon=real(), format=ignored(), is_training=only(flag(), False))
def batch_norm(x: Value, mean: Value, variance: Value, *, epsilon: float) -> Value:
    return fused_batch_norm(x, scalar(x, 1), scalar(x, 0), mean, variance, epsilon=epsilon)[0]


@operator("GroupNormFusion", num_groups=integer(), epsilon=real(1e-5), affine=ignored())
def group_norm(x: Value, gamma: Value, beta: Value, *, num_groups: int, epsilon: float) -> Value:
    """The channels are axis 1."""
    channels = floats(x).shape[x.axis(1)]
    if num_groups < 1 or (channels or 0) % num_groups:
        raise FormatError(f"expected num_groups to divide {channels} channels, got {num_groups}")
    lengths = join([size_of(x, 0), x.graph.integers([num_groups, -1])])
    groups = regroup("Reshape", x, lengths, (x.shape[0], num_groups, None))
    y = regroup("Reshape", _standardise(groups, [2], epsilon), shape_of(x), x.shape)
    gamma, beta = reshape(gamma, [-1]), reshape(beta, [-1])
    return scale(y, gamma, beta, axis=1, activation_type="NO_ACTIVATION")


@operator("L2NormalizeFusion", axis=integers(), epsilon=real(), activation_type=FUSED)
def l2_normalise(x: Value, *, axis: Sequence[int], epsilon: float, activation_type: str) -> Value:
    squares = reduce("ReduceSumSquare", floats(x), axis or range(x.rank), keep_dims=True)
    # A device never takes a smaller epsilon.
    length = apply("Sqrt", apply("Max", squares, max(epsilon, 1e-6)))
    return activate(apply("Div", x, length), activation_type)


def _standardise(x: Value, axes: Sequence[int], epsilon: float) -> Value:
    centred = apply("Sub", x, reduce("ReduceMean", x, axes, keep_dims=True))
    variance = reduce("ReduceMean", apply("Mul", centred, centred), axes, keep_dims=True)
    return apply("Div", centred, apply("Sqrt", apply("Add", variance, epsilon)))


def _covering(x: Value, parameter: Value, axis: int) -> Value:
    """A parameter in the shape of the axes of `x` from `axis` on."""
    dims = x.shape[axis:]
    if parameter.shape == dims and product(dims) is not None:
        return floats(parameter)
    lengths = size_of(x, *range(axis, x.rank))
    return regroup("Reshape", floats(parameter), lengths, reshaped_dims(parameter, dims))


@operator(
    "LayerNormFusion",
    begin_norm_axis=integer(),
    epsilon=real(1e-5),
    elementwise_affine=ignored(),
    begin_params_axis=integer(),
)
def layer_norm(
    x: Value,
    gamma: Value,
    beta: Value,
    *,
    begin_norm_axis: int,
    epsilon: float,
    begin_params_axis: int,
) -> Value:
    axis, parameters_axis = floats(x).axis(begin_norm_axis), x.axis(begin_params_axis)
    gamma, beta = (_covering(x, each, parameters_axis) for each in (gamma, beta))
    if axis == parameters_axis:
        return emit("LayerNormalization", [x, gamma, beta], x.shape, axis=axis, epsilon=epsilon)
    standard = _standardise(x, range(axis, x.rank), epsilon)
    return apply("Add", apply("Mul", standard, gamma), beta)


@operator(
    "LRN",
    depth_radius=integer(),
    bias=real(),
    alpha=real(),
    beta=real(),
    norm_region=only(text(), "", "ACROSS_CHANNELS"),
)
def local_response_norm(
    x: Value, *, depth_radius: int, bias: float, alpha: float, beta: float
) -> Value:
    if depth_radius >= 0 and 0 in (alpha, beta):
        # The converter stores these for ONNX's defaults, and the engine refuses them.
        return apply("Div", floats(x), apply("Pow", scalar(x, bias), beta))
    if not (depth_radius >= 0 and alpha > 0 and beta > 0):
        raise FormatError(
            f"expected depth_radius from 0 up and positive alpha and beta, "
            f"got {depth_radius}, {alpha} and {beta}"
        )
    x, size = transpose(floats(x), TO_NCHW), 2 * depth_radius + 1
    y = emit("LRN", [x], x.shape, size=size, alpha=alpha * size, beta=beta, bias=bias)
    return transpose(y, TO_NHWC)


def _along_axis(op: str, x: Value, axis: int) -> Value:
    if x.dims is None or x.axis(axis) == x.rank - 1:
        return emit(op, [floats(x)], x.dims, axis=axis)
    stored, order = peel(floats(x))
    return transpose(emit(op, [stored], stored.shape, axis=order[axis]), order)


@operator("Softmax", axis=integers())
def softmax(x: Value, *, axis: Sequence[int]) -> Value:
    if len(axis) != 1:
        raise FormatError(f"expected one axis, got {list(axis)}")
    return _along_axis("Softmax", x, axis[0])


@operator("LogSoftmax", axis=integer())
def log_softmax(x: Value, *, axis: int) -> Value:
    return _along_axis("LogSoftmax", x, axis)
