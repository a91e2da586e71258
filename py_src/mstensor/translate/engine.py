"""What the model host needs in order to run a model on an ONNX engine. Not public."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..dtypes import DATA_TYPES, DataType, Format
from ..formats.input_layout import layout_of
from ..formats.ms import ModelFile, TensorEntry
from ..quant_param import QuantParam
from .external import ExternalData
from .graph import Value
from .lowering import Decoded, declared_shape, lower
from .resizing import Lengths, allowed_lengths
from .writer import Named, write


@dataclass(frozen=True)
class Port:
    """An input or output. In `shape`, -1 is a dynamic axis; None is a dynamic rank."""

    name: str
    shape: tuple[int, ...] | None
    dtype: DataType
    format: Format | int
    quant_params: tuple[QuantParam, ...] = ()
    quant_axis: int | None = None
    # An image's true format, and the lengths that `resize` may give each axis of an input.
    layout: str | None = None
    lengths: Lengths = ()


@dataclass(frozen=True)
class Translation:
    onnx: bytes
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    # Each size of the dynamic axes needs a translation of its own.
    provisional: bool


def translate(
    model: ModelFile,
    input_shapes: Sequence[Sequence[int]] | None = None,
    external: ExternalData | None = None,
    decoded: Decoded | None = None,
) -> Translation:
    """The model for inputs of the file's shapes, or of these, in which -1 is a dynamic axis.

    The result runs any inputs that fit its ports' shapes; others need another translation. Shapes
    that the graph cannot take raise FormatError. ONNX names go by position, so that they are safe
    as the keys of a JavaScript object. With `external`, large weights are left there.
    `decoded` keeps the model's weights for the next call.
    """
    shapes = input_shapes or [declared_shape(entry) for entry in model.inputs]
    graph, inputs, outputs = lower(model, shapes, decoded)
    # On an image smaller than its window, a pool is only right if it was translated for that size.
    has_pool = any("Pool" in node.type for node in model.nodes)
    return Translation(
        write(graph, model.name, _named("input", inputs), _named("output", outputs), external),
        tuple(map(_port, model.inputs, inputs, allowed_lengths(model))),
        tuple(map(_port, model.outputs, outputs)),
        has_pool and any(-1 in shape[1:] for shape in shapes),
    )


def _named(kind: str, values: Sequence[Value]) -> list[Named]:
    return [Named(f"{kind}{index}", value) for index, value in enumerate(values)]


def _port(entry: TensorEntry, value: Value, lengths: Lengths = ()) -> Port:
    shape = None if value.dims is None else tuple(-1 if n is None else n for n in value.dims)
    dtype = DATA_TYPES[value.dtype]
    is_quantised = entry.is_quantised and dtype == entry.dtype
    params, axis = (tuple(entry.quant_params), entry.quant_axis) if is_quantised else ((), None)
    return Port(entry.name, shape, dtype, entry.format, params, axis, layout_of(entry), lengths)
