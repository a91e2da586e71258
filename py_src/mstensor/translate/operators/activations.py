"""Activation functions, as nodes of their own and fused into other operators."""

import math
from collections.abc import Callable

import numpy as np

from ...errors import FormatError
from ..arithmetic import apply, cast, floats, numbers, scalar
from ..dims import product
from ..graph import FLOAT, Value
from ..layout import reshape
from ..registry import choice, flag, ignored, only, operator, real

_TYPES = choice(
    *("NO_ACTIVATION", "RELU", "SIGMOID", "RELU6", "ELU", "LEAKY_RELU", "ABS", "RELU1"),
    *("SOFTSIGN", "SOFTPLUS", "TANH", "SELU", "HSWISH", "HSIGMOID", "THRESHOLDRELU", "LINEAR"),
    *("HARD_TANH", "SIGN", "SWISH", "GELU", "FAST_GELU"),
    CELU=27,
)
FUSED = only(_TYPES, "NO_ACTIVATION", "RELU", "RELU6")


def _relu(x: Value) -> Value:
    return apply("Relu", x) if x.dtype == FLOAT else apply("Max", numbers(x), 0)


def _relu6(x: Value) -> Value:
    return apply("Clip", x, 0, 6) if x.dtype == FLOAT else apply("Min", _relu(x), 6)


def _hard_sigmoid(x: Value) -> Value:
    return apply("HardSigmoid", x, alpha=1 / 6, beta=0.5)


def _gelu(x: Value, approximate: bool) -> Value:
    if approximate:
        cubic = apply("Add", x, apply("Mul", apply("Pow", x, 3), 0.044715))
        gate = apply("Tanh", apply("Mul", cubic, math.sqrt(2 / math.pi)))
    else:
        gate = apply("Erf", apply("Div", x, math.sqrt(2)))
    return apply("Mul", apply("Mul", x, apply("Add", gate, 1)), 0.5)


_PLAIN: dict[str, Callable[[Value], Value]] = {
    "RELU": _relu,
    "RELU6": _relu6,
    "SIGMOID": lambda x: apply("Sigmoid", x),
    "TANH": lambda x: apply("Tanh", x),
    "SOFTPLUS": lambda x: apply("Softplus", x),
    "SOFTSIGN": lambda x: apply("Softsign", x),
    "HSIGMOID": _hard_sigmoid,
    "HSWISH": lambda x: apply("Mul", x, _hard_sigmoid(x)),
    "SWISH": lambda x: apply("Mul", x, apply("Sigmoid", x)),
}


def activate(x: Value, fused: str) -> Value:
    return x if fused == "NO_ACTIVATION" else _PLAIN[fused](x)


@operator(
    "Activation",
    activation_type=only(_TYPES, *_PLAIN, "ELU", "LEAKY_RELU", "HARD_TANH", "GELU", "CELU"),
    alpha=real(),
    min_val=real(),
    max_val=real(),
    approximate=flag(),
    beta=real(),
)
def activation(
    x: Value,
    *,
    activation_type: str,
    alpha: float,
    min_val: float,
    max_val: float,
    approximate: bool,
    beta: float,
) -> Value:
    if activation_type not in ("RELU", "RELU6"):
        floats(x)
    match activation_type:
        case "ELU":
            return apply("Elu", x, alpha=alpha)
        case "CELU":
            return apply("Mul", apply("Elu", apply("Div", x, alpha)), alpha)
        # Only converters that store a beta mean their alpha.
        case "HSIGMOID" if beta:
            return apply("HardSigmoid", x, alpha=alpha, beta=beta)
        case "LEAKY_RELU":
            return apply("LeakyRelu", x, alpha=alpha)
        case "HARD_TANH":
            return apply("Clip", x, scalar(x, min_val), scalar(x, max_val))
        case "GELU":
            return _gelu(x, approximate)
    return _PLAIN[activation_type](x)


# From TFLite, channel_shared is set beside a slope for each channel. A device goes by the count.
@operator("PReLUFusion", channel_shared=ignored())
def prelu(x: Value, slope: Value) -> Value:
    count, channels = product(slope.shape), x.shape[x.axis(-1)]
    if count not in (1, None, channels) and channels is not None:
        raise FormatError(f"expected 1 or {channels} slopes, got {count}")
    return apply("PRelu", floats(x), reshape(floats(slope), [-1]))


@operator("Elu", alpha=real())
def elu(x: Value, *, alpha: float) -> Value:
    return apply("Elu", floats(x), alpha=alpha)


@operator("LeakyRelu", negative_slope=real())
def leaky_relu(x: Value, *, negative_slope: float) -> Value:
    return apply("LeakyRelu", floats(x), alpha=negative_slope)


@operator("Clip", highest=real(), lowest=real())
def clip(
    x: Value, low: Value | None = None, high: Value | None = None, *, highest: float, lowest: float
) -> Value:
    x = numbers(x)
    for op, given, stored in (("Max", low, lowest), ("Min", high, highest)):
        if given is None and x.dtype != FLOAT:
            limits = np.iinfo(x.dtype)
            stored = int(min(max(np.nan_to_num(stored).item(), limits.min), limits.max))
        x = apply(op, x, stored if given is None else cast(reshape(given, []), x.dtype))
    return x
