"""The tensors that a model's operators compute."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..dtypes import Array, Format
from ..formats.ms import ModelFile, Node, TensorEntry, with_outputs
from ..formats.order import running_order
from ..formats.sources import Source, load
from ..tensor import Tensor


@dataclass(frozen=True)
class Activation:
    """`number` is the node's place in the file, and `index` the tensor's."""

    number: int
    node: Node
    index: int
    is_output: bool
    tensor: Tensor


def with_every_output(source: Source) -> bytes:
    """A copy of a .ms model whose outputs are all the tensors that it computes, in graph order."""
    data = load(source)
    return with_outputs(data, [index for _, index in _computed(ModelFile(data))])


def activations(source: Source, outputs: Sequence[Array]) -> list[Activation]:
    """What the outputs of `with_every_output(source)` are."""
    model = ModelFile(source)
    numbers = {index: number for number, node in enumerate(model.nodes) for index in node.outputs}
    final = {entry.index for entry in model.outputs}
    return [
        Activation(numbers[index], node, index, index in final, described(y, model.tensors[index]))
        for (node, index), y in zip(_computed(model), outputs, strict=True)
    ]


def described(values: Array, entry: TensorEntry) -> Tensor:
    """A computed tensor, with the name, format and quant params that the file gives it."""
    has_layout = values.ndim == 4 and entry.format in (Format.NCHW, Format.NHWC)
    is_quantised = entry.is_quantised and values.dtype.kind in "iu"
    axis = entry.quant_axis if is_quantised else None
    params = entry.quant_params[:1] if axis is None else entry.quant_params
    return Tensor(
        values,
        name=entry.name,
        format=entry.format if has_layout else Format.DEFAULT_FORMAT,
        quant_params=params if is_quantised else (),
        quant_axis=axis,
    )


def _computed(model: ModelFile) -> list[tuple[Node, int]]:
    ordered, stuck = running_order(model)
    return [(node, index) for node in ordered + stuck for index in node.outputs]
