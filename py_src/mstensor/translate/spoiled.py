"""Quantised nodes that the converter spoils. No device runs them, and what they say is wrong."""

from collections.abc import Mapping, Sequence

from ..errors import FormatError, label
from ..formats.ms import Node, TensorEntry
from .steps import OFFSETS

_REMEDY = "convert a model in which this operator stays in floats"
# The scale and zero point that TFLite fixes for a sigmoid's result.
_SIGMOID = (1 / 256, -128)


def check_node(
    node: Node, attributes: Mapping[str, object], tensors: Sequence[TensorEntry]
) -> None:
    inputs, result = [tensors[index] for index in node.inputs], tensors[node.outputs[0]]
    grids = [_grid(entry) for entry in inputs if entry.is_quantised and not entry.is_constant]
    if not grids or node.type == "QuantDTypeCast":
        return
    for entry in inputs:
        if entry.is_constant and entry.dtype in OFFSETS and not entry.quant_params:
            raise FormatError(f"{label(entry.name)} has lost its quant params; {_REMEDY}")
    if not result.is_quantised:
        return
    scale, zero = _grid(result)
    if not node.quant_type and (scale, zero + 128) in grids and result.dtype == inputs[0].dtype:
        raise FormatError(f"the converter has moved its zero point by 128; {_REMEDY}")
    if attributes.get("activation_type") == "SWISH" and (scale, zero) == _SIGMOID:
        raise FormatError(f"the converter has given SWISH the range of its sigmoid; {_REMEDY}")


def _grid(entry: TensorEntry) -> tuple[float, int]:
    return entry.quant_params[0].scale, entry.quant_params[0].zero_point
