"""Makes every layer of a model an output, so that a run can be looked into. Not public."""

from dataclasses import dataclass

from ..dtypes import Array
from ..formats.ms import ModelFile, with_outputs
from ..formats.sources import Source, load
from ..ops.quantisation import dequantize
from ..quant_param import QuantParam
from ..tensor import Tensor
from .order import running_order


@dataclass(frozen=True)
class Layer:
    """A tensor that a node computes. `index` is its place in `ModelFile.tensors`."""

    index: int
    name: str
    node: str
    operator: str
    is_output: bool
    quant_params: tuple[QuantParam, ...]

    def real_values(self, output: Array) -> Array:
        """What a run gave for this layer, as float32 if it is quantised."""
        if not self.quant_params or output.dtype.kind == "f":
            return output
        return dequantize(Tensor(output, quant_params=self.quant_params[:1])).numpy()


def expose_layers(source: Source) -> tuple[bytes, list[Layer]]:
    """A copy of a .ms model whose outputs are its layers, in running order, and those layers."""
    data = load(source)
    model = ModelFile(data)
    outputs = {entry.index for entry in model.outputs}
    ordered, stuck = running_order(model)
    layers = []
    for node in ordered + stuck:
        for index in node.outputs:
            entry = model.tensors[index]
            params = entry.quant_params if entry.is_quantised else ()
            layers.append(Layer(index, entry.name, node.name, node.type, index in outputs, params))
    return with_outputs(data, [layer.index for layer in layers]), layers
