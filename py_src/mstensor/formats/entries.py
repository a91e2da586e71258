"""One tensor of a model: its metadata at once, its values on demand."""

import math

import numpy as np

from ..dtypes import NUMPY_DTYPES, Array, DataType, Format
from ..errors import FormatError, label
from ..ops.quantisation import dequantize
from ..quant_param import QuantParam
from ..tensor import Tensor
from . import weights
from .refusals import naming
from .sources import check_unchanged
from .tensor_table import TensorTable

_INTEGER_TYPES = {member for member, dtype in NUMPY_DTYPES.items() if dtype.kind in "iu"}
_PLACEHOLDER = QuantParam()
# Those of weights. `read` judges any other.
_USUAL_FORMATS = (Format.NCHW, Format.NHWC, Format.KHWC, Format.KCHW, Format.DEFAULT_FORMAT)


class TensorEntry:
    """An element of `ModelFile.tensors`. The metadata is as the file stores it."""

    def __init__(
        self,
        index: int,
        table: TensorTable,
        file: memoryview,
        axis: int,
        feeds_quantised_node: bool,
    ) -> None:
        self._table, self._axis, self._feeds_quantised_node = table, axis, feeds_quantised_node
        self._file = file
        self.index = index
        self.name = table.name
        self.dtype: DataType | int = table.data_type
        self.format: Format | int = table.format
        self.quant_params = table.quant_params
        self.is_constant = bool(table.data or table.external_data)
        # None stands for a scalar or an unknown shape: the file does not tell which.
        self.shape = table.dims if table.dims or self.is_constant else None
        # Of the data as stored, so packed if it is packed.
        self.data_size = len(table.data)
        self.encoding = weights.encoding(table)
        # Why `read` will fail, if the metadata shows it.
        self.problem: str | None = None

    @property
    def is_quantised(self) -> bool:
        """Whether the quant params describe the elements, and are not just a placeholder."""
        params = self.quant_params
        if not params or self.dtype not in _INTEGER_TYPES or weights.is_clustered(self._table):
            return False
        return self._feeds_quantised_node or params != (_PLACEHOLDER,)

    @property
    def quant_axis(self) -> int | None:
        """The channel axis, if there is one quant param for each of its indices."""
        dims, count = self._table.dims, len(self.quant_params)
        fits = count > 1 and -len(dims) <= self._axis < len(dims) and dims[self._axis] == count
        return self._axis % len(dims) if fits else None

    def read(self) -> Tensor:
        """A copy of a constant, unpacked but still quantised."""
        with naming(label(self.name)):
            if not self.is_constant:
                raise FormatError("expected a constant, got a tensor with no data in the file")
            if self.problem:
                raise FormatError(self.problem)
            check_unchanged(self._file)
            return Tensor(
                weights.decode(weights.without_surplus(self._table)),
                name=self.name,
                format=self.format,
                quant_params=self.quant_params if self.is_quantised else (),
                quant_axis=self._axis if len(self.quant_params) > 1 else None,
            )

    def real_values(self) -> Array:
        """A constant as the runtime computes with it: quantised and float16 weights as float32."""
        tensor = self.read()
        if tensor.quant_params and self._feeds_quantised_node:
            with naming(label(self.name)):
                tensor = dequantize(tensor)
        values = tensor.numpy()
        return values.astype(np.float32) if values.dtype == np.float16 else values

    def real_values_in_place(self) -> Array:
        """`real_values`, but plain float32 weights are a read-only view of the file."""
        table = self._table
        size = 4 * math.prod(table.dims)
        is_plain = self.dtype == DataType.NUMBER_TYPE_FLOAT32 and not (
            self.encoding or self.problem
        )
        if not (is_plain and 0 < size == len(table.data) and self.format in _USUAL_FORMATS):
            return self.real_values()
        check_unchanged(self._file)
        return np.ndarray(table.dims, np.float32, table.data)

    def __repr__(self) -> str:
        dtype = weights.type_name(self.dtype)
        return f"TensorEntry({self.index}, name={self.name!r}, shape={self.shape}, dtype={dtype})"
