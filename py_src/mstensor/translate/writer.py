"""Serialises a graph as an ONNX model. The numbers of fields are those of onnx.proto."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..dtypes import Array
from ..errors import FormatError
from ..onnx.protobuf import header, integer, integers, message, real, text
from ..onnx.types import NUMBERS
from .external import ExternalData, Place
from .graph import Attribute, Graph, Node, Value

_IR_VERSION = 8
_OPSET = 18
_LARGE = 1024
# Protobuf's limit of 2 GiB a message, less room for the nodes.
_MAX_WEIGHT_BYTES = 2**31 - 2**24
# Left out, since the engine assumes them.
_DEFAULTS = {("pads", (0, 0, 0, 0)), ("strides", (1, 1)), ("dilations", (1, 1)), ("group", 1)}
# The fields of a graph.
_NODE, _NAME, _INITIALIZER, _INPUT, _OUTPUT = 1, 2, 5, 11, 12


class Named(NamedTuple):
    name: str
    value: Value


def write(
    graph: Graph,
    name: str,
    inputs: Sequence[Named],
    outputs: Sequence[Named],
    external: ExternalData | None = None,
) -> bytes:
    """The model, holding only what the outputs need. Names differ unless they share a value."""
    nodes, needed = _needed(graph, outputs)
    ports = {port.name for port in (*inputs, *outputs)}
    prefix = "t"
    while any(port.startswith(prefix) and port[len(prefix) :].isdigit() for port in ports):
        prefix += "_"
    names = {id: f"{prefix}{id}" for id in needed}
    # An output takes over its node's result, unless that has a name already. One of unknown rank
    # stays apart, so that no other node goes by its declared shape.
    computed = [port for port in reversed(outputs) if port.value.data is None]
    renamed = [port for port in computed if port.value.dims is not None]
    names.update((port.value.id, port.name) for port in (*renamed, *inputs))

    weights = {id: data for id, data in graph.constants.items() if id in needed}
    total = sum(data.nbytes for data in weights.values())
    if total > _MAX_WEIGHT_BYTES:
        raise FormatError(f"expected at most {_MAX_WEIGHT_BYTES} bytes of weights, got {total}")
    parts = [text(_NAME, name or "model")]
    for id, data in weights.items():
        place = external and external.place(data)
        parts += _reference(names[id], data, place) if place else _weight(names[id], data)
    for node in nodes:
        sources = ["" if id is None else names[id] for id in node.inputs]
        parts.append(_node(node.op, sources, [names[id] for id in node.outputs], node.attributes))
    for port in outputs:
        if names[port.value.id] != port.name:
            parts.append(_node("Identity", [names[port.value.id]], [port.name]))
    parts += [_port(_INPUT, port) for port in inputs] + [_port(_OUTPUT, port) for port in outputs]
    start = integer(1, _IR_VERSION) + text(2, "mstensor") + header(7, sum(map(len, parts)))
    return b"".join([start, *parts, message(8, integer(2, _OPSET))])


def _needed(graph: Graph, outputs: Sequence[Named]) -> tuple[list[Node], set[int]]:
    needed = {port.value.id for port in outputs}
    nodes = []
    for node in reversed(graph.nodes):
        if not needed.isdisjoint(node.outputs):
            nodes.append(node)
            needed.update(node.outputs, (id for id in node.inputs if id is not None))
    return nodes[::-1], needed


def _tensor(name: str, data: Array, shape: Sequence[int]) -> bytes:
    return integers(1, shape) + integer(2, NUMBERS[data.dtype]) + text(8, name)


def _weight(name: str, data: Array) -> list[bytes]:
    start = _tensor(name, data, data.shape) + header(9, data.nbytes)
    return [header(_INITIALIZER, len(start) + data.nbytes), start, _row_major(data).tobytes()]


def _reference(name: str, data: Array, place: Place) -> list[bytes]:
    stored = f"{name}_stored" if place.perm else name
    where = {"location": place.location, "offset": str(place.offset)}
    entries = [message(13, text(1, key), text(2, value)) for key, value in where.items()]
    is_external = integer(14, 1)
    parts = [message(_INITIALIZER, _tensor(stored, data, place.shape), *entries, is_external)]
    if place.perm:
        # The engine folds this when it builds its session.
        parts.append(_node("Transpose", [stored], [name], [("perm", place.perm)]))
    return parts


def _row_major(data: Array) -> Array:
    if data.flags.c_contiguous or data.ndim != 4 or data.size < _LARGE * math.prod(data.shape[2:]):
        return np.ascontiguousarray(data)
    # A kernel's taps are too few for NumPy's inner loop, so copy a convolution's weight tap by tap.
    result = np.empty(data.shape, data.dtype)
    for row, column in np.ndindex(data.shape[2:]):
        result[:, :, row, column] = data[:, :, row, column]
    return result


def _node(
    op: str,
    inputs: Sequence[str],
    outputs: Sequence[str],
    attributes: Sequence[tuple[str, Attribute]] = (),
) -> bytes:
    return message(
        _NODE,
        *[text(1, name) for name in inputs],
        *[text(2, name) for name in outputs],
        text(4, op),
        *[_attribute(*each) for each in attributes if each not in _DEFAULTS],
    )


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, tuple):
        kind, content = 7, integers(8, value)
    elif isinstance(value, str):
        kind, content = 3, text(4, value)
    elif isinstance(value, float):
        kind, content = 1, real(2, value)
    else:
        kind, content = 2, integer(3, value)
    return message(5, text(1, name), content, integer(20, kind))


def _port(field: int, port: Named) -> bytes:
    # ONNX demands a rank. A device, too, reports an unknown one as a single dynamic axis.
    dims = (None,) if port.value.dims is None else port.value.dims
    axes = [
        message(1, text(2, f"{port.name}_axis{axis}") if length is None else integer(1, length))
        for axis, length in enumerate(dims)
    ]
    tensor_type = message(1, integer(1, NUMBERS[port.value.dtype]), message(2, *axes))
    return message(field, text(1, port.name), message(2, tensor_type))
