"""The elements of a Tensor table: which decoder its data needs, or why none will do."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..dtypes import NUMPY_DTYPES, Array, DataType
from ..errors import FormatError, label
from ..quant_param import QuantParam
from . import bit_coding
from .elements import checked_size, copy_elements, widen_bfloat16
from .fse import decode_fse
from .tensor_table import TensorTable

_COMPRESS_TYPES = {1: "INDEXING", 2: "SPARSE", 3: "FSE", 5: "FSE_INT", 6: "FSE_INFER"}
# Bit packing has a tag too, but it is num_bits that makes the runtime unpack.
_UNCOMPRESSED = (0, 4)
_GENERIC_FLOAT, _BFLOAT16 = 41, 45
_TYPE_NAMES = {12: "string", 13: "list", 14: "tuple", 17: "tensor list", _BFLOAT16: "bfloat16"}
_FLOAT32 = np.dtype(np.float32)
_DTYPES: dict[int, np.dtype[Any]] = {
    _GENERIC_FLOAT: _FLOAT32,
    _BFLOAT16: _FLOAT32,
    **{member.value: dtype for member, dtype in NUMPY_DTYPES.items()},
}


def type_name(data_type: int) -> str:
    if data_type in _TYPE_NAMES:
        return _TYPE_NAMES[data_type]
    return _DTYPES[data_type].name if data_type in _DTYPES else f"type {int(data_type)}"


def packing_bits(data_type: int, params: tuple[QuantParam, ...]) -> int | None:
    """The width to which the runtime expects such a tensor's values to be packed, if any."""
    bits = params[0].num_bits if params else 8
    if data_type == DataType.NUMBER_TYPE_INT8:
        return bits if 0 < bits < 8 else None
    return bits if data_type == DataType.NUMBER_TYPE_INT16 and 8 < bits < 16 else None


def encoding(table: TensorTable) -> str | None:
    """How the data is stored, unless as plain elements."""
    if table.external_data and not table.data:
        return "external"
    if table.compress_type not in _UNCOMPRESSED:
        return _COMPRESS_TYPES.get(table.compress_type, f"compress type {table.compress_type}")
    if table.huffman_coded:
        return "Huffman"
    bits = packing_bits(table.data_type, table.quant_params)
    if bits is None or not table.data:
        return None
    count = math.prod(table.dims)
    whole = count * bit_coding.value_dtype(bits).itemsize
    # MindIR's API takes any num_bits beside whole elements, which their size gives away.
    return None if len(table.data) == whole != bit_coding.packed_size(count, bits) else "bit-packed"


def without_surplus(table: TensorTable) -> TensorTable:
    """The runtime ignores bytes after plain elements, and so may we where the shape is sure."""
    # bfloat16's number once meant a double, and only the size tells the two apart.
    if encoding(table) or not (table.dims and all(table.dims)) or table.data_type == _BFLOAT16:
        return table
    return replace(table, data=table.data[: math.prod(table.dims) * _dtype(table).itemsize])


def decoded_size(table: TensorTable) -> int:
    """The bytes that `decode` will return. It refuses what the metadata alone rules out."""
    kind = encoding(table)
    if kind == "external":
        location = table.external_data[0].location
        raise FormatError(f"external data (in {location!r}) is not supported")
    if kind not in (None, "bit-packed", "INDEXING", "SPARSE", "FSE", "FSE_INT"):
        raise FormatError(f"{kind} coding is not supported; convert the model without it")
    dtype = _FLOAT32 if is_clustered(table) else _dtype(table)
    return checked_size(table.dims, dtype, label(table.name))


def is_clustered(table: TensorTable) -> bool:
    """Whether the elements are indices into quantClusters. Per-channel params come first."""
    is_int8 = table.data_type == DataType.NUMBER_TYPE_INT8
    return is_int8 and table.quant_clusters.size > 0 and len(table.quant_params) <= 1


def decode(table: TensorTable) -> Array:
    """The elements in memory of their own. The caller has accepted `decoded_size`."""
    elements = _elements(table).reshape(table.dims)
    if is_clustered(table):
        indices = elements.reshape(-1).view(np.uint8) ^ 128
        return bit_coding.look_up(table.quant_clusters, indices).reshape(table.dims)
    return elements


def _dtype(table: TensorTable) -> np.dtype[Any]:
    if table.data_type not in _DTYPES:
        raise FormatError(f"expected bools, integers or floats, got {type_name(table.data_type)}")
    return _DTYPES[table.data_type]


def _elements(table: TensorTable) -> Array:
    kind, dtype, count = encoding(table), _dtype(table), math.prod(table.dims)
    if kind is None:
        if table.data_type == _BFLOAT16:
            return widen_bfloat16(table.data, table.dims)
        return copy_elements(table.data, table.dims, dtype)
    if kind in ("FSE", "FSE_INT"):
        allowed = ("float32",) if kind == "FSE" else ("int8", "int16")
        if dtype.name not in allowed:
            raise FormatError(f"expected {' or '.join(allowed)} for {kind} data, got {dtype}")
        return decode_fse(table.data, count, dtype)
    bits = table.quant_params[0].num_bits if table.quant_params else 0
    if not 0 < bits <= 16 or dtype != bit_coding.value_dtype(bits):
        raise FormatError(
            f"expected int8 of 1 to 8 bits or int16 of 9 to 16 for {kind} data, "
            f"got {dtype} of {bits} bits"
        )
    if kind == "SPARSE":
        zero_points = [param.zero_point for param in table.quant_params]
        return bit_coding.decode_sparse(table.data, count, bits, zero_points)
    decoder = bit_coding.decode_indexing if kind == "INDEXING" else bit_coding.unpack
    return decoder(table.data, count, bits)
