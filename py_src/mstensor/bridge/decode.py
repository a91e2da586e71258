"""Messages from JavaScript to Python values; js/wire/encode.ts writes them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..dtypes import NUMPY_DTYPES, Array
from ..tensor import Tensor
from .callbacks import Callback
from .handles import Handles, Loan
from .hints import NO_HINT, QUANT_PARAM, Hint
from .host import Port, address_of

_QUANT_PARAMS = Hint(each=QUANT_PARAM)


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
            hint = hint.narrowed(node)
            node = [self.value(item, hint.at(index)) for index, item in enumerate(node)]
        elif hint.number and (kind is int or kind is float):
            return hint.number(node)
        return hint.make(node)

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
                hint = hint.narrowed(node)
                return hint.make({key: self.value(item, hint.of(key)) for key, item in entries})
            case {"bytes": index}:
                return hint.make(self._array(index, node).tobytes())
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


def as_asked(held: Tensor | Array, hint: Hint) -> Tensor | Array:
    if isinstance(held, Tensor):
        return held if hint.tensor else held.numpy()
    return Tensor(held) if hint.tensor else held.view()
