"""The Python values that JavaScript holds, by number."""

import itertools

from ..dtypes import Array
from ..tensor import Tensor


class DisposedError(Exception):
    """JavaScript named a value that is no longer here."""


class Handles:
    def __init__(self, first: int) -> None:
        # A result stays a bare array until someone asks for a Tensor: most never do.
        self.tensors: dict[int, Tensor | Array] = {}
        self.objects: dict[int, object] = {}
        # Why a module did not come back after a restart.
        self.losses: dict[int, str] = {}
        self.next_id = itertools.count(first).__next__

    def object(self, handle: int) -> object:
        try:
            return self.objects[handle]
        except KeyError:
            why = self.losses.get(handle, "make it again")
            raise DisposedError(
                f"this Python object was lost when the worker restarted; {why}"
            ) from None

    def tensor_bytes(self) -> int:
        return sum(
            held.data_size if isinstance(held, Tensor) else held.nbytes
            for held in self.tensors.values()
        )
