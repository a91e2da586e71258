"""TensorsData: the contents of the tensors that a TensorsInfo describes."""

from dataclasses import dataclass

import numpy as np

from ..dtypes import Array
from ..tensor import Tensor
from .entry import Integers, checked_index, checked_region, entry_label
from .errors import AbortError, TypeMismatchError
from .info import TensorsInfo
from .values import Values, check_shape, tensor_argument, values_for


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
