"""MindSpore Lite's .ms model files."""

import struct
from collections.abc import Sequence

from ..errors import FormatError, label
from ..limits import MAX_NODES, MAX_TENSORS, max_decoded_bytes
from ..tensor import Tensor
from . import weights
from .channel_axis import channel_axis, converter_release
from .entries import TensorEntry
from .flatbuffer import Table
from .left_out import LeftOut
from .nodes import Node, parse_node, tensor_indices
from .refusals import check_limit, preview
from .sources import Source, load
from .tensor_table import TensorTable, parse_tables

__all__ = ["ModelFile", "Node", "TensorEntry", "read_ms"]

_IDENTIFIER = b"MSL2"
# The slots of the schema's MetaGraph.
_NAME, _VERSION, _INPUTS, _OUTPUTS = 0, 1, 3, 4
_NODES, _TENSORS, _SUBGRAPHS, _OBFUSCATE, _ENCRYPT = range(6, 11)


class ModelFile:
    """A model's graph and tensors. Opening it copies no weights.

    It reads them from `source` when asked, so that must not change while the model is in use.

        model = mstensor.ModelFile("model.ms")
        print([(each.name, each.shape) for each in model.inputs])
    """

    def __init__(self, source: Source) -> None:
        data = load(source)
        _check_identifier(data)
        graph = Table.root(data, "model")
        _check_graph(graph)
        count = graph.count(_TENSORS)
        self.name = graph.text(_NAME)
        self.version = graph.text(_VERSION)
        self.subgraph_count = max(1, len(graph.view(_SUBGRAPHS, 4)) // 4)
        inputs = tensor_indices(graph, _INPUTS, count, "model inputs")
        outputs = tensor_indices(graph, _OUTPUTS, count, "model outputs")
        self.nodes = tuple(parse_node(node, count) for node in graph.tables(_NODES))
        tables = parse_tables(graph.tables(_TENSORS))
        self.tensors = _entries(tables, self.nodes, self.version, data)
        _note_problems(self.tensors, tables, max_decoded_bytes(len(data)))
        self.inputs = tuple(self.tensors[index] for index in inputs)
        self.outputs = tuple(self.tensors[index] for index in outputs)

    def __repr__(self) -> str:
        return f"<ModelFile of {len(self.nodes)} nodes and {len(self.tensors)} tensors>"


def read_ms(data: memoryview) -> list[Tensor]:
    constants = [entry for entry in ModelFile(data).tensors if entry.is_constant]
    # A known problem is raised before anything is decoded.
    for entry in constants:
        if entry.problem:
            entry.read()
    return [entry.read() for entry in constants]


def readable_constants(data: memoryview) -> list[Tensor | LeftOut]:
    return [
        LeftOut(label(entry.name), entry.problem) if entry.problem else entry.read()
        for entry in ModelFile(data).tensors
        if entry.is_constant
    ]


def with_outputs(data: memoryview, indices: Sequence[int]) -> bytes:
    """A copy of a model that lists these tensors as its outputs, and keeps every other byte."""
    field = Table.root(data, "model").position(_OUTPUTS)
    if not field:
        raise FormatError("the graph has no outputs")
    padding = bytes(-len(data) % 4)
    distance = struct.pack("<I", len(data) + len(padding) - field)
    vector = struct.pack(f"<{len(indices) + 1}I", len(indices), *indices)
    return b"".join([data[:field], distance, data[field + 4 :], padding, vector])


def _check_identifier(data: memoryview) -> None:
    if bytes(data[4:8]) == _IDENTIFIER:
        return
    root = int.from_bytes(data[:4], "little")
    # The root table of any FlatBuffer follows its header and its vtable closely.
    if 8 <= root < min(len(data), 256):
        raise FormatError(
            f"expected the identifier MSL2, got {bytes(data[4:8])!r}: this is another kind of "
            "FlatBuffer, or a model in the 2020 schema, which a current converter must write again"
        )
    raise FormatError(
        f"expected a .ms model with the identifier MSL2, got {preview(data)}; "
        "an encrypted model must be decrypted first"
    )


def _check_graph(graph: Table) -> None:
    if graph.scalar(_ENCRYPT, "B") == 1:
        raise FormatError("the model is encrypted, which is not supported")
    if graph.scalar(_OBFUSCATE, "?"):
        raise FormatError(
            "the model is obfuscated (its graph is encrypted), which is not supported"
        )
    if not graph.position(_TENSORS):
        raise FormatError("the model is damaged: it has no list of tensors")
    check_limit(graph.count(_TENSORS), MAX_TENSORS, "tensors in a file")
    check_limit(graph.count(_NODES), MAX_NODES, "nodes in a model")


def _entries(
    tables: Sequence[TensorTable], nodes: Sequence[Node], version: str, data: memoryview
) -> tuple[TensorEntry, ...]:
    # The runtime dequantises a weight once, for the first quantised node that takes it.
    consumers: dict[int, tuple[Node, int]] = {}
    for node in sorted(nodes, key=lambda node: not node.quant_type):
        for position, index in enumerate(node.inputs):
            consumers.setdefault(index, (node, position))
    release, entries = converter_release(version), []
    for index, table in enumerate(tables):
        if any(length < -1 for length in table.dims):
            raise FormatError(f"{label(table.name)}: expected axes of -1 or more, got {table.dims}")
        axis, quant_type = 0, 0
        if table.quant_params and index in consumers:
            node, position = consumers[index]
            axis, quant_type = channel_axis(node, position, tables, release), node.quant_type
        entries.append(TensorEntry(index, table, data, axis, quant_type != 0))
    return tuple(entries)


def _note_problems(
    entries: Sequence[TensorEntry], tables: Sequence[TensorTable], limit: int
) -> None:
    decoded = 0
    for entry, table in zip(entries, tables, strict=True):
        if not entry.is_constant:
            continue
        try:
            size = weights.decoded_size(table)
            if entry.encoding:
                check_limit(decoded + size, limit, "decoded bytes from this file")
                decoded += size
        except ValueError as error:
            entry.problem = str(error).removeprefix(f"{label(entry.name)}: ")
