"""Weights that a model keeps in other files."""

import math
from collections.abc import Callable

from .model import Model, inner_messages, is_external, mapping
from .protobuf import Message, header, integer
from .types import DTYPES

_RAW_DATA, _EXTERNAL_DATA, _LOCATION = 9, 13, 14


def weight_files(model: Model) -> set[str]:
    """The names of the files that hold weights."""
    return {
        mapping(tensor, _EXTERNAL_DATA).get("location", "") for tensor in model.external_tensors
    }


def with_nested_weights(model: Model, read: Callable[[str], memoryview]) -> Model:
    """The model with its weights inside, but for the main graph's initializers.

    The browser's engine looks for only those in files: not a subgraph's, nor an attribute's.
    """

    def embedded(kind: str, message: Message) -> memoryview | None:
        """None if nothing in it changes."""
        if kind == "tensor":
            return _with_data(message, read) if is_external(message) else None
        is_changed = False
        for field, index, inner_kind, inner in inner_messages(kind, message):
            is_initializer = (kind, inner_kind) == ("main graph", "tensor")
            if not is_initializer and (changed := embedded(inner_kind, inner)):
                message.views[field][index], is_changed = changed, True
        return message.encoded() if is_changed else None

    changed = model.external_tensors and embedded("model", Message(model.data))
    return Model(changed) if changed else model


def _with_data(tensor: Message, read: Callable[[str], memoryview]) -> memoryview:
    place = mapping(tensor, _EXTERNAL_DATA)
    offset, length = int(place.get("offset", 0)), int(place.get("length", 0))
    if offset < 0 or length < 0:
        raise ValueError("expected a place in the file")
    if not length and tensor.integer(2) in DTYPES:
        length = math.prod(tensor.integers(1)) * DTYPES[tensor.integer(2)].itemsize
    data = read(place.get("location", ""))[offset:][: length or None]
    tensor.views[_EXTERNAL_DATA].clear()
    # Of a field that comes twice, the last counts.
    fields = integer(_LOCATION, 0) + header(_RAW_DATA, len(data))
    return memoryview(b"".join([tensor.encoded(), fields, data]))
