"""What js/tizen/ calls. A TensorsInfo crosses by value, so JavaScript holds no handle on one."""

from typing import Any, TypeAlias

from ..tensor import Tensor
from ..tizen import TensorsInfo

# The name, type and dimensions of each tensor.
Entries: TypeAlias = list[tuple[str, str, list[int]]]


def ask(entries: Entries, method: str, *arguments: Any) -> Any:
    return getattr(_info(entries), method)(*arguments)


def changed(entries: Entries, method: str, *arguments: Any) -> Entries:
    info = _info(entries)
    getattr(info, method)(*arguments)
    return _entries(info)


def with_tensor(entries: Entries, tensor: Tensor) -> Entries:
    """The annotation keeps the tensor's name."""
    return changed(entries, "add_tensor_info_like", tensor)


def equal(entries: Entries, others: Entries) -> bool:
    return _info(entries).equals(_info(others))


def _info(entries: Entries) -> TensorsInfo:
    info = TensorsInfo()
    for entry in entries:
        info.add_tensor_info(*entry)
    return info


def _entries(info: TensorsInfo) -> Entries:
    return [
        (info.get_tensor_name(index), info.get_tensor_type(index), info.get_dimensions(index))
        for index in range(info.count)
    ]
