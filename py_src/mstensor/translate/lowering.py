"""Walks a model's nodes, translating each, and gathers everything that stands in the way."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ..dtypes import Array, DataType
from ..errors import FormatError, label
from ..formats.ms import ModelFile, Node, TensorEntry
from ..formats.order import running_order
from ..formats.refusals import naming
from ..quant_param import QuantParam
from . import operators, quantised, spoiled  # noqa: F401
from .arithmetic import NUMBERED_TYPES, carried, cast, floats
from .graph import FLOAT, INT32, Graph, Value, checked_dims
from .registry import OPERATORS, read_attributes
from .steps import (
    OFFSETS,
    UINT8,
    DynamicSteps,
    Grid,
    Operand,
    Steps,
    from_integers,
    grid_of,
    quantise_input,
    real,
)

_QUANT_TYPES = range(7)
_ALL_QUANTISED = 5
_TRAINING_MARKS = ("Grad", "Backprop", "CrossEntropy", "Loss", "Adam", "Momentum", "SGD")
_NODES_NAMED = 3

# One model's decoded weights. Given to `lower` again, it saves decoding them again.
Decoded: TypeAlias = dict[Hashable, Array]


class Lowered(NamedTuple):
    graph: Graph
    inputs: list[Value]
    outputs: list[Value]


def declared_shape(entry: TensorEntry) -> tuple[int, ...]:
    """An input's shape in the file, where no dims stands for a scalar."""
    return entry.shape or ()


def lower(
    model: ModelFile, input_shapes: Sequence[Sequence[int]], decoded: Decoded | None = None
) -> Lowered:
    """The graph for inputs of these shapes, in which -1 is a dynamic axis.

    Every other shape is inferred, since those in the file hold for its own input shapes only.
    """
    # Folding meets overflow and NaN where the engine would, and leaves those to it.
    with np.errstate(all="ignore"):
        return _Lowering(model, {} if decoded is None else decoded).run(input_shapes)


class _Lowering:
    def __init__(self, model: ModelFile, decoded: Decoded) -> None:
        self.model, self.decoded = model, decoded
        self.graph = Graph()
        # By tensor index. None marks a tensor whose own problem has been noted.
        self.values: dict[int, Operand | None] = {}
        self.constants: dict[tuple[int, bool], Operand | None] = {}
        # Each problem, with the nodes that have it.
        self.problems: dict[str, list[str]] = defaultdict(list)

    def run(self, input_shapes: Sequence[Sequence[int]]) -> Lowered:
        model = self.model
        if model.subgraph_count > 1:
            self.note(f"{model.subgraph_count} subgraphs: control flow is not supported")
        if not model.outputs:
            self.note("the graph has no outputs")
        inputs = [self.input(*each) for each in zip(model.inputs, input_shapes, strict=True)]
        for node in self.checked_order():
            self.translate(node)
        given = {entry.index: value for entry, value in zip(model.inputs, inputs, strict=True)}
        outputs = [given.get(entry.index) or self.output(entry) for entry in model.outputs]
        if self.problems:
            lines = [f"\n- {text}{_where(nodes)}" for text, nodes in self.problems.items()]
            raise FormatError(f"the model cannot be translated:{''.join(lines)}")
        return Lowered(self.graph, list(filter(None, inputs)), list(filter(None, outputs)))

    def note(self, problem: str, *nodes: Node) -> None:
        self.problems[problem] += (node.name for node in nodes)

    def input(self, entry: TensorEntry, shape: Sequence[int]) -> Value | None:
        repeated = entry.index in self.values
        self.values[entry.index] = None
        try:
            if repeated:
                raise FormatError("it is listed twice among the inputs")
            dtype = NUMBERED_TYPES.get(entry.dtype)
            if dtype is None:
                raise FormatError(f"an input of data type {int(entry.dtype)} is not supported")
            dims = tuple(None if length == -1 else length for length in shape)
            value = self.graph.input(entry.index, dtype, dims)
            has_grid = entry.dtype in OFFSETS and entry.is_quantised
            operand = from_integers(value, grid_of(entry)) if has_grid else carried(value)
        except FormatError as error:
            self.note(f"{label(entry.name)}: {error}")
            return None
        self.values[entry.index] = operand
        return value

    def output(self, entry: TensorEntry) -> Value | None:
        value, declared = self.fetch(entry.index), NUMBERED_TYPES.get(entry.dtype)
        if isinstance(value, Steps) and declared is not None and entry.dtype in OFFSETS:
            return value.integers(declared)
        value = None if value is None else real(value)
        if value is None or declared is None:
            return value
        # The file settles the width. Of the kind it may hold a mere default, as a device finds too.
        same_kind = {declared.kind, value.dtype.kind} in ({"f"}, {"i"}, {"i", "u"})
        return cast(value, declared) if same_kind else value

    def fetch(self, index: int, as_steps: bool = False) -> Operand | None:
        """A computed tensor, or a constant, which is read when it is first needed."""
        entry = self.model.tensors[index]
        if index in self.values:
            return self.values[index]
        if (index, as_steps) not in self.constants:
            self.constants[index, as_steps] = None
            try:
                found = self.steps(entry) if as_steps else None
                self.constants[index, as_steps] = found or carried(self.constant(entry))
            except FormatError as error:
                subject = f"{label(entry.name)}: "
                self.note(subject + str(error).removeprefix(subject))
        return self.constants[index, as_steps]

    def steps(self, entry: TensorEntry) -> Operand | None:
        """A constant of a quantised node, if it is one that stays in integers."""
        is_int32 = entry.dtype == DataType.NUMBER_TYPE_INT32
        if not (
            entry.is_constant and (is_int32 or (entry.dtype in OFFSETS and entry.is_quantised))
        ):
            return None
        key = (entry.index, "steps")
        if key not in self.decoded:
            stored = entry.read().numpy()
            self.decoded[key] = (
                np.asarray(stored.view(UINT8) ^ 128) if stored.dtype == np.int8 else stored
            )
        value = self.graph.constant(self.decoded[key])
        # Shapes and axes can carry a placeholder.
        if is_int32 and entry.quant_params in ((), (QuantParam(),)):
            return value
        return Steps(value, grid_of(entry))

    def constant(self, entry: TensorEntry) -> Value:
        if entry.is_constant:
            if entry.index not in self.decoded:
                self.decoded[entry.index] = entry.real_values_in_place()
            return self.graph.constant(self.decoded[entry.index])
        if entry.shape is None or min(entry.shape) != 0:
            raise FormatError("it has no data, and no node computes it")
        dtype = NUMBERED_TYPES.get(entry.dtype, FLOAT)
        checked_dims(entry.shape, dtype)
        return self.graph.constant(np.empty(entry.shape, dtype))

    def checked_order(self) -> list[Node]:
        computed = set(self.values)
        for node in self.model.nodes:
            for index in node.outputs:
                if index in computed:
                    self.note(f"{label(self.model.tensors[index].name)} has two sources", node)
                computed.add(index)
        ordered, stuck = running_order(self.model)
        if stuck:
            self.note("the graph has a cycle", *stuck)
            self.values.update((index, None) for node in stuck for index in node.outputs)
        return ordered + stuck

    def translate(self, node: Node) -> None:
        try:
            results = self.results(node)
        except FormatError as error:
            self.note(f"{node.type}: {error}", node)
            results = []
        self.values.update(dict.fromkeys(node.outputs))
        self.values.update(zip(node.outputs, results, strict=False))

    def results(self, node: Node) -> Sequence[Operand]:
        """What the node computes; nothing if it, or a node before it, has a problem."""
        op = OPERATORS.get(node.type)
        if op is None:
            self.note(_unknown_operator(node), node)
            return []
        attributes, problems = read_attributes(op, node.table)
        if len(node.inputs) not in op.input_counts:
            least, most = op.input_counts[0], op.input_counts[-1]
            expected = least if least == most else f"{least} to {most}"
            problems.append(f"expected {expected} inputs, got {len(node.inputs)}")
        if node.quant_type not in _QUANT_TYPES:
            problems.append(f"unknown quant type {node.quant_type}")
        if not node.outputs:
            problems.append("expected an output")
        for problem in problems:
            self.note(f"{node.type}: {problem}", node)
        if not problems:
            spoiled.check_node(node, attributes, self.model.tensors)
        grids = [self.grid(node, self.model.tensors[index]) for index in node.outputs]
        is_quantised = (
            any(grids)
            or node.type in ("QuantDTypeCast", "DetectionPostProcess")
            or any(
                isinstance(self.values.get(index), Steps | DynamicSteps) for index in node.inputs
            )
        )
        inputs = [each for index in node.inputs if (each := self.fetch(index, is_quantised))]
        if problems or len(inputs) < len(node.inputs):
            return []
        first, source = inputs[0], self.model.tensors[node.inputs[0]]
        attributes["output_count"] = len(node.outputs)
        attributes["input_format"] = source.format
        attributes["zero_points"] = ()
        if node.type == "Cast" and isinstance(first, Steps) and not grids[0]:
            # Unlike QuantDTypeCast, it takes the integers at their face value.
            inputs[0] = carried(first.integers(NUMBERED_TYPES.get(source.dtype, INT32)))
        quantises_input = node.type == "QuantDTypeCast" and source in self.model.inputs
        if quantises_input and grids[0] and isinstance(first, Value):
            return [quantise_input(floats(first), grids[0])]
        results = quantised.run(op, inputs, attributes, grids)
        if len(results) < len(node.outputs):
            raise FormatError(f"expected at most {len(results)} outputs, got {len(node.outputs)}")
        return results

    def grid(self, node: Node, entry: TensorEntry) -> Grid | None:
        """The grid of a node's result, if that is quantised."""
        quantises = node.type == "QuantDTypeCast" or node.quant_type == _ALL_QUANTISED
        if node.type == "DynamicQuant" or not (quantises or entry.is_quantised):
            return None
        with naming(label(entry.name)):
            if entry.dtype == DataType.NUMBER_TYPE_INT16 and entry.is_quantised:
                raise FormatError("activations quantised to 16 bits are not supported")
            return grid_of(entry) if entry.dtype in OFFSETS else None


def _unknown_operator(node: Node) -> str:
    if node.type == "Custom":
        return "operator Custom is not supported: it wraps other code, such as an NPU's binary"
    if any(mark in node.type for mark in _TRAINING_MARKS):
        return f"operator {node.type} belongs to a training graph, which is not supported"
    return f"operator {node.type} (tag {node.tag}) is not supported"


def _where(nodes: Sequence[str]) -> str:
    named = [repr(name) for name in nodes[:_NODES_NAMED]]
    if len(nodes) > _NODES_NAMED:
        named.append(f"and {len(nodes) - _NODES_NAMED} more")
    return f" (node{'s' * (len(nodes) > 1)} {', '.join(named)})" if nodes else ""
