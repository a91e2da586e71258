"""The ONNX graph under construction, and what is known of each value before it runs."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..dtypes import Array
from ..errors import FormatError
from ..limits import MAX_RANK, MAX_TENSOR_BYTES

DType: TypeAlias = np.dtype[Any]
Dims: TypeAlias = tuple[int | None, ...]
Attribute: TypeAlias = int | float | str | tuple[int, ...]

BOOL: DType = np.dtype("bool")
INT32: DType = np.dtype("int32")
INT64: DType = np.dtype("int64")
FLOAT: DType = np.dtype("float32")

# Enough for a list of pads, the longest parameter that an operator takes.
MAX_TRACKED_ELEMENTS = 2 * MAX_RANK


class Node(NamedTuple):
    op: str
    inputs: tuple[int | None, ...]
    outputs: tuple[int, ...]
    attributes: tuple[tuple[str, Attribute], ...]


# Not frozen, since that triples the cost of making one. Only its maker sets a field.
@dataclass(slots=True, eq=False)
class Value:
    """A tensor of the graph. In `dims`, None stands for a length or a rank not yet known."""

    graph: "Graph" = field(repr=False)
    id: int
    dtype: DType
    dims: Dims | None
    # The elements of a small tensor as Python's numbers, which hold any type exactly, with None for
    # those not yet known. Computed shapes are followed through these.
    known: Array | None = None
    # The value that this is a transposition or a lossless cast of, so that either can be undone.
    transposed: "tuple[Value, tuple[int, ...]] | None" = None
    widened: "Value | None" = None

    @property
    def shape(self) -> Dims:
        if self.dims is None:
            raise FormatError("the rank of an input depends on dynamic axes")
        return self.dims

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def data(self) -> Array | None:
        """The contents, if this is a constant."""
        return self.graph.constants.get(self.id)

    def axis(self, axis: int) -> int:
        """A possibly negative axis as a position."""
        return position(axis, self.rank)


class Graph:
    """Nodes in running order. The same request twice gives the same node or constant."""

    def __init__(self) -> None:
        # No Value is kept here: without a cycle, the weights are freed as soon as the graph is.
        self.nodes: list[Node] = []
        self.constants: dict[int, Array] = {}
        self._ids: dict[Hashable, int] = {}

    def identify(self, key: Hashable) -> int:
        return self._ids.setdefault(key, len(self._ids))

    def input(self, index: int, dtype: DType, dims: Dims) -> Value:
        return Value(self, self.identify(("input", index)), dtype, checked_dims(dims, dtype))

    def constant(self, data: Array, key: Hashable = None) -> Value:
        """`key` identifies a large constant, whose bytes are too many to compare."""
        known = None
        if 0 < data.size <= MAX_TRACKED_ELEMENTS or data.shape == (0,):
            key = (data.dtype, data.shape, data.tobytes())
            known = data.astype(object)
        id = self.identify(("unique", len(self._ids)) if key is None else ("constant", key))
        self.constants.setdefault(id, data)
        return Value(self, id, data.dtype, checked_dims(data.shape, data.dtype), known)

    def integers(self, values: int | Sequence[int]) -> Value:
        return self.constant(np.array(values, INT64))


def emit(
    op: str,
    inputs: Sequence[Value | None],
    dims: Sequence[int | None] | None,
    *,
    dtype: DType | None = None,
    known: Array | None = None,
    **attributes: Attribute,
) -> Value:
    """Add a node with one output, by default of its first input's type."""
    first = inputs[0]
    assert first is not None
    dtype = first.dtype if dtype is None else dtype
    if known is not None:
        known = np.asarray(known, object)
        if None not in known.ravel().tolist():
            return first.graph.constant(known.astype(dtype))
    (value,) = emit_many(op, inputs, [(dtype, dims)], **attributes)
    if known is not None and known.size <= MAX_TRACKED_ELEMENTS:
        value.known = known
    return value


def emit_many(
    op: str,
    inputs: Sequence[Value | None],
    outputs: Sequence[tuple[DType, Sequence[int | None] | None]],
    /,
    **attributes: Attribute,
) -> list[Value]:
    assert inputs[0] is not None
    graph = inputs[0].graph
    sources = tuple(None if value is None else value.id for value in inputs)
    settings = tuple(attributes.items())
    request = graph.identify((op, sources, settings, len(outputs)))
    values = [
        Value(graph, graph.identify((request, index)), dtype, checked_dims(dims, dtype))
        for index, (dtype, dims) in enumerate(outputs)
    ]
    # Ids only grow, so a repeated request has lower ones than the newest node.
    if not graph.nodes or values[0].id > graph.nodes[-1].outputs[-1]:
        graph.nodes.append(Node(op, sources, tuple(value.id for value in values), settings))
    return values


def checked_dims(dims: Sequence[int | None] | None, dtype: DType) -> Dims | None:
    if dims is None:
        return None
    if len(dims) > MAX_RANK:
        raise FormatError(f"expected at most {MAX_RANK} axes, got {len(dims)}")
    lengths = list(filter(None, dims))
    if lengths and min(lengths) < 0:
        raise FormatError(f"a result would have the impossible shape {list(dims)}")
    if math.prod(lengths) * dtype.itemsize > MAX_TENSOR_BYTES:
        raise FormatError(f"a result of shape {list(dims)} would pass {MAX_TENSOR_BYTES} bytes")
    return tuple(dims)


def position(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise FormatError(f"expected an axis of a tensor of rank {rank}, got {axis}")
    return axis % rank
