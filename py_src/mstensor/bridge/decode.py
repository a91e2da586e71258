"""Messages from JavaScript to Python values; js/wire/encode.ts writes them."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from ..dtypes import NUMPY_DTYPES, Array
from ..tensor import Tensor
from .callbacks import Callback
from .handles import Handles, Loan
from .hints import NO_HINT, Hint
from .host import Port, address_of
from .quant_fields import from_fields

_QUANT_PARAMS = Hint(each=Hint(quant_param=True))


class Decoder:
    """Reads one message. Every JSON object in it is a tagged node."""

    __slots__ = ("callbacks", "copies", "handles", "loan_ids", "port")

    def __init__(
        self,
        handles: Handles,
        port: Port,
        callbacks: Mapping[int, Callback],
        loan_ids: Iterable[tuple[int, int]] = (),
    ) -> None:
        self.handles = handles
        self.port = port
        self.callbacks = callbacks
        # Both by a tensor's place among the buffers. Calls with the same id share one copy.
        self.copies: dict[int, Loan] = {}
        self.loan_ids = dict(loan_ids)

    def value(self, node: Any, hint: Hint) -> Any:
        kind = type(node)
        if kind is dict:
            if "tensor" not in node:
                return self._tagged(node, hint)
            return as_asked(self.handles.tensors[node["tensor"]], hint)
        if kind is list:
            items = [self.value(item, hint.at(index)) for index, item in enumerate(node)]
            if (record := hint.record and hint.record()) and issubclass(record, tuple):
                return record(*items)
            return tuple(items) if hint.as_tuple else items
        if hint.choice and node is not None and (choice := hint.choice()):
            with suppress(ValueError):
                return choice(node)
        if hint.number and (kind is int or kind is float):
            return hint.number(node)
        return np.bool_(node) if kind is bool and hint.numpy_bool else node

    def copy_back(self) -> None:
        while self.copies:
            index, loan = self.copies.popitem()
            self.port.drain(index, address_of(loan.tensor.numpy()), loan.tensor.data_size)

    def _tagged(self, node: dict[str, Any], hint: Hint) -> Any:
        match node:
            case {"copy": index}:
                if index not in self.copies:
                    self.copies[index] = self._loan(index, node)
                return as_asked(self.copies[index].tensor, hint)
            case {"array": index}:
                return as_asked(self._array(index, node), hint)
            case {"dict": entries}:
                keys, each = hint.keys or {}, hint.each or NO_HINT
                fields = {key: self.value(item, keys.get(key, each)) for key, item in entries}
                if hint.int_keys:
                    return {_as_int(key): item for key, item in fields.items()}
                if hint.quant_param:
                    return from_fields(fields)
                record = hint.record and hint.record()
                return _constructed(record, fields) if record else fields
            case {"bytes": index}:
                return self._array(index, node).tobytes()
            case {"object": handle, "member": name}:
                return getattr(self.handles.object(handle), name)
            case {"object": handle}:
                return self.handles.object(handle)
            case {"callback": callback}:
                return self.callbacks[callback].function(hint.result or NO_HINT)
            case {"bigint": digits}:
                # A bigint is how JavaScript says `int`, and a float could lose its digits.
                return self.value(int(digits, 16), NO_HINT if hint.number is float else hint)
            case {"negativeZero": _}:
                return hint.number(-0.0) if hint.number else 0
        raise ValueError(f"unknown node from JavaScript: {node}")

    def _loan(self, index: int, node: dict[str, Any]) -> Loan:
        loan_id = self.loan_ids.get(index)
        if loan_id and (loan := self.handles.loans.get(loan_id)):
            return loan
        tensor = Tensor(
            self._array(index, node),
            name=node["name"],
            format=node["format"],
            quant_params=self.value(node["quantParams"], _QUANT_PARAMS),
            quant_axis=node["quantAxis"],
        )
        loan = Loan(tensor)
        if loan_id:
            self.handles.loans[loan_id] = loan
        return loan

    def _array(self, index: int, node: dict[str, Any]) -> Array:
        # Allocated here, because only Python fails cleanly on a full heap.
        array = np.empty(node["shape"], NUMPY_DTYPES[node["dtype"]])
        self.port.fill(index, address_of(array), array.nbytes)
        return array


def _as_int(key: str) -> int | str:
    """Only what JavaScript writes for an integer, so that no two keys become one."""
    return int(key) if re.fullmatch(r"0|-?[1-9][0-9]*", key) else key


def _constructed(record: type, fields: dict[str, Any]) -> object:
    # A dataclass comes back to JavaScript with all its fields, also those that it sets itself.
    declared = dataclasses.fields(record) if dataclasses.is_dataclass(record) else ()
    late = {f.name: fields.pop(f.name) for f in declared if not f.init and f.name in fields}
    made = record(**fields)
    for name, value in late.items():
        object.__setattr__(made, name, value)
    return made


def as_asked(held: Tensor | Array, hint: Hint) -> Tensor | Array:
    if isinstance(held, Tensor):
        return held if hint.tensor else held.numpy()
    return Tensor(held) if hint.tensor else held.view()
