"""What a model's bytes say of it. The numbers of fields are those of onnx.proto."""

from collections.abc import Iterator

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
_INTEGER_PRODUCTS = {
    *("ConvInteger", "MatMulInteger", "MatMulIntegerToFloat", "QLinearConv", "QLinearMatMul"),
    *("DynamicQuantizeLSTM", "DynamicQuantizeMatMul", "QAttention", "QGemm"),
    # The engine fuses a product between these into one of the above.
    "QuantizeLinear",
}


class Model(Message):
    """ValueError if the bytes are no protobuf message."""

    def __init__(self, data: memoryview) -> None:
        super().__init__(data)
        self.data = data
        self.graph = self.child(7)
        # At any depth, in subgraphs and local functions too.
        self.operators: set[str] = set()
        self.tensors: list[Message] = []
        waiting: list[tuple[str, Message]] = [("model", self)]
        while waiting:
            kind, message = waiting.pop()
            if kind == "node":
                self.operators.add(message.text(4))
            elif kind == "tensor":
                self.tensors.append(message)
            waiting += (each[2:] for each in inner_messages(kind, message))

    def port_types(self) -> dict[str, str]:
        """Of the inputs and outputs, by name."""
        ports = self.graph.children(11) + self.graph.children(12)
        return {port.text(1): _type_name(port.child(2)) for port in ports}


def inner_messages(kind: str, message: Message) -> Iterator[tuple[int, int, str, Message]]:
    """Those that can lead to a node or a tensor, each with its field, index and kind."""
    for field, inner in _NESTED[kind].items():
        until = _ATTRIBUTE_LISTS if inner == "attribute" else ()
        for index, view in enumerate(message.views.get(field, ())):
            yield field, index, inner, Message(view, until=until)


def mapping(message: Message, field: int) -> dict[str, str]:
    return {entry.text(1): entry.text(2) for entry in message.children(field)}


def has_int8_products(onnx: bytes) -> bool:
    """Whether a model multiplies by int8 weights, which x86 without VNNI does inexactly."""
    try:
        model = Model(memoryview(onnx))
    except ValueError:
        return False
    has_int8 = any(element_name(tensor.integer(2)) == "int8" for tensor in model.tensors)
    return has_int8 and bool(model.operators & _INTEGER_PRODUCTS)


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
