"""The schema's Tensor table, which models and records share, as plain values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import flatbuffers
import numpy as np

from ..dtypes import Array, DataType, Format
from ..limits import MAX_QUANT_PARAMS, MAX_RANK, MAX_TENSORS
from ..quant_param import QuantParam
from .flatbuffer import Verifier, columns, extent
from .generated import model_generated as schema
from .refusals import check_limit

_QUANT_PARAMS_SLOT, _NAME_SLOT = 7, 9
# In slot order: our name for the field, how it is stored, and its generated writer.
_QUANT_FIELDS: dict[str, tuple[str, Callable[[Any, Any], None]]] = {
    "scale": ("<f8", schema.QuantParamAddScale),
    "zero_point": ("<i4", schema.QuantParamAddZeroPoint),
    "min": ("<f8", schema.QuantParamAddMin),
    "max": ("<f8", schema.QuantParamAddMax),
    "narrow_range": ("?", schema.QuantParamAddNarrowRange),
    "num_bits": ("<i4", schema.QuantParamAddNumBits),
    "inited": ("?", schema.QuantParamAddInited),
    "var_corr": ("<f4", schema.QuantParamAddVarCorr),
    "mean_corr": ("<f4", schema.QuantParamAddMeanCorr),
    "dst_dtype": ("<i4", schema.QuantParamAddDstDtype),
    "round_type": ("<i4", schema.QuantParamAddRoundType),
    "multiplier": ("<i4", schema.QuantParamAddMultiplier),
}
_QUANT_COLUMNS = [(dtype, getattr(QuantParam(), key)) for key, (dtype, _) in _QUANT_FIELDS.items()]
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


def parse_tables(tensors: Sequence[Any], verifier: Verifier) -> list[TensorTable]:
    """Copy out the accessors' fields; `data` stays a view. Call it under `bounds_checked`."""
    for tensor in tensors:
        verifier.check_table(tensor)
    params = sum(extent(tensor, _QUANT_PARAMS_SLOT)[1] for tensor in tensors)
    check_limit(params, MAX_QUANT_PARAMS, "quant params in a file")
    verifier.claim_tables(params)
    return [_parse_table(tensor, verifier) for tensor in tensors]


def build_table(builder: flatbuffers.Builder, table: TensorTable) -> Any:
    """Write the table and return its offset. Empty vectors are left out, as upstream does."""
    params = [_build_quant_param(builder, param) for param in table.quant_params]
    external = [_build_external_data(builder, entry) for entry in table.external_data]
    offsets = {
        schema.TensorAddData: table.data and builder.CreateByteVector(bytes(table.data)),
        schema.TensorAddDims: table.dims
        and builder.CreateNumpyVector(np.array(table.dims, np.int32)),
        schema.TensorAddQuantParams: params and build_offsets(builder, params),
        schema.TensorAddQuantClusters: (
            table.quant_clusters.size and builder.CreateNumpyVector(table.quant_clusters)
        ),
        schema.TensorAddExternalData: external and build_offsets(builder, external),
        schema.TensorAddName: builder.CreateString(table.name),
    }
    schema.TensorStart(builder)
    for add, offset in offsets.items():
        if offset:
            add(builder, offset)
    schema.TensorAddNodeType(builder, table.node_type)
    schema.TensorAddDataType(builder, table.data_type)
    schema.TensorAddFormat(builder, table.format)
    schema.TensorAddRefCount(builder, table.ref_count)
    schema.TensorAddOffset(builder, table.offset)
    schema.TensorAddCompressType(builder, table.compress_type)
    schema.TensorAddEnableHuffmanCode(builder, table.huffman_coded)
    return schema.TensorEnd(builder)


def build_offsets(builder: flatbuffers.Builder, tables: Sequence[int]) -> Any:
    builder.StartVector(4, len(tables), 4)
    for table in reversed(tables):
        builder.PrependUOffsetTRelative(table)
    return builder.EndVector()


def _parse_table(tensor: Any, verifier: Verifier) -> TensorTable:
    dims = verifier.vector(tensor.DimsAsNumpy())
    check_limit(dims.size, MAX_RANK, "axes in a tensor")
    data_type, format = tensor.DataType(), tensor.Format()
    return TensorTable(
        name=verifier.text(tensor, _NAME_SLOT),
        data_type=_DATA_TYPES.get(data_type, data_type),
        dims=tuple(dims.tolist()),
        format=_FORMATS.get(format, format),
        data=verifier.vector(tensor.DataAsNumpy()).data,
        quant_params=_parse_quant_params(tensor, verifier),
        node_type=tensor.NodeType(),
        ref_count=tensor.RefCount(),
        offset=tensor.Offset(),
        quant_clusters=verifier.vector(tensor.QuantClustersAsNumpy()).astype(np.float32),
        huffman_coded=tensor.EnableHuffmanCode(),
        compress_type=tensor.CompressType(),
        external_data=_parse_external_data(tensor, verifier),
    )


def _parse_quant_params(tensor: Any, verifier: Verifier) -> tuple[QuantParam, ...]:
    start, count = extent(tensor, _QUANT_PARAMS_SLOT)
    if not count:
        return ()
    found = dict(
        zip(_QUANT_FIELDS, columns(verifier.data, start, count, _QUANT_COLUMNS), strict=True)
    )
    return tuple(map(QuantParam, *(found[each.name].tolist() for each in fields(QuantParam))))


def _parse_external_data(tensor: Any, verifier: Verifier) -> tuple[ExternalData, ...]:
    count = tensor.ExternalDataLength()
    check_limit(count, MAX_TENSORS, "external data entries")
    verifier.claim_tables(count)
    return tuple(
        ExternalData(verifier.text(each, 0), verifier.text(each, 1), each.Offset(), each.Length())
        for each in map(tensor.ExternalData, range(count))
    )


def _build_quant_param(builder: flatbuffers.Builder, param: QuantParam) -> Any:
    schema.QuantParamStart(builder)
    for name, (_, add) in _QUANT_FIELDS.items():
        add(builder, getattr(param, name))
    return schema.QuantParamEnd(builder)


def _build_external_data(builder: flatbuffers.Builder, entry: ExternalData) -> Any:
    check_sum, location = map(builder.CreateString, (entry.check_sum, entry.location))
    schema.ExternalDataStart(builder)
    schema.ExternalDataAddCheckSum(builder, check_sum)
    schema.ExternalDataAddLocation(builder, location)
    schema.ExternalDataAddOffset(builder, entry.offset)
    schema.ExternalDataAddLength(builder, entry.length)
    return schema.ExternalDataEnd(builder)
