"""When a result's memory can go to JavaScript as it is.

Values travel as a container and a key, since how a local variable counts as a reference differs
between versions of Python.
"""

from sys import getrefcount
from typing import Any
from weakref import getweakrefcount

from numpy import ndarray

from ..dtypes import DATA_TYPES, Array
from ..limits import MAX_RANK, MAX_TENSOR_BYTES

DTYPE_NUMBERS = {dtype: int(member) for dtype, member in DATA_TYPES.items()}
# What getrefcount says of an item that only its container holds.
SOLE_OWNER = 2


def in_tensor_layout(array: Array) -> bool:
    return (
        type(array) is ndarray
        and array.flags.carray
        and array.dtype in DTYPE_NUMBERS
        and 0 < array.nbytes <= MAX_TENSOR_BYTES
        and array.ndim <= MAX_RANK
    )


def is_adoptable(owner: Any, key: Any) -> bool:
    """Whether `owner[key]` is an array in a tensor's layout that only `owner` can reach."""
    if getrefcount(owner[key]) != SOLE_OWNER:
        return False
    array = owner[key]
    return in_tensor_layout(array) and _owns_its_memory(array)


def _owns_its_memory(array: Array) -> bool:
    """Whether the only way to the memory is through `array`, which spans all of it."""
    if getweakrefcount(array):
        return False
    if array.base is None:
        return array.flags.owndata
    return (
        type(array.base) is ndarray
        and getrefcount(array.base) == SOLE_OWNER
        and array.base.nbytes == array.nbytes
        and _owns_its_memory(array.base)
    )
