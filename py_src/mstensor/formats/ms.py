"""MindSpore Lite's .ms model files."""

from collections.abc import Sequence
from typing import Any

from ..errors import FormatError, label
from ..limits import MAX_NODES, MAX_TENSORS, max_decoded_bytes
from ..tensor import Tensor
from . import weights
from .channel_axis import channel_axis, converter_release
from .entries import TensorEntry
from .flatbuffer import Verifier, bounds_checked
from .generated import model_generated as schema
from .nodes import Node, parse_node, tensor_indices
from .refusals import check_limit, preview
from .sources import Source, load
from .tensor_table import TensorTable, parse_tables

__all__ = ["ModelFile", "Node", "TensorEntry", "read_ms"]

_IDENTIFIER = b"MSL2"


class ModelFile:
    """A model's graph and tensors. Opening it copies no weights.

    It reads them from `source` when asked, so that must not change while the model is in use.
    """

    def __init__(self, source: Source) -> None:
        data = load(source)
        _check_identifier(data)
        with bounds_checked("model"):
            graph: Any = schema.MetaGraph.GetRootAs(data, 0)  # type: ignore[arg-type]
            verifier, count = Verifier(data), graph.AllTensorsLength()
            verifier.check_table(graph)
            _check_graph(graph)
            self.name = verifier.text(graph, 0)
            self.version = verifier.text(graph, 1)
            self.subgraph_count: int = max(1, graph.SubGraphLength())
            verifier.claim(4 * self.subgraph_count)
            inputs = tensor_indices(graph.InputIndexAsNumpy(), verifier, count, "model inputs")
            outputs = tensor_indices(graph.OutputIndexAsNumpy(), verifier, count, "model outputs")
            self.nodes = tuple(
                parse_node(graph.Nodes(index), verifier, count)
                for index in range(graph.NodesLength())
            )
            tables = parse_tables([graph.AllTensors(index) for index in range(count)], verifier)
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


def _check_graph(graph: Any) -> None:
    if graph.Encrypt() == 1:
        raise FormatError("the model is encrypted, which is not supported")
    if graph.Obfuscate():
        raise FormatError(
            "the model is obfuscated (its graph is encrypted), which is not supported"
        )
    if graph.AllTensorsIsNone():
        raise FormatError("the model is damaged: it has no list of tensors")
    check_limit(graph.AllTensorsLength(), MAX_TENSORS, "tensors in a file")
    check_limit(graph.NodesLength(), MAX_NODES, "nodes in a model")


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
