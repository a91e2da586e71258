"""A weight's channel axis, which a model does not store: it follows from the consuming operator."""

import re
from collections.abc import Sequence

from ..dtypes import NUMPY_DTYPES, DataType
from .nodes import Node
from .tensor_table import TensorTable

_INDEX_TYPES = (DataType.NUMBER_TYPE_INT32, DataType.NUMBER_TYPE_INT64)
# Slots of MatMulFusion, of Conv2dTransposeFusion and of QuantDTypeCast.
_TRANSPOSE_A, _TRANSPOSE_B = 0, 1
_GROUP_AND_CHANNELS = (8, 9, 10)
_CAST_AXIS = 2


def converter_release(version: str) -> tuple[int, int]:
    """Major and minor number. An unknown version counts as the oldest, as in the runtime."""
    match = re.match(r"MindSpore Lite (\d{1,9})\.?(\d{0,9})", version)
    return (int(match[1]), int(match[2] or 0)) if match else (0, 0)


def channel_axis(
    node: Node, position: int, tables: Sequence[TensorTable], release: tuple[int, int]
) -> int:
    """The axis for the node's input at `position`; a negative one counts from the end."""
    read = node.table.scalar
    if node.type == "MatMulFusion" and position < 2:
        is_last = read(_TRANSPOSE_A, "?") if position == 0 else not read(_TRANSPOSE_B, "?")
        return int(is_last) if release < (1, 6) else -1 if is_last else -2
    if node.type == "Conv2dTransposeFusion" and release >= (1, 8):
        is_depthwise = len({read(slot, "q") for slot in _GROUP_AND_CHANNELS}) == 1
        return 0 if is_depthwise else -1
    if node.type == "Gather" and release >= (1, 6) and len(node.inputs) == 3:
        axis = tables[node.inputs[2]]
        if axis.data_type in _INDEX_TYPES:
            size = NUMPY_DTYPES[DataType(axis.data_type)].itemsize
            return int.from_bytes(axis.data[:size], "little", signed=True)
    return int(read(_CAST_AXIS, "q")) if node.type == "QuantDTypeCast" else 0
