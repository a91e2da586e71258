"""The schema's Tensor table, which models and records share, as plain values."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import flatbuffers
import numpy as np

from ..dtypes import Array, DataType, Format
from ..limits import MAX_QUANT_PARAMS, MAX_RANK, MAX_TENSORS
from ..quant_param import QuantParam
from .flatbuffer import Table
from .refusals import check_limit

# The slots of the schema's Tensor.
_NODE_TYPE, _DATA_TYPE, _DIMS, _FORMAT, _REF_COUNT, _OFFSET, _DATA = range(7)
_QUANT_PARAMS, _QUANT_CLUSTERS, _NAME, _HUFFMAN_CODED, _COMPRESS_TYPE, _EXTERNAL_DATA = range(7, 13)
# The fields of its QuantParam in slot order, with their types.
_QUANT_FIELDS = {
    "scale": "d",
    "zero_point": "i",
    "min": "d",
    "max": "d",
    "narrow_range": "?",
    "num_bits": "i",
    "inited": "?",
    "var_corr": "f",
    "mean_corr": "f",
    "dst_dtype": "i",
    "round_type": "i",
    "multiplier": "i",
}
_QUANT_COLUMNS = [(code, getattr(QuantParam(), name)) for name, code in _QUANT_FIELDS.items()]
_WRITERS = {
    "?": flatbuffers.Builder.PrependBoolSlot,
    "i": flatbuffers.Builder.PrependInt32Slot,
    "f": flatbuffers.Builder.PrependFloat32Slot,
    "d": flatbuffers.Builder.PrependFloat64Slot,
}
_DATA_TYPES: dict[int, DataType] = {member.value: member for member in DataType}
_FORMATS: dict[int, Format] = {member.value: member for member in Format}


class ExternalData(NamedTuple):
    check_sum: str
    location: str
    offset: int
    length: int


@dataclass(slots=True)
class TensorTable:
    """Every field of the table. An absent vector is empty; an unknown enum value is an int."""

    name: str = ""
    data_type: DataType | int = DataType.TYPE_UNKNOWN
    dims: tuple[int, ...] = ()
    format: Format | int = Format.NCHW
    data: bytes | memoryview = b""
    quant_params: tuple[QuantParam, ...] = ()
    node_type: int = 0
    ref_count: int = 0
    offset: int = 0
    quant_clusters: Array = field(default_factory=lambda: np.empty(0, np.float32))
    huffman_coded: bool = False
    compress_type: int = 0
    external_data: tuple[ExternalData, ...] = ()


def parse_tables(tensors: Sequence[Table]) -> list[TensorTable]:
    """Copy out the fields; `data` stays a view."""
    params = sum(tensor.count(_QUANT_PARAMS) for tensor in tensors)
    check_limit(params, MAX_QUANT_PARAMS, "quant params in a file")
    return [_parse_table(tensor) for tensor in tensors]


def build_table(builder: flatbuffers.Builder, table: TensorTable) -> Any:
    """Write the table and return its offset. Empty vectors are left out, as upstream does."""
    params = [_build_quant_param(builder, param) for param in table.quant_params]
    external = [_build_external_data(builder, entry) for entry in table.external_data]
    clusters = table.quant_clusters
    offsets = {
        _DATA: table.data and builder.CreateByteVector(bytes(table.data)),
        _DIMS: table.dims and builder.CreateNumpyVector(np.array(table.dims, np.int32)),
        _QUANT_PARAMS: params and build_offsets(builder, params),
        _QUANT_CLUSTERS: clusters.size and builder.CreateNumpyVector(clusters),
        _EXTERNAL_DATA: external and build_offsets(builder, external),
        _NAME: builder.CreateString(table.name),
    }
    builder.StartObject(_EXTERNAL_DATA + 1)
    for slot, offset in offsets.items():
        builder.PrependUOffsetTRelativeSlot(slot, offset or 0, 0)
    builder.PrependInt32Slot(_NODE_TYPE, table.node_type, 0)
    builder.PrependInt32Slot(_DATA_TYPE, table.data_type, 0)
    builder.PrependInt32Slot(_FORMAT, table.format, 0)
    builder.PrependInt32Slot(_REF_COUNT, table.ref_count, 0)
    builder.PrependInt32Slot(_OFFSET, table.offset, 0)
    builder.PrependInt32Slot(_COMPRESS_TYPE, table.compress_type, 0)
    builder.PrependBoolSlot(_HUFFMAN_CODED, table.huffman_coded, False)
    return builder.EndObject()


def build_offsets(builder: flatbuffers.Builder, tables: Sequence[int]) -> Any:
    builder.StartVector(4, len(tables), 4)
    for table in reversed(tables):
        builder.PrependUOffsetTRelative(table)
    return builder.EndVector()


def _parse_table(tensor: Table) -> TensorTable:
    check_limit(tensor.count(_DIMS), MAX_RANK, "axes in a tensor")
    data_type, format = tensor.scalar(_DATA_TYPE, "i"), tensor.scalar(_FORMAT, "i")
    return TensorTable(
        name=tensor.text(_NAME),
        data_type=_DATA_TYPES.get(data_type, data_type),
        dims=tensor.numbers(_DIMS, "i"),
        format=_FORMATS.get(format, format),
        data=tensor.view(_DATA),
        quant_params=_parse_quant_params(tensor),
        node_type=tensor.scalar(_NODE_TYPE, "i"),
        ref_count=tensor.scalar(_REF_COUNT, "i"),
        offset=tensor.scalar(_OFFSET, "i"),
        quant_clusters=np.frombuffer(tensor.view(_QUANT_CLUSTERS, 4), "<f4").copy(),
        huffman_coded=tensor.scalar(_HUFFMAN_CODED, "?", False),
        compress_type=tensor.scalar(_COMPRESS_TYPE, "i"),
        external_data=_parse_external_data(tensor),
    )


def _parse_quant_params(tensor: Table) -> tuple[QuantParam, ...]:
    if not tensor.count(_QUANT_PARAMS):
        return ()
    columns = tensor.columns(_QUANT_PARAMS, _QUANT_COLUMNS)
    # A model has one for each channel. Filled field by field, they skip QuantParam's checks, which
    # whatever the table holds would pass, and which would be most of the time to open it.
    params = tuple([object.__new__(QuantParam) for _ in columns[0]])
    for name, column in zip(_QUANT_FIELDS, columns, strict=True):
        deque(map(getattr(QuantParam, name).__set__, params, column.tolist()), maxlen=0)
    return params


def _parse_external_data(tensor: Table) -> tuple[ExternalData, ...]:
    if not tensor.position(_EXTERNAL_DATA):
        return ()
    check_limit(tensor.count(_EXTERNAL_DATA), MAX_TENSORS, "external data entries")
    return tuple(
        ExternalData(each.text(0), each.text(1), each.scalar(2, "q"), each.scalar(3, "q", -1))
        for each in tensor.tables(_EXTERNAL_DATA, shared=False)
    )


def _build_quant_param(builder: flatbuffers.Builder, param: QuantParam) -> Any:
    builder.StartObject(len(_QUANT_FIELDS))
    for slot, name in enumerate(_QUANT_FIELDS):
        code, default = _QUANT_COLUMNS[slot]
        _WRITERS[code](builder, slot, getattr(param, name), default)
    return builder.EndObject()


def _build_external_data(builder: flatbuffers.Builder, entry: ExternalData) -> Any:
    texts = [builder.CreateString(each) for each in (entry.check_sum, entry.location)]
    builder.StartObject(len(entry))
    for slot, text in enumerate(texts):
        builder.PrependUOffsetTRelativeSlot(slot, text, 0)
    builder.PrependInt64Slot(2, entry.offset, 0)
    builder.PrependInt64Slot(3, entry.length, -1)
    return builder.EndObject()
