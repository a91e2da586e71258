"""The metadata of an open file: its tensors and, for a model, its graph."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mstensor import DataType, Format, ModelFile, QuantParam, Tensor
from mstensor.layers import layout_of

from .library import Model, Ref, is_quantised, omissions, sources, tensor_at
from .text import measure


def describe_source(source: int) -> dict[str, Any]:
    held = sources[source]
    if not isinstance(held, Model):
        rows = [_tensor_row(*each) for each in enumerate(held)]
        return {"tensors": rows, "graph": None, "omissions": omissions[source]}
    constants = [entry.index for entry in held.file.tensors if entry.is_constant]
    return {
        "tensors": [_entry_row(held.file, index) for index in constants],
        "graph": _graph(held.file),
        "omissions": [],
    }


def quant_rows(ref: Ref) -> list[list[str]]:
    """Scale, zero point, bits, variance correction and mean correction of each quant param."""
    return [
        [
            measure(param.scale),
            str(param.zero_point),
            str(param.num_bits),
            measure(param.var_corr),
            measure(param.mean_corr),
        ]
        for param in tensor_at(ref).quant_params
    ]


def dtype_name(dtype: DataType | int) -> str:
    if isinstance(dtype, DataType) and dtype is not DataType.TYPE_UNKNOWN:
        return dtype.name.removeprefix("NUMBER_TYPE_").lower()
    return f"type {int(dtype)}"


def _graph(model: ModelFile) -> dict[str, Any]:
    return {
        "version": model.version,
        "inputs": [
            _entry_row(model, entry.index) | {"layout": layout_of(entry)} for entry in model.inputs
        ],
        "outputs": [_entry_row(model, entry.index) for entry in model.outputs],
        "operators": [
            {
                "number": number,
                "name": node.name,
                "type": node.type,
                "inputs": [model.tensors[index].name or f"#{index}" for index in node.inputs],
                "weights": [index for index in node.inputs if model.tensors[index].is_constant],
                "outputs": [model.tensors[index].name or f"#{index}" for index in node.outputs],
            }
            for number, node in enumerate(model.nodes)
        ],
    }


def _tensor_row(index: int, tensor: Tensor) -> dict[str, Any]:
    params = tensor.quant_params if is_quantised(tensor) else ()
    return _row(index, tensor.name, tensor.shape, tensor.dtype, tensor.format) | {
        "quantisation": _quantisation(params, tensor.quant_axis)
    }


def _entry_row(model: ModelFile, index: int) -> dict[str, Any]:
    entry = model.tensors[index]
    params = entry.quant_params if entry.is_quantised else ()
    return _row(index, entry.name, entry.shape, entry.dtype, entry.format) | {
        "quantisation": _quantisation(params, entry.quant_axis),
        "problem": entry.problem,
    }


def _row(
    index: int, name: str, shape: Sequence[int] | None, dtype: DataType | int, format: Format | int
) -> dict[str, Any]:
    type_name = dtype_name(dtype)
    count = 0 if shape is None else math.prod(max(length, 0) for length in shape)
    item_size = 0 if type_name.startswith("type") else np.dtype(type_name).itemsize
    return {
        "index": index,
        "name": name,
        "shape": shape,
        "dtype": type_name,
        "dtypeNumber": int(dtype),
        "format": format.name if isinstance(format, Format) else f"format {format}",
        "formatNumber": int(format),
        # As floats, since a damaged model's sizes would arrive as bigints.
        "elementNum": float(min(count, 2**64)),
        "dataSize": float(min(count * item_size, 2**64)),
    }


def _quantisation(params: Sequence[QuantParam], axis: int | None) -> str:
    if not params:
        return ""
    return f"{params[0].num_bits}-bit " + ("per tensor" if axis is None else f"along axis {axis}")
