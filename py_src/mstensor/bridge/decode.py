"""Messages from JavaScript to Python values; js/wire/encode.ts writes them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ..dtypes import NUMPY_DTYPES, Array
from ..tensor import Tensor
from .callbacks import Callback
from .handles import Handles
from .hints import NO_HINT, QUANT_PARAM, Hint
from .host import Port, address_of
from .loans import Loan

_QUANT_PARAMS = Hint(each=QUANT_PARAM)


class Decoder:
    """Reads one message. Every JSON object in it is a tagged node."""

    __slots__ = ("borrow", "borrowed", "callbacks", "handles", "made", "port")

    def __init__(
        self,
        handles: Handles,
        port: Port,
        callbacks: Mapping[int, Callback],
        borrow: Callable[[int, Callable[[], Array]], Loan] | None = None,
    ) -> None:
        self.handles = handles
        self.port = port
        self.callbacks = callbacks
        self.borrow = borrow
        self.borrowed: list[Loan] = []
        # Copied tensors and files, which may be named twice. They last at least for the call.
        self.made: dict[tuple[str, int], Any] = {}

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

    def _tagged(self, node: dict[str, Any], hint: Hint) -> Any:
        match node:
            case {"copy": index}:
                if ("copy", index) not in self.made:
                    self.made["copy", index] = self._copy(index, node)
                return as_asked(self.made["copy", index], hint)
            case {"file": index, "name": name}:
                # Not at the top, since a page's start would pay for it.
                from .blobs import path_for

                if ("file", index) not in self.made:
                    self.made["file", index] = path_for(self.port, index, name)
                return self.made["file", index]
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

    def _copy(self, index: int, node: dict[str, Any]) -> Tensor:
        fill = partial(self._array, index, node)
        loan_id = self.port.loan(index)
        loan = self.borrow(loan_id, fill) if loan_id and self.borrow else None
        if loan:
            self.borrowed.append(loan)
        tensor = Tensor(
            loan.memory if loan else fill(),
            name=node["name"],
            format=node["format"],
            quant_params=self.value(node["quantParams"], _QUANT_PARAMS),
            quant_axis=node["quantAxis"],
        )
        return tensor if loan else _read_only(tensor)

    def _array(self, index: int, node: dict[str, Any]) -> Array:
        # Allocated here, because only Python fails cleanly on a full heap.
        array = np.empty(node["shape"], NUMPY_DTYPES[node["dtype"]])
        self.port.fill(index, address_of(array), array.nbytes)
        return array


def as_asked(held: Tensor | Array, hint: Hint) -> Tensor | Array:
    if isinstance(held, Tensor):
        return held if hint.tensor else held.numpy()
    if not hint.tensor:
        return held.view()
    return Tensor(held) if held.flags.writeable else _read_only(Tensor(held))


def _read_only(tensor: Tensor) -> Tensor:
    """For a copy whose writes would reach nobody."""
    tensor._array.flags.writeable = False
    return tensor
