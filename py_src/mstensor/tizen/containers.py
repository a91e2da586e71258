"""TensorsInfo describes up to 16 tensors, and TensorsData holds them. Each hands out the other."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..dtypes import Array
from ..tensor import Tensor
from .entry import (
    Entry,
    Integers,
    checked_entry,
    checked_index,
    checked_integer,
    checked_region,
    entry_label,
)
from .errors import AbortError, TypeMismatchError
from .values import Values, check_shape, tensor_argument, values_for

_MAX_COUNT = 16


class TensorsInfo:
    """Tizen's TensorsInfo. A call that it refuses changes nothing.

    >>> info = TensorsInfo()
    >>> index = info.add_tensor_info("grid", "UINT8", [3, 2])
    >>> info.get_dimensions(index), info.get_tensor_size(index)
    ([3, 2, 1, 1], 6)
    """

    def __init__(self) -> None:
        self._entries: list[Entry] | None = []

    @property
    def count(self) -> int:
        return len(self._live())

    def add_tensor_info(self, name: str | None, type: str, dimensions: Integers) -> int:
        """Describe one more tensor, and return its index."""
        index = self.count
        entry = checked_entry(index, name, type, dimensions)
        if index == _MAX_COUNT:
            raise AbortError(f"TensorsInfo: expected at most {_MAX_COUNT} tensors, got one more")
        self._live().append(entry)
        return index

    def add_tensor_info_like(self, tensor: Tensor) -> int:
        """`add_tensor_info` with a Tensor's name, dtype and reversed shape."""
        tensor = tensor_argument(tensor, "TensorsInfo")
        type = tensor.numpy().dtype.name.upper()
        return self.add_tensor_info(tensor.name, type, tensor.shape[::-1])

    def get_dimensions(self, index: int) -> list[int]:
        return list(self._entry(index).dimensions)

    def set_dimensions(self, index: int, dimensions: Integers) -> None:
        self._change(index, dimensions=dimensions)

    def get_tensor_name(self, index: int) -> str:
        return self._entry(index).name

    def set_tensor_name(self, index: int, name: str | None) -> None:
        self._change(index, name=name)

    def get_tensor_type(self, index: int) -> str:
        return self._entry(index).type

    def set_tensor_type(self, index: int, type: str) -> None:
        self._change(index, type=type)

    def get_tensor_size(self, index: int) -> int:
        """One tensor's size in bytes or, for index -1, that of all."""
        entries = self._live()
        if checked_integer(index, "the index", "TensorsInfo") == -1:
            return sum(entry.byte_size for entry in entries)
        return self._entry(index).byte_size

    def get_tensors_data(self) -> TensorsData:
        """New, zeroed tensors, which later changes to this object do not reach."""
        return TensorsData(self)

    def clone(self) -> TensorsInfo:
        copy = TensorsInfo()
        copy._entries = list(self._live())
        return copy

    def equals(self, other: TensorsInfo) -> bool:
        """Whether counts, types and dimensions are the same. Names play no part."""
        ours = [(entry.type, entry.dimensions) for entry in self._live()]
        if not isinstance(other, TensorsInfo):
            raise TypeMismatchError(
                f"TensorsInfo: expected another TensorsInfo, got {type(other).__name__}"
            )
        return ours == [(entry.type, entry.dimensions) for entry in other._live()]

    def dispose(self) -> None:
        self._entries = None

    def _live(self) -> list[Entry]:
        if self._entries is None:
            raise AbortError("TensorsInfo is disposed")
        return self._entries

    def _entry(self, index: int) -> Entry:
        return self._live()[checked_index(index, self.count, "TensorsInfo")]

    def _change(self, index: int, **changes: Any) -> None:
        index = checked_index(index, self.count, "TensorsInfo")
        self._live()[index] = checked_entry(index, **(asdict(self._entry(index)) | changes))


@dataclass(frozen=True, slots=True, eq=False)
class TensorRawData:
    """A copy of a region: its flat values, their size in bytes, and its four extents."""

    data: Array
    size: int
    shape: list[int]


class TensorsData:
    """Tizen's TensorsData; `TensorsInfo.get_tensors_data` makes one. Reads and writes copy."""

    def __init__(self, info: TensorsInfo) -> None:
        self._info = info.clone()
        self._arrays: list[Array] | None
        try:
            self._arrays = [
                np.zeros(info.get_dimensions(index)[::-1], info.get_tensor_type(index).lower())
                for index in range(info.count)
            ]
        except MemoryError:
            size = info.get_tensor_size(-1)
            raise AbortError(f"TensorsData: there is no memory for {size} bytes") from None

    @property
    def count(self) -> int:
        return len(self._live())

    @property
    def tensors_info(self) -> TensorsInfo:
        """A fresh copy, since a change to it could not reshape the data."""
        self._live()
        return self._info.clone()

    def get_tensor_raw_data(
        self, index: int, location: Integers | None = None, size: Integers | None = None
    ) -> TensorRawData:
        region, _ = self._region(index, location, size)
        return TensorRawData(region.flatten(), region.nbytes, list(region.shape[::-1]))

    def set_tensor_raw_data(
        self,
        index: int,
        buffer: Values,
        location: Integers | None = None,
        size: Integers | None = None,
    ) -> None:
        """Write values, or raw `bytes`. A value that the type cannot hold is refused."""
        region, subject = self._region(index, location, size)
        region[...] = values_for(region, buffer, subject)

    def get_tensor(self, index: int) -> Tensor:
        """A copy as a Tensor, whose shape is the four dimensions reversed."""
        array, _ = self._region(index)
        return Tensor(array.copy(), name=self._info.get_tensor_name(index))

    def set_tensor(self, index: int, tensor: Tensor) -> None:
        """Copy in a Tensor of the entry's type, whose shape is its dimensions reversed."""
        array, subject = self._region(index)
        source = tensor_argument(tensor, subject).numpy()
        if source.dtype != array.dtype:
            raise TypeMismatchError(f"{subject}: expected {array.dtype}, got {source.dtype}")
        check_shape(array, source.shape, subject)
        array[...] = source.reshape(array.shape)

    def dispose(self) -> None:
        self._arrays = None

    def _live(self) -> list[Array]:
        if self._arrays is None:
            raise AbortError("TensorsData is disposed")
        return self._arrays

    def _region(
        self, index: int, location: Integers | None = None, size: Integers | None = None
    ) -> tuple[Array, str]:
        """A view on the region, and the words that name its tensor."""
        index = checked_index(index, self.count, "TensorsData")
        subject = entry_label(index, self._info.get_tensor_name(index))
        region = checked_region(self._info.get_dimensions(index), location, size, subject)
        return self._live()[index][region], subject
