"""The services behind the model host; js/models/translator.ts is the other side."""

from collections.abc import Sequence

import numpy as np

from ..dtypes import Array
from ..formats.ms import ModelFile
from ..tensor import Tensor
from ..translate.engine import translate
from ..translate.external import ExternalData
from ..translate.lowering import Decoded

# Reading a file and decoding its weights is most of the work for a new shape.
_FILES_KEPT = 2
_kept: dict[str, tuple[Array, ModelFile, Decoded]] = {}
_pieces: list[Array] = []


def begin(key: str) -> bool:
    """Whether the file is kept. If not, `plan` needs it: whole, or in pieces through `receive`."""
    _pieces.clear()
    return key in _kept


def receive(piece: Array) -> None:
    _pieces.append(piece)


def plan(key: str, shapes: Sequence[Sequence[int]] | None, sent: Array | None) -> dict[str, object]:
    """For the file's own input shapes, or for these."""
    file = np.frombuffer(bytearray().join(_pieces), np.uint8) if sent is None else sent
    _pieces.clear()
    file, model, decoded = _kept.pop(key) if key in _kept else (file, ModelFile(file.data), {})
    external = ExternalData(file)
    translation = translate(model, shapes, external, decoded)
    # JavaScript has the file already. Tensors cross without a copy.
    weights = [Tensor(each) for each in external.files[1:]]
    # Most models are never resized, and the next file is copied faster into this one's memory.
    if shapes or weights:
        _kept[key] = file, model, decoded
        if len(_kept) > _FILES_KEPT:
            del _kept[next(iter(_kept))]
    return vars(translation) | {"weights": weights}
