"""Translates a .ms model's graph to ONNX."""

from collections.abc import Sequence
from itertools import count

from ..formats.ms import ModelFile, TensorEntry
from ..formats.sources import Source
from .lowering import declared_shape, lower
from .writer import Named, write

__all__ = ["to_onnx"]


def to_onnx(source: Source) -> bytes:
    """A .ms model, given as a path, bytes or a binary file, as the bytes of an ONNX model.

    Its inputs and outputs are the file's. One FormatError lists all that is not supported.

        Path("model.onnx").write_bytes(mstensor.to_onnx("model.ms"))
    """
    model = ModelFile(source)
    graph, inputs, outputs = lower(model, [declared_shape(entry) for entry in model.inputs])
    names = _onnx_names(model.inputs, model.outputs)
    ports = list(map(Named, names, (*inputs, *outputs)))
    return write(graph, model.name, ports[: len(inputs)], ports[len(inputs) :])


def _onnx_names(inputs: Sequence[TensorEntry], outputs: Sequence[TensorEntry]) -> list[str]:
    """The file's names, with a number added where one is empty or taken, as ONNX demands."""
    reserved = {entry.name for entry in (*inputs, *outputs)}
    taken, numbers = {""}, count(1)

    def distinct(entry: TensorEntry, fallback: str) -> str:
        name = entry.name
        # The engine would cut a name short at a NUL.
        if name in taken or "\0" in name:
            stem = name.partition("\0")[0] or fallback
            while name in reserved or name in taken:
                name = f"{stem}_{next(numbers)}"
        taken.add(name)
        return name

    names = {entry.index: distinct(entry, "input") for entry in inputs}
    # An input that is also an output has one name in ONNX too.
    return [*names.values()] + [
        names.pop(entry.index, "") or distinct(entry, "output") for entry in outputs
    ]
