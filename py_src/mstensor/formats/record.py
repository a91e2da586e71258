"""MindIR's tensor: a FlatBuffer whose root is the schema's Tensor table."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Self

import flatbuffers

from ..checks import integers
from ..dtypes import Array, DataType, DataTypeLike, Format, FormatLike, to_data_type, to_format
from ..errors import FormatError, label
from ..limits import MAX_AXIS_LENGTH, MAX_QUANT_PARAMS, MAX_RANK, max_decoded_bytes
from ..quant_param import QuantParam
from ..tensor import Tensor, as_tensor
from . import bit_coding, weights
from .flatbuffer import Table
from .names import check_name
from .refusals import check_limit, naming, preview
from .sources import load
from .tensor_table import TensorTable, build_table, parse_tables

if TYPE_CHECKING:
    from typing_extensions import Buffer

_MAX_RECORD_BYTES = 2**31 - 1


class TensorRecord:
    """A tensor's fields, which need not agree with each other until `to_tensor`.

    The defaults are upstream's. Fields with no property here survive from `from_bytes` to
    `to_bytes`, whatever else is set.
    """

    __slots__ = ("_table",)

    def __init__(
        self,
        name: str = " ",
        data_type: DataTypeLike = DataType.NUMBER_TYPE_INT32,
        dims: Iterable[int] = (),
        format: FormatLike = Format.NCHW,
        data: Buffer = b"",
        quant_params: Iterable[QuantParam] = (),
        node_type: int = 0,
    ) -> None:
        self._table = TensorTable()
        self.name = name
        self.data_type = data_type
        self.dims = dims
        self.format = format
        self.data = data
        self.quant_params = quant_params
        self.node_type = node_type

    @property
    def name(self) -> str:
        return self._table.name

    @name.setter
    def name(self, name: str) -> None:
        check_name(name)
        self._table.name = name

    @property
    def data_type(self) -> DataType | int:
        """A plain int if the bytes hold a type that DataType lacks."""
        return self._table.data_type

    @data_type.setter
    def data_type(self, data_type: DataTypeLike) -> None:
        unknown = type(data_type) in (int, DataType) and data_type == DataType.TYPE_UNKNOWN
        self._table.data_type = (
            DataType.TYPE_UNKNOWN if unknown else to_data_type(data_type, label(self.name))
        )

    @property
    def dims(self) -> tuple[int, ...]:
        return self._table.dims

    @dims.setter
    def dims(self, dims: Iterable[int]) -> None:
        axes = integers(dims, "dims", label(self.name))
        if len(axes) > MAX_RANK or not all(-1 <= axis <= MAX_AXIS_LENGTH for axis in axes):
            raise ValueError(
                f"{label(self.name)}: expected at most {MAX_RANK} dims from -1 to "
                f"{MAX_AXIS_LENGTH}, got {axes}"
            )
        self._table.dims = axes

    @property
    def format(self) -> Format | int:
        """A plain int if the bytes hold a layout that Format lacks."""
        return self._table.format

    @format.setter
    def format(self, format: FormatLike) -> None:
        self._table.format = to_format(format, label(self.name))

    @property
    def data(self) -> bytes:
        return bytes(self._table.data)

    @data.setter
    def data(self, data: Buffer) -> None:
        try:
            memory = memoryview(data.numpy() if isinstance(data, Tensor) else data)
        except (TypeError, ValueError):
            memory = None
        if memory is None or "O" in memory.format or memory.format.startswith((">", "!")):
            raise TypeError(
                f"{label(self.name)}: expected bytes or little-endian numbers as data, "
                f"got {getattr(data, 'dtype', type(data).__name__)}"
            )
        self._table.data = memory.tobytes()

    @property
    def quant_params(self) -> tuple[QuantParam, ...]:
        return self._table.quant_params

    @quant_params.setter
    def quant_params(self, quant_params: Iterable[QuantParam]) -> None:
        params = tuple(quant_params)
        for param in params:
            if not isinstance(param, QuantParam):
                raise TypeError(f"{label(self.name)}: expected QuantParam entries, got {param!r}")
        check_limit(len(params), MAX_QUANT_PARAMS, "quant params in a record")
        self._table.quant_params = params

    @property
    def node_type(self) -> int:
        """0 for a constant, 1 for a parameter, 2 for a node's result."""
        return self._table.node_type

    @node_type.setter
    def node_type(self, node_type: int) -> None:
        (number,) = integers([node_type], "the node type", label(self.name))
        if number not in (0, 1, 2):
            raise ValueError(f"{label(self.name)}: expected node type 0, 1 or 2, got {number}")
        self._table.node_type = number

    def to_bytes(self) -> bytes:
        # The builder's buffer doubles when full, so it starts with room for all.
        table = self._table
        size = len(table.data) + 96 * len(table.quant_params) + 4 * len(table.name) + 2048
        with naming(label(self.name)):
            check_limit(size, _MAX_RECORD_BYTES, "bytes in a record")
        builder = flatbuffers.Builder(size)
        builder.Finish(build_table(builder, table))
        return bytes(memoryview(builder.Bytes)[builder.Head() :])

    @classmethod
    def from_bytes(cls, data: Buffer) -> Self:
        table = _parse(load(memoryview(data)))
        record = cls()
        record._table = replace(table, data=bytes(table.data))
        return record

    @classmethod
    def from_tensor(cls, tensor: Tensor | Array) -> Self:
        """A copy. Values of fewer bits than their dtype are packed, as the runtime expects."""
        tensor = as_tensor(tensor)
        subject, params, values = label(tensor.name), tensor.quant_params, tensor.numpy()
        implied = _implied_axis(tensor.shape, len(params))
        if tensor.quant_axis != implied:
            raise ValueError(
                f"{subject}: a record stores no quant axis, and axis {tensor.quant_axis} of shape "
                f"{tensor.shape} would read back as axis {implied}; write it as safetensors, or "
                "build the record from its fields"
            )
        record = cls(tensor.name, tensor.dtype, tensor.shape, tensor.format, quant_params=params)
        bits = weights.packing_bits(tensor.dtype, params)
        record._table.data = bit_coding.pack(values, bits, subject) if bits else values.tobytes()
        return record

    def to_tensor(self, quant_axis: int | None = None) -> Tensor:
        """A copy, unpacked. Per channel, `quant_axis` defaults to the first axis that fits."""
        return _to_tensor(self._table, quant_axis)

    def __copy__(self) -> Self:
        record = type(self)()
        record._table = replace(self._table)
        return record

    def __repr__(self) -> str:
        return (
            f"<TensorRecord {self.name!r}: {weights.type_name(self.data_type)} {list(self.dims)}, "
            f"{len(self._table.data)} bytes>"
        )


def read_record(data: memoryview) -> list[Tensor]:
    return [_to_tensor(_parse(data), None)]


def _parse(data: memoryview) -> TensorTable:
    # A record has no identifier, so these rules are all that tells it from other bytes.
    root = int.from_bytes(data[:4], "little")
    if not 4 <= root < len(data) or root % 4 or bytes(data[4:8]) == b"MSL2":
        raise FormatError(
            f"expected a tensor record, got {preview(data)}: it is truncated or of another kind"
        )
    return parse_tables([Table.root(data, "record")])[0]


def _to_tensor(table: TensorTable, quant_axis: int | None) -> Tensor:
    with naming(label(table.name)):
        size = weights.decoded_size(table)
        if weights.encoding(table):
            check_limit(size, max_decoded_bytes(len(table.data)), "decoded bytes from this record")
        params = () if weights.is_clustered(table) else table.quant_params
        return Tensor(
            weights.decode(table),
            name=table.name,
            format=table.format,
            quant_params=params,
            quant_axis=_implied_axis(table.dims, len(params)) if quant_axis is None else quant_axis,
        )


def _implied_axis(shape: tuple[int, ...], count: int) -> int | None:
    if count < 2:
        return None
    return shape.index(count) if count in shape else 0
