"""TensorsInfo: the names, types and dimensions of up to 16 tensors."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ..tensor import Tensor
from .entry import Entry, Integers, checked_entry, checked_index, checked_integer
from .errors import AbortError, TypeMismatchError
from .values import tensor_argument

if TYPE_CHECKING:
    from .data import TensorsData

_MAX_COUNT = 16


class TensorsInfo:
    """Tizen's TensorsInfo. A call that it refuses changes nothing."""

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
        from .data import TensorsData  # each class hands out the other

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
