"""Python values to messages for JavaScript; js/wire/decode.ts reads them."""

import dataclasses
import json
import math
from collections.abc import Mapping
from json.encoder import encode_basestring_ascii as quote
from typing import Any

import numpy as np

from ..dtypes import Array
from ..quant_param import QuantParam
from ..tensor import Tensor
from .adoption import DTYPE_NUMBERS, in_tensor_layout, is_adoptable, is_only_in
from .handles import Handles
from .host import MAX_NESTING, Host, address_of
from .members import abilities
from .quant_fields import to_fields

_MAX_SAFE_INTEGER = 2**53 - 1


class Encoder:
    """Writes one message. No handle is kept unless all of it can be written."""

    __slots__ = ("buffers", "by_value", "handles", "objects", "shares", "tensors")

    def __init__(self, handles: Handles, by_value: bool) -> None:
        self.handles = handles
        self.by_value = by_value
        # Whether an array needs no copy here even if Python can still reach it.
        self.shares = by_value
        self.tensors: dict[int, Tensor | Array] = {}
        self.objects: dict[int, object] = {}
        self.buffers: list[Array] = []

    def packet(self, box: list[Any], host: Host) -> object:
        """The message for `box[0]`. An array that only the box holds is adopted, not copied."""
        packet: object = self._item(box, 0, True, 0)
        if self.buffers:
            spans = [[address_of(array), array.nbytes] for array in self.buffers]
            packet = host.pack(str(packet), str(spans))
        self.handles.tensors.update(self.tensors)
        self.handles.objects.update(self.objects)
        return packet

    def _item(self, owner: Any, key: Any, private: bool, depth: int) -> str:
        """`private` says that nothing else in Python can reach `owner`."""
        if isinstance(owner[key], np.ndarray):
            adopt = private and is_adoptable(owner, key)
            return self._array(owner[key], adopt)
        private = private and is_only_in(owner, key)
        value = owner[key]
        if value is None:
            return "null"
        if isinstance(value, bool | np.bool_):
            return "true" if value else "false"
        if isinstance(value, int | np.integer) and not isinstance(value, np.timedelta64):
            return _integer(int(value))
        if isinstance(value, float | np.floating):
            return _real(float(value))
        if isinstance(value, str):
            return quote(value)
        if isinstance(value, Tensor):
            return self._tensor(value)
        if isinstance(value, bytes | bytearray | memoryview):
            flat = value.tobytes() if isinstance(value, memoryview) else value
            return f'{{"bytes":{self._buffer(np.frombuffer(flat, np.uint8))}}}'
        if isinstance(value, np.generic):
            raise TypeError(
                f"JavaScript has no number for NumPy's {value.dtype}; "
                "return its parts, such as .real and .imag, or str() of it"
            )
        return self._compound(value, private, depth + 1)

    def _compound(self, value: Any, private: bool, depth: int) -> str:
        if depth > MAX_NESTING:
            raise ValueError(
                f"expected containers nested at most {MAX_NESTING} deep; "
                "the value is deeper, or holds itself"
            )
        private = private and type(value) in (tuple, list, dict)
        if isinstance(value, tuple | list):
            items = [self._item(value, index, private, depth) for index in range(len(value))]
            return f"[{','.join(items)}]"
        if isinstance(value, dict):
            return self._mapping(value, private, depth)
        if isinstance(value, QuantParam):
            return self._mapping(to_fields(value), False, depth)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return self._mapping(fields, False, depth)
        handle = self.handles.next_id()
        self.objects[handle] = value
        return json.dumps({"object": handle, **abilities(value)})

    def _mapping(self, value: Mapping[Any, Any], private: bool, depth: int) -> str:
        keys = {_key(key): key for key in value}
        if len(keys) != len(value):
            raise TypeError("two keys of a dict, such as 1 and '1', are one key in JavaScript")
        entries = [
            f"[{text},{self._item(value, key, private, depth)}]" for text, key in keys.items()
        ]
        return f'{{"dict":[{",".join(entries)}]}}'

    def _array(self, array: Array, adopt: bool) -> str:
        source = array
        if self.shares and in_tensor_layout(array):
            array = array.view()
        elif not adopt:
            # Tensor refuses what no tensor can hold, and copies what is not in its layout.
            converted = Tensor(array).numpy()
            array = converted.copy() if np.may_share_memory(converted, array) else converted
        return f"{{{self._storage(array, array, source)}}}"

    def _tensor(self, tensor: Tensor) -> str:
        params = self._compound(tensor.quant_params, False, 0)
        array = tensor.numpy()
        axis = "null" if tensor.quant_axis is None else tensor.quant_axis
        return (
            f'{{{self._storage(tensor, array, array)},"name":{quote(tensor.name)},'
            f'"format":{int(tensor.format)},"quantParams":{params},'
            f'"quantAxis":{axis}}}'
        )

    def _storage(self, held: Tensor | Array, array: Array, source: Array) -> str:
        """`array` is what JavaScript gets: `source` itself, a view on it, or a copy."""
        layout = f'"dtype":{DTYPE_NUMBERS[array.dtype]},"shape":{list(array.shape)}'
        if self.by_value:
            return f'"copy":{self._buffer(array)},{layout}'
        handle = self.handles.next_id()
        self.tensors[handle] = held
        return f'"tensor":{handle},"address":{address_of(array)},{layout}'

    def _buffer(self, array: Array) -> int:
        self.buffers.append(array)
        return len(self.buffers) - 1


class ArgumentEncoder(Encoder):
    """Writes a callback's arguments, and notes where its writes to the copied ones must go."""

    __slots__ = ("is_awaited", "lent")

    def __init__(self, handles: Handles, by_value: bool, is_awaited: bool) -> None:
        super().__init__(handles, by_value)
        self.shares = True
        self.is_awaited = is_awaited
        # Each source, and what was sent of it.
        self.lent: list[tuple[Array, Array]] = []

    def _storage(self, held: Tensor | Array, array: Array, source: Array) -> str:
        storage = super()._storage(held, array, source)
        is_copy = not np.may_share_memory(array, source)
        if is_copy:
            # Only `setData` tells that it has changed, so no call may write to it.
            array.flags.writeable = False
        if not source.flags.writeable:
            return f'{storage},"readOnly":"array"'
        if not (is_copy or self.by_value):
            return storage
        if not self.is_awaited:
            return f'{storage},"readOnly":"unawaited"'
        self.lent.append((source, array))
        return f'{storage},"lent":{len(self.lent) - 1}'


def _integer(number: int) -> str:
    return str(number) if abs(number) <= _MAX_SAFE_INTEGER else f'{{"bigint":"{number:#x}"}}'


def _real(value: float) -> str:
    return repr(value) if math.isfinite(value) else f'{{"number":"{json.dumps(value)}"}}'


def _key(key: object) -> str:
    if isinstance(key, str):
        return quote(key)
    if isinstance(key, int | np.integer) and not isinstance(key, bool):
        return f'"{int(key)}"'
    raise TypeError(f"expected dict keys that are str or int, got {key!r}; return list(d.items())")
