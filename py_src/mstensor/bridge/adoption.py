"""When a result's memory can go to JavaScript as it is.

Values travel as a container and a key, since how a local variable counts as a reference differs
between versions of Python. So may the count of a value with one owner, which is therefore measured.
"""

from collections.abc import Callable
from sys import getrefcount
from typing import Any
from weakref import getweakrefcount

from numpy import ndarray

from ..dtypes import DATA_TYPES, Array
from ..limits import MAX_RANK, MAX_TENSOR_BYTES

DTYPE_NUMBERS = {dtype: int(member) for dtype, member in DATA_TYPES.items()}


def _count_item(owner: Any, key: Any) -> int:
    return getrefcount(owner[key])


def _count_base(array: Array) -> int:
    return getrefcount(array.base)


def _count_when_alone(count: Callable[[], int], share: Callable[[], object]) -> int | None:
    """What `count` says of a value with one owner, if it says more once `share` gives it another.

    Otherwise None, which no count equals, so that every result is copied.
    """
    alone = count()
    others = [share()]
    return alone if count() == alone + len(others) else None


_box, _view = [ndarray(1)], ndarray(1)[:]
_SOLE_ITEM = _count_when_alone(lambda: _count_item(_box, 0), lambda: _box[0])
_SOLE_BASE = _count_when_alone(lambda: _count_base(_view), lambda: _view.base)


def is_only_in(owner: Any, key: Any) -> bool:
    """Whether nothing but `owner` holds `owner[key]`."""
    return _count_item(owner, key) == _SOLE_ITEM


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
    if _count_item(owner, key) != _SOLE_ITEM:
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
        and _count_base(array) == _SOLE_BASE
        and array.base.nbytes == array.nbytes
        and _owns_its_memory(array.base)
    )
