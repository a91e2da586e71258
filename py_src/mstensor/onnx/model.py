"""What a model's bytes say of it. The numbers of fields are those of onnx.proto."""

import re
from collections.abc import Iterator
from functools import cached_property

from .protobuf import Message
from .types import element_name

# For each kind of message, its fields that can lead to a node or a tensor.
_NESTED = {
    "model": {7: "main graph", 25: "function"},
    "function": {7: "node", 11: "attribute"},
    "main graph": {1: "node", 5: "tensor", 15: "sparse tensor"},
    "graph": {1: "node", 5: "tensor", 15: "sparse tensor"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 10: "tensor", 6: "graph", 11: "graph"}
    | {22: "sparse tensor", 23: "sparse tensor"},
    "sparse tensor": {1: "tensor", 2: "tensor"},
    "tensor": {},
}
# An attribute with one of these lists holds nothing else, and a forest's have millions of fields.
_ATTRIBUTE_LISTS = (7, 8, 9)
# A node without these bytes names no file, and reading every node would slow each load.
_FILE_KEY = re.compile(b"location")


class Model(Message):
    """ValueError if the bytes are no protobuf message."""

    def __init__(self, data: memoryview) -> None:
        super().__init__(data)
        self.data = data
        self.graph = self.child(7)

    @cached_property
    def operators(self) -> set[str]:
        return {node.text(4) for node in self._nested("node")}

    @cached_property
    def external_tensors(self) -> list[Message]:
        """Those whose data is in another file."""
        return list(filter(is_external, self._nested("tensor")))

    def port_types(self) -> dict[str, str]:
        """Of the inputs and outputs, by name."""
        ports = self.graph.children(11) + self.graph.children(12)
        return {port.text(1): _type_name(port.child(2)) for port in ports}

    def _nested(self, wanted: str) -> Iterator[Message]:
        """At any depth, in subgraphs and local functions too."""
        waiting: list[tuple[str, Message]] = [("model", self)]
        while waiting:
            kind, message = waiting.pop()
            if kind == wanted:
                yield message
            waiting += (each[2:] for each in inner_messages(kind, message, wanted == "node"))


def is_external(tensor: Message) -> bool:
    return bool(tensor.integer(14))


def inner_messages(
    kind: str, message: Message, every_node: bool = False
) -> Iterator[tuple[int, int, str, Message]]:
    """Those that can lead to a node or a tensor, each with its field, index and kind."""
    for field, inner in _NESTED[kind].items():
        until = _ATTRIBUTE_LISTS if inner == "attribute" else ()
        for index, view in enumerate(message.views.get(field, ())):
            if inner != "node" or every_node or _FILE_KEY.search(view):
                yield field, index, inner, Message(view, until=until)


def mapping(message: Message, field: int) -> dict[str, str]:
    return {entry.text(1): entry.text(2) for entry in message.children(field)}


def _type_name(type: Message) -> str:
    for field, kind in {1: "tensor", 8: "sparse_tensor"}.items():
        if type.views[field]:
            return f"{kind}({element_name(type.child(field).integer(1))})"
    for field, kind in {4: "seq", 9: "optional"}.items():
        if type.views[field]:
            return f"{kind}({_type_name(type.child(field).child(1))})"
    if type.views[5]:
        return f"map({element_name(type.child(5).integer(1))},{_type_name(type.child(5).child(2))})"
    return "unknown"
