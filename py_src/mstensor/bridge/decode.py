"""Messages from JavaScript to Python values; js/wire/encode.ts writes them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..dtypes import NUMPY_DTYPES, Array
from ..tensor import Tensor
from .handles import Handles
from .hints import NO_HINT, Hint
from .host import Port, address_of
from .quant_fields import from_fields

_QUANT_PARAMS = Hint(each=Hint(quant_param=True))


class Decoder:
    """Reads one message. Every JSON object in it is a tagged node."""

    __slots__ = ("callbacks", "copies", "handles", "port")

    def __init__(self, handles: Handles, port: Port, callbacks: Mapping[int, object]) -> None:
        self.handles = handles
        self.port = port
        self.callbacks = callbacks
        # Tensors whose home is an ArrayBuffer, by their place among the buffers.
        self.copies: dict[int, Tensor] = {}

    def value(self, node: Any, hint: Hint) -> Any:
        kind = type(node)
        if kind is dict:
            if "tensor" not in node:
                return self._tagged(node, hint)
            return as_asked(self.handles.tensors[node["tensor"]], hint)
        if kind is list:
            items = [self.value(item, hint.at(index)) for index, item in enumerate(node)]
            return tuple(items) if hint.as_tuple else items
        return float(node) if kind is int and hint.real else node

    def copy_back(self) -> None:
        for index, tensor in self.copies.items():
            self.port.drain(index, address_of(tensor.numpy()), tensor.data_size)

    def _tagged(self, node: dict[str, Any], hint: Hint) -> Any:
        match node:
            case {"copy": index}:
                if index not in self.copies:
                    self.copies[index] = Tensor(
                        self._array(index, node),
                        name=node["name"],
                        format=node["format"],
                        quant_params=self.value(node["quantParams"], _QUANT_PARAMS),
                        quant_axis=node["quantAxis"],
                    )
                return as_asked(self.copies[index], hint)
            case {"array": index}:
                return as_asked(self._array(index, node), hint)
            case {"dict": entries}:
                keys, each = hint.keys or {}, hint.each or NO_HINT
                fields = {key: self.value(item, keys.get(key, each)) for key, item in entries}
                return from_fields(fields) if hint.quant_param else fields
            case {"bytes": index}:
                return self._array(index, node).tobytes()
            case {"object": handle, "member": name}:
                return getattr(self.handles.object(handle), name)
            case {"object": handle}:
                return self.handles.object(handle)
            case {"callback": callback}:
                return self.callbacks[callback]
            case {"bigint": digits}:
                return int(digits, 16)
            case {"negativeZero": _}:
                return -0.0 if hint.real else 0
        raise ValueError(f"unknown node from JavaScript: {node}")

    def _array(self, index: int, node: dict[str, Any]) -> Array:
        # Allocated here, because only Python fails cleanly on a full heap.
        array = np.empty(node["shape"], NUMPY_DTYPES[node["dtype"]])
        self.port.fill(index, address_of(array), array.nbytes)
        return array


def as_asked(held: Tensor | Array, hint: Hint) -> Tensor | Array:
    if isinstance(held, Tensor):
        return held if hint.tensor else held.numpy()
    return Tensor(held) if hint.tensor else held.view()
