"""The services behind the model host; js/engine/translator.ts is the other side."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from ..dtypes import Array, DataType
from ..formats.ms import ModelFile, TensorEntry
from ..tensor import Tensor
from ..translate.engine import ResizeRules, can_resize, fixed_axes, resize_rules, translate
from ..translate.external import ExternalData
from ..translate.lowering import Decoded

Shapes = Sequence[Sequence[int]]


class _Held(NamedTuple):
    file: Array
    model: ModelFile
    decoded: Decoded


# Apart from the user's handles, so that `stats` counts only what the user can free.
_held: dict[int, _Held] = {}
_numbers = count(1)
_received = bytearray()


def ready() -> None:
    """Calling this imports the translator."""


def hold(file: Array) -> int:
    """Open a file, and keep it under the number returned until `release`."""
    number = next(_numbers)
    _held[number] = _Held(file, ModelFile(file.data), {})
    return number


def receive(piece: Array, offset: int) -> None:
    """Take the next part of a file that comes from another thread."""
    _received[offset:] = piece.data


def hold_received() -> int:
    file = np.array(_received, np.uint8)
    _received.clear()
    return hold(file)


def release(number: int) -> None:
    del _held[number]


def plan(number: int, shapes: Shapes | None = None) -> dict[str, object]:
    """For the file's own input shapes, or for these."""
    file, model, decoded = _held[number]
    external = ExternalData(file)
    translation = translate(model, shapes, external, decoded)
    return {
        **vars(translation),
        # JavaScript has the file already. Tensors cross without a copy.
        "weights": [Tensor(each) for each in external.files[1:]],
        "decodes": any(map(_needs_decoding, model.tensors)),
        # Without other inputs than images, they need no walk of the graph.
        "rules": None if fixed_axes(model)[1] else resize_rules(model),
    }


def takes(number: int, shapes: Shapes) -> bool:
    _, model, decoded = _held[number]
    return can_resize(model, shapes, decoded)


def rules(number: int) -> ResizeRules:
    _, model, decoded = _held[number]
    return resize_rules(model, decoded)


def _needs_decoding(entry: TensorEntry) -> bool:
    is_narrow = entry.is_quantised or entry.dtype == DataType.NUMBER_TYPE_FLOAT16
    return entry.is_constant and bool(is_narrow or entry.encoding)
