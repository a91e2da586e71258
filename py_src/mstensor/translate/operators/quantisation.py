"""Operators that begin and end the quantised parts of a graph."""

import numpy as np

from ...dtypes import DataType
from ..arithmetic import apply, floats, scalar, select
from ..graph import FLOAT, Value
from ..registry import flag, ignored, integer, only, operator
from ..steps import DynamicSteps, Grid, quantise
from .reductions import reduce

_INT8 = DataType.NUMBER_TYPE_INT8.value
# What a device takes for the range of a tensor whose elements are all equal.
_LEAST_RANGE = 0.01


@operator("QuantDTypeCast", src_t=integer(), dst_t=integer(), axis=ignored())
def convert(x: Value) -> Value:
    """Its tensors say what is to be done, and that is done around every operator."""
    return floats(x)


@operator(
    "DynamicQuant",
    symmetric=flag(),
    dst_type=only(integer(_INT8), _INT8),
    activation_channel=only(flag(), False),
    prefer_axis=ignored(),
    transpose=ignored(),
    prefer_axes=ignored(),
)
def quantise_dynamically(x: Value, *, symmetric: bool) -> DynamicSteps:
    low, high = (reduce(op, floats(x), range(x.rank), False) for op in ("ReduceMin", "ReduceMax"))
    if symmetric:
        span = apply("Mul", apply("Max", apply("Neg", low), high), 255 / 127)
    else:
        span = apply("Sub", high, low)
    scale = apply("Div", select(apply("Greater", span, 0), span, scalar(span, _LEAST_RANGE)), 255)
    first = scalar(x, -128) if symmetric else apply("Round", apply("Div", low, scale))
    counted = apply("Sub", apply("Div", x, scale), first)
    stored = quantise(counted, Grid(np.ones((), FLOAT), np.array(0))).stored
    return DynamicSteps(stored, scale, apply("Mul", first, scale))
