"""The services behind the model host; js/engine/translator.ts is the other side."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from ..dtypes import Array
from ..formats.ms import ModelFile
from ..tensor import Tensor
from ..translate.engine import ResizeRules, can_resize, resize_rules, translate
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


def ready() -> None:
    """Calling this imports the translator."""


def hold(file: Array) -> int:
    """Open a file, and keep it under the number returned until `release`."""
    number = next(_numbers)
    _held[number] = _Held(file, ModelFile(file.data), {})
    return number


def release(number: int) -> None:
    del _held[number]


def plan(number: int, shapes: Shapes | None = None) -> dict[str, object]:
    """For the file's own input shapes, or for these."""
    file, model, decoded = _held[number]
    external = ExternalData(file)
    translation = translate(model, shapes, external, decoded)
    # JavaScript has the file already. Tensors cross without a copy.
    return {**vars(translation), "weights": [Tensor(each) for each in external.files[1:]]}


def takes(number: int, shapes: Shapes) -> bool:
    _, model, decoded = _held[number]
    return can_resize(model, shapes, decoded)


def rules(number: int) -> ResizeRules:
    _, model, decoded = _held[number]
    return resize_rules(model, decoded)
