"""What a file holds, as plain data for JSON."""

import math
from collections.abc import Sequence
from typing import Any

from ..dtypes import Format
from ..ops.quantisation import is_quantised
from ..tensor import Tensor
from .ms import ModelFile, TensorEntry
from .weights import type_name


def summarise_tensors(tensors: Sequence[Tensor], kind: str) -> dict[str, Any]:
    return {"kind": kind, "tensors": [_row(tensor, is_quantised(tensor)) for tensor in tensors]}


def summarise_model(model: ModelFile) -> dict[str, Any]:
    rows = [
        _row(entry, entry.is_quantised)
        | {"constant": entry.is_constant, "encoding": entry.encoding, "problem": entry.problem}
        for entry in model.tensors
    ]
    return {
        "kind": "ms",
        "name": model.name,
        "version": model.version,
        "inputs": [rows[entry.index] for entry in model.inputs],
        "outputs": [rows[entry.index] for entry in model.outputs],
        "nodes": [
            {"name": node.name, "type": node.type, "inputs": node.inputs, "outputs": node.outputs}
            for node in model.nodes
        ],
        "tensors": rows,
    }


def _row(tensor: Tensor | TensorEntry, quantised: bool) -> dict[str, Any]:
    return {
        "name": tensor.name,
        "shape": tensor.shape,
        "dtype": type_name(tensor.dtype),
        "format": tensor.format.name if isinstance(tensor.format, Format) else str(tensor.format),
        "size": tensor.data_size,
        "quantisation": _quantisation(tensor) if quantised else None,
    }


def _quantisation(tensor: Tensor | TensorEntry) -> dict[str, Any]:
    params = tensor.quant_params
    return {
        "num_bits": params[0].num_bits,
        "axis": tensor.quant_axis,
        # JSON has no NaN and no infinity.
        "scales": [param.scale if math.isfinite(param.scale) else None for param in params],
        "zero_points": [param.zero_point for param in params],
    }
