"""What `mstensor/ohos` needs in order to run a model on an ONNX engine. Not public."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..dtypes import DATA_TYPES, DataType, Format
from ..errors import FormatError, label
from ..formats.ms import ModelFile, TensorEntry
from ..limits import MAX_AXIS_LENGTH
from .external import ExternalData
from .graph import Value
from .lowering import declared_shape, lower
from .writer import Named, write


@dataclass(frozen=True)
class Port:
    """An input or output. In `shape`, -1 is a dynamic axis; None is a dynamic rank."""

    name: str
    onnx_name: str
    shape: tuple[int, ...] | None
    dtype: DataType
    format: Format | int


@dataclass(frozen=True)
class Translation:
    onnx: bytes
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]


def translate(
    model: ModelFile,
    input_shapes: Sequence[Sequence[int]] | None = None,
    external: ExternalData | None = None,
) -> Translation:
    """The model for inputs of the file's shapes, or of these, in which -1 is a dynamic axis.

    The result runs any inputs that fit its ports' shapes; others need another translation. Shapes
    that the graph cannot take raise FormatError. ONNX names go by position, so that they are safe
    as the keys of a JavaScript object. With `external`, large weights are left there.
    """
    declared = [declared_shape(entry) for entry in model.inputs]
    shapes = declared if input_shapes is None else input_shapes
    if len(shapes) != len(declared):
        raise ValueError(f"expected {len(declared)} input shapes, got {len(shapes)}")
    for entry, shape, original in zip(model.inputs, shapes, declared, strict=True):
        if len(shape) != len(original):
            raise ValueError(
                f"{label(entry.name)}: expected a shape of rank {len(original)}, got {list(shape)}"
            )
    graph, input_values, output_values = lower(model, shapes)
    inputs, outputs = _named("input", input_values), _named("output", output_values)
    return Translation(
        write(graph, model.name, inputs, outputs, external),
        tuple(map(_port, model.inputs, inputs)),
        tuple(map(_port, model.outputs, outputs)),
    )


def can_resize(model: ModelFile, input_shapes: Sequence[Sequence[int]]) -> bool:
    """False for a wrong count or rank, an axis that is not positive, or changed channels.

    True does not promise that the graph takes these shapes: `translate` tells that.
    """
    if len(input_shapes) != len(model.inputs):
        return False
    last_axis_changed = False
    for entry, shape in zip(model.inputs, input_shapes, strict=True):
        declared = declared_shape(entry)
        if len(shape) != len(declared) or not all(0 < axis <= MAX_AXIS_LENGTH for axis in shape):
            return False
        channel = 1 if len(shape) == 4 and entry.format == Format.NCHW else -1
        if shape and declared[channel] not in (-1, shape[channel]):
            if len(shape) == 4:
                return False
            last_axis_changed = True
    # Outside images the last axis may be features or a sequence's length; only the graph knows.
    if last_axis_changed:
        try:
            lower(model, input_shapes)
        except FormatError:
            return False
    return True


def _named(kind: str, values: Sequence[Value]) -> list[Named]:
    return [Named(f"{kind}{index}", value) for index, value in enumerate(values)]


def _port(entry: TensorEntry, named: Named) -> Port:
    dims = named.value.dims
    shape = None if dims is None else tuple(-1 if length is None else length for length in dims)
    return Port(entry.name, named.name, shape, DATA_TYPES[named.value.dtype], entry.format)
