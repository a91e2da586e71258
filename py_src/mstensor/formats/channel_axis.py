"""A weight's channel axis, which a model does not store: it follows from the consuming operator."""

import re
from collections.abc import Sequence
from typing import Any

from ..dtypes import NUMPY_DTYPES, DataType
from .generated import model_generated as schema
from .nodes import Node
from .tensor_table import TensorTable

_INDEX_TYPES = (DataType.NUMBER_TYPE_INT32, DataType.NUMBER_TYPE_INT64)


def converter_release(version: str) -> tuple[int, int]:
    """Major and minor number. An unknown version counts as the oldest, as in the runtime."""
    match = re.match(r"MindSpore Lite (\d{1,9})\.?(\d{0,9})", version)
    return (int(match[1]), int(match[2] or 0)) if match else (0, 0)


def channel_axis(
    node: Node, position: int, tables: Sequence[TensorTable], release: tuple[int, int]
) -> int:
    """The axis for the node's input at `position`; a negative one counts from the end."""
    if node.type == "MatMulFusion" and position < 2 and node.table:
        matmul = _attributes(schema.MatMulFusion(), node)
        is_last = matmul.TransposeA() if position == 0 else not matmul.TransposeB()
        return int(is_last) if release < (1, 6) else -1 if is_last else -2
    if node.type == "Conv2dTransposeFusion" and release >= (1, 8) and node.table:
        conv = _attributes(schema.Conv2dTransposeFusion(), node)
        return 0 if conv.InChannel() == conv.OutChannel() == conv.Group() else -1
    if node.type == "Gather" and release >= (1, 6) and len(node.inputs) == 3:
        axis = tables[node.inputs[2]]
        if axis.data_type in _INDEX_TYPES:
            size = NUMPY_DTYPES[DataType(axis.data_type)].itemsize
            return int.from_bytes(axis.data[:size], "little", signed=True)
    if node.type == "QuantDTypeCast" and node.table:
        return int(_attributes(schema.QuantDTypeCast(), node).Axis())
    return 0


def _attributes(accessor: Any, node: Node) -> Any:
    accessor._tab = node.table
    return accessor
