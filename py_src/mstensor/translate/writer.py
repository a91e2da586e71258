"""Serialises a graph as an ONNX model. The only module that uses protobuf."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from onnx import onnx_ml_pb2

from ..dtypes import Array
from ..errors import FormatError
from .arithmetic import TYPES
from .external import ExternalData, Place
from .graph import Attribute, Graph, Node, Value

_IR_VERSION = 8
_OPSET = 18
_LARGE = 1024
# Protobuf's limit of 2 GiB a message, less room for the nodes.
_MAX_WEIGHT_BYTES = 2**31 - 2**24
# Left out, since each message is slow to write where protobuf is pure Python.
_DEFAULTS = {("pads", (0, 0, 0, 0)), ("strides", (1, 1)), ("dilations", (1, 1)), ("group", 1)}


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
    model = onnx_ml_pb2.ModelProto(ir_version=_IR_VERSION, producer_name="mstensor")
    model.opset_import.add(version=_OPSET)
    target = model.graph
    target.name = name or "model"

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
    for id, data in weights.items():
        if place := external and external.place(data):
            _refer(target, names[id], TYPES[data.dtype][0], place)
        else:
            target.initializer.add(
                name=names[id],
                data_type=TYPES[data.dtype][0],
                dims=data.shape,
                raw_data=_row_major(data).tobytes(),
            )
    for node in nodes:
        message = target.node.add(op_type=node.op)
        message.input.extend(["" if id is None else names[id] for id in node.inputs])
        message.output.extend([names[id] for id in node.outputs])
        for key, attribute in node.attributes:
            if (key, attribute) not in _DEFAULTS:
                _fill_attribute(message.attribute.add(name=key), attribute)
    for port in outputs:
        if names[port.value.id] != port.name:
            target.node.add(op_type="Identity", input=[names[port.value.id]], output=[port.name])
        _describe(target.output.add(), port)
    for port in inputs:
        _describe(target.input.add(), port)
    return model.SerializeToString()


def _needed(graph: Graph, outputs: Sequence[Named]) -> tuple[list[Node], set[int]]:
    needed = {port.value.id for port in outputs}
    nodes = []
    for node in reversed(graph.nodes):
        if not needed.isdisjoint(node.outputs):
            nodes.append(node)
            needed.update(node.outputs, (id for id in node.inputs if id is not None))
    return nodes[::-1], needed


def _refer(target: onnx_ml_pb2.GraphProto, name: str, data_type: int, place: Place) -> None:
    if place.perm:
        # The engine folds this when it builds its session.
        node = target.node.add(op_type="Transpose", input=[f"{name}_stored"], output=[name])
        _fill_attribute(node.attribute.add(name="perm"), place.perm)
        name = node.input[0]
    tensor = target.initializer.add(name=name, data_type=data_type, dims=place.shape)
    tensor.data_location = tensor.EXTERNAL
    tensor.external_data.add(key="location", value=place.location)
    tensor.external_data.add(key="offset", value=str(place.offset))


def _row_major(data: Array) -> Array:
    if data.flags.c_contiguous or data.ndim != 4 or data.size < _LARGE * math.prod(data.shape[2:]):
        return np.ascontiguousarray(data)
    # A kernel's taps are too few for NumPy's inner loop, so copy a convolution's weight tap by tap.
    result = np.empty(data.shape, data.dtype)
    for row, column in np.ndindex(data.shape[2:]):
        result[:, :, row, column] = data[:, :, row, column]
    return result


def _fill_attribute(message: onnx_ml_pb2.AttributeProto, value: Attribute) -> None:
    if isinstance(value, tuple):
        message.type = message.INTS
        message.ints.extend(value)
    elif isinstance(value, str):
        message.type, message.s = message.STRING, value.encode()
    elif isinstance(value, float):
        message.type, message.f = message.FLOAT, value
    else:
        message.type, message.i = message.INT, int(value)


def _describe(message: onnx_ml_pb2.ValueInfoProto, port: Named) -> None:
    message.name = port.name
    tensor = message.type.tensor_type
    tensor.elem_type = TYPES[port.value.dtype][0]
    tensor.shape.SetInParent()
    # ONNX demands a rank. A device, too, reports an unknown one as a single dynamic axis.
    for axis, length in enumerate((None,) if port.value.dims is None else port.value.dims):
        if length is None:
            tensor.shape.dim.add(dim_param=f"{port.name}_axis{axis}")
        else:
            tensor.shape.dim.add(dim_value=length)
