"""What the model host needs in order to run a model on an ONNX engine. Not public."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from ..dtypes import DATA_TYPES, DataType, Format
from ..errors import FormatError, label
from ..formats.ms import ModelFile, TensorEntry
from ..limits import MAX_AXIS_LENGTH
from ..quant_param import QuantParam
from .external import ExternalData
from .graph import Value
from .lowering import Decoded, declared_shape, lower
from .writer import Named, write

_Change = Callable[[int], int]
# Each try is a walk of the graph. Past this many nodes for all sets of inputs, fewer are tried.
_MAX_NODES_WALKED = 2000
_FEW = 4


@dataclass(frozen=True)
class Port:
    """An input or output. In `shape`, -1 is a dynamic axis; None is a dynamic rank."""

    name: str
    onnx_name: str
    shape: tuple[int, ...] | None
    dtype: DataType
    format: Format | int
    quant_params: tuple[QuantParam, ...] = ()
    quant_axis: int | None = None


@dataclass(frozen=True)
class Translation:
    onnx: bytes
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    # Each size of the dynamic axes needs a translation of its own.
    provisional: bool


@dataclass(frozen=True)
class ResizeRules:
    """What `can_resize` says, as data, for a page that cannot ask Python at once."""

    # The input, axis and length of each image's channels, which never change.
    channels: list[tuple[int, int, int]]
    # The input and length of each other fixed last axis: features, or a sequence's length.
    last_axes: list[tuple[int, int]]
    # The sets of those inputs that broke the graph when they changed together, and in which way.
    refused: list[tuple[tuple[int, ...], str]]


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
    declared = [declared_shape(entry) for entry in model.inputs]
    shapes = declared if input_shapes is None else input_shapes
    if len(shapes) != len(declared):
        raise ValueError(f"expected {len(declared)} input shapes, got {len(shapes)}")
    for entry, shape, original in zip(model.inputs, shapes, declared, strict=True):
        if len(shape) != len(original):
            raise ValueError(
                f"{label(entry.name)}: expected a shape of rank {len(original)}, got {list(shape)}"
            )
    graph, input_values, output_values = lower(model, shapes, decoded)
    inputs, outputs = _named("input", input_values), _named("output", output_values)
    # On an image smaller than its window, a pool is only right if it was translated for that size.
    has_pool = any("Pool" in node.type for node in model.nodes)
    return Translation(
        write(graph, model.name, inputs, outputs, external),
        tuple(map(_port, model.inputs, inputs)),
        tuple(map(_port, model.outputs, outputs)),
        has_pool and any(-1 in shape[1:] for shape in shapes),
    )


def can_resize(
    model: ModelFile, input_shapes: Sequence[Sequence[int]], decoded: Decoded | None = None
) -> bool:
    """False for a wrong count or rank, an axis that is not positive, or changed channels.

    True does not promise that the graph takes these shapes: `translate` tells that.
    """
    if list(map(len, input_shapes)) != [len(declared_shape(entry)) for entry in model.inputs]:
        return False
    if not all(0 < axis <= MAX_AXIS_LENGTH for shape in input_shapes for axis in shape):
        return False
    channels, last_axes = fixed_axes(model)
    if any(input_shapes[index][axis] != length for index, axis, length in channels):
        return False
    if any(input_shapes[index][-1] != length for index, length in last_axes):
        return _graph_takes(model, input_shapes, decoded)
    return True


def resize_rules(model: ModelFile, decoded: Decoded | None = None) -> ResizeRules:
    channels, last_axes = fixed_axes(model)
    lengths = dict(last_axes)
    count, walks = len(lengths), _MAX_NODES_WALKED // max(len(model.nodes), 1)
    # Every set; or each input alone, and all together; or only all together.
    sizes = range(count + 1) if 2**count <= walks else {1 if count <= _FEW else count, count}

    def takes(changed: tuple[int, ...], change: _Change) -> bool:
        shapes = [list(declared_shape(entry)) for entry in model.inputs]
        for index in changed:
            shapes[index][-1] = change(shapes[index][-1])
        return _graph_takes(model, shapes, decoded)

    refused = [
        (changed, way)
        for size in sorted(set(sizes) - {0})
        for changed in combinations(lengths, size)
        for way, changes in _changes([lengths[index] for index in changed]).items()
        if not any(takes(changed, change) for change in changes)
    ]
    return ResizeRules(channels, last_axes, refused)


def fixed_axes(model: ModelFile) -> tuple[list[tuple[int, int, int]], list[tuple[int, int]]]:
    """The `channels` and `last_axes` of ResizeRules."""
    channels, last_axes = [], []
    for index, entry in enumerate(model.inputs):
        shape = declared_shape(entry)
        if len(shape) == 4:
            axis = 1 if entry.format == Format.NCHW else 3
            if shape[axis] != -1:
                channels.append((index, axis, shape[axis]))
        elif shape and shape[-1] != -1:
            last_axes.append((index, shape[-1]))
    return channels, last_axes


def _changes(lengths: Sequence[int]) -> dict[str, list[_Change]]:
    """How last axes of these lengths may change, and what is tried for each way."""

    def divided(by: int) -> _Change:
        return lambda length: max(length // by, 2)

    # If a graph takes only the multiples of some frame, one of these divisions gives a multiple.
    divisors = sorted({2, *_prime_factors(math.gcd(*lengths))})
    return {
        "one": [lambda length: 1],
        "shorter": [*map(divided, divisors), lambda length: max(length - 1, 2)],
        "longer": [lambda length: 2 * length],
    }


def _prime_factors(number: int) -> Iterator[int]:
    while number > 1:
        tried = range(2, math.isqrt(number) + 1)
        factor = next((each for each in tried if number % each == 0), number)
        number //= factor
        yield factor


def _graph_takes(
    model: ModelFile, input_shapes: Sequence[Sequence[int]], decoded: Decoded | None
) -> bool:
    try:
        lower(model, input_shapes, decoded)
    except FormatError:
        return False
    return True


def _named(kind: str, values: Sequence[Value]) -> list[Named]:
    return [Named(f"{kind}{index}", value) for index, value in enumerate(values)]


def _port(entry: TensorEntry, named: Named) -> Port:
    dims = named.value.dims
    shape = None if dims is None else tuple(-1 if length is None else length for length in dims)
    port = Port(entry.name, named.name, shape, DATA_TYPES[named.value.dtype], entry.format)
    if not (entry.is_quantised and port.dtype == entry.dtype):
        return port
    return replace(port, quant_params=tuple(entry.quant_params), quant_axis=entry.quant_axis)
