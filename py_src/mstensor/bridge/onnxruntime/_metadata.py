"""What a model says of itself.

The engine does not tell it. Protobuf's own reader would have to be fetched, and would copy every
weight, so the few fields are read here by their numbers in onnx.proto.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

# ONNX's element types, by number.
_TYPE_NAMES = (
    "undefined float uint8 int8 uint16 int16 int32 int64 string bool float16 double uint32 uint64 "
    "complex64 complex128 bfloat16"
)
_NO_VERSION = 2**63 - 1
# The start of an entry of `external_data` whose key is "location".
_LOCATION = re.compile(rb"\x0a\x08location\x12")


@dataclass(frozen=True)
class NodeArg:
    """An input or output. In `shape`, a dynamic axis is its name, or None."""

    name: str
    type: str
    shape: list[int | str | None]


@dataclass(frozen=True)
class ModelMetadata:
    """What `InferenceSession.get_modelmeta` gives."""

    producer_name: str
    graph_name: str
    domain: str
    description: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


def node_arg(name: str, type: int, shape: list[int | str | None]) -> NodeArg:
    element = dict(enumerate(_TYPE_NAMES.split())).get(type, f"type {type}")
    return NodeArg(name, f"tensor({element})" if type else "sequence, map or optional", shape)


def describe(onnx: memoryview) -> tuple[ModelMetadata, set[str]]:
    """The metadata, and the names of the files that hold weights. ValueError if it is no model."""
    model = _fields(onnx)
    graph = _fields(_last(model[7]))
    metadata = ModelMetadata(
        producer_name=_text(model[2]),
        graph_name=_text(graph[2]),
        domain=_text(model[4]),
        description=_text(model[6]),
        graph_description=_text(graph[10]),
        version=model[5][-1] if model[5] else _NO_VERSION,
        custom_metadata_map=_mapping(model[14]),
    )
    places = (_mapping(_fields(weight)[13]) for weight in graph[5])
    names = {place["location"] for place in places if "location" in place}
    # Constants and subgraphs have weights too, at any depth within a node.
    for node in graph[1]:
        for found in _LOCATION.finditer(node) if isinstance(node, memoryview) else ():
            size, start = _varint(node, found.end())
            names.add(_text([node[start : start + size]]))
    return metadata, names


def _fields(message: memoryview) -> dict[int, list[Any]]:
    """Each field's values: integers, or views of bytes."""
    if not isinstance(message, memoryview):
        raise ValueError("expected a message")
    fields: dict[int, list[Any]] = defaultdict(list)
    offset = 0
    while offset < len(message):
        key, offset = _varint(message, offset)
        number, kind = divmod(key, 8)
        if kind == 0:
            value, offset = _varint(message, offset)
            fields[number].append(value)
            continue
        size, offset = _varint(message, offset) if kind == 2 else (8 if kind == 1 else 4, offset)
        if kind not in (1, 2, 5) or offset + size > len(message):
            raise ValueError("expected a field")
        fields[number].append(message[offset : offset + size])
        offset += size
    return fields


def _varint(message: memoryview, offset: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(message[offset : offset + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, offset + count + 1
    raise ValueError("expected an integer")


def _last(values: list[Any]) -> memoryview:
    return values[-1] if values and isinstance(values[-1], memoryview) else memoryview(b"")


def _text(values: list[Any]) -> str:
    return str(_last(values), "utf-8", "replace")


def _mapping(entries: list[Any]) -> dict[str, str]:
    return {_text(entry[1]): _text(entry[2]) for entry in map(_fields, entries)}
