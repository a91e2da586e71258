"""The rule behind `Model.resize`: an input's axis may have any length, unless a weight fixes it.

The axis is followed, through operators that keep its length, to the first layers with weights.
Any other operator ends the search, so a length that is ruled out could never run.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..formats.ms import ModelFile, Node, TensorEntry
from .registry import OPERATORS, read_attributes

_SAME_SHAPE = {
    *("Activation", "BatchNorm", "BiasAdd", "Cast", "Clip", "DynamicQuant", "FusedBatchNorm"),
    *("LayerNormFusion", "QuantDTypeCast", "ScaleFusion"),
}
_SAME_CHANNELS = {"AvgPoolFusion", "MaxPoolFusion", "Resize"}
_BROADCASTING = {"AddFusion", "DivFusion", "MulFusion", "RealDiv", "SubFusion"}
# For each axis, its possible lengths, or None for any.
Lengths = Sequence[Sequence[int] | None]


def allowed_lengths(model: ModelFile) -> Iterator[Lengths]:
    """For each input of a translatable model."""
    computed = {index for node in model.nodes for index in node.outputs}
    computed |= {each.index for each in model.inputs}
    constants = {t.index: t for t in model.tensors if t.is_constant and t.index not in computed}
    for entry in model.inputs:
        axes = range(-len(entry.shape or ()), 0)
        found = [list(_limits(model.nodes, constants, entry.index, axis)) for axis in axes]
        yield [sorted(set.intersection(*limits)) if limits else None for limits in found]


def _limits(
    nodes: Sequence[Node], constants: Mapping[int, TensorEntry], source: int, axis: int
) -> Iterator[set[int]]:
    # Each tensor that has the axis: where, from the end, and whether a length of 1 may have grown.
    places = {source: (axis, False)}
    # A file lists its nodes in running order. One that does not only gets fewer limits.
    for node in nodes:
        # Element-wise operands may come in either order.
        is_second = node.type in _BROADCASTING and node.inputs[1] in places
        operands = node.inputs[::-1] if is_second else node.inputs
        if operands[0] not in places:
            continue
        axis, may_grow = places[operands[0]]
        constant = constants.get(operands[1]) if operands[1:] else None
        shape = (constant and constant.shape) or ()
        if node.type in _BROADCASTING:
            length = shape[axis] if -axis <= len(shape) else 1
            if length != 1:
                yield {1, length}
            places[node.outputs[0]] = axis, may_grow or not constant or length != 1
        elif shape and (fixed := _fixed_length(node, shape, axis)):
            yield {1, fixed} if may_grow else {fixed}
        elif moved := _same_axis(node, constant, axis):
            places[node.outputs[0]] = moved, may_grow


def _fixed_length(node: Node, weight: tuple[int, ...], axis: int) -> int | None:
    """A convolution's channels, or the inner length of a matrix product."""
    settings: dict[str, Any] = read_attributes(OPERATORS[node.type], node.table)[0]
    if node.type == "Conv2DFusion" and axis == -1:
        return weight[3] * int(settings["group"] or weight[0])
    if node.type == "Conv2dTransposeFusion" and axis == -1:
        return weight[0]
    if node.type == "MatMulFusion" and axis == (-2 if settings["transpose_a"] else -1):
        return weight[-1] if settings["transpose_b"] else weight[-2:][0]
    return None


def _same_axis(node: Node, constant: TensorEntry | None, axis: int) -> int | None:
    """Where the node's result has the axis, if its length stays."""
    if node.type in _SAME_SHAPE or (node.type in _SAME_CHANNELS and axis == -1):
        return axis
    if constant and node.type == "PadFusion":
        return None if constant.read().numpy().reshape(-1, 2)[axis].any() else axis
    if constant and node.type == "Transpose":
        order = constant.read().numpy().ravel()
        return int((order % order.size).argsort()[axis]) - order.size
    return None
