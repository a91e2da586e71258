"""The tensors that a model's operators compute."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..dtypes import Array, Format
from ..formats.ms import ModelFile, Node, TensorEntry
from ..formats.sources import Source
from ..tensor import Tensor

if TYPE_CHECKING:
    from ..translate.layers import Layer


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
    return _exposed(source)[0]


def activations(source: Source, outputs: Sequence[Array]) -> list[Activation]:
    """What the outputs of `with_every_output(source)` are."""
    model = ModelFile(source)
    numbers = {index: number for number, node in enumerate(model.nodes) for index in node.outputs}
    return [
        Activation(
            numbers[layer.index],
            model.nodes[numbers[layer.index]],
            layer.index,
            layer.is_output,
            described(output, model.tensors[layer.index]),
        )
        for layer, output in zip(_exposed(source)[1], outputs, strict=True)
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


def _exposed(source: Source) -> "tuple[bytes, list[Layer]]":
    # In a browser this import fetches the translator, which fitting an input has no need of.
    from ..translate.layers import expose_layers

    return expose_layers(source)
