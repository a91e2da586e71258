"""The services behind the model host; js/models/translator.ts is the other side."""

from collections.abc import Sequence

import numpy as np

from ..dtypes import Array, DataType
from ..formats.ms import ModelFile, TensorEntry
from ..tensor import Tensor
from ..translate.engine import translate
from ..translate.external import ExternalData
from ..translate.lowering import Decoded

# Decoding weights is most of the work for a new shape, so the last files that needed it are kept.
_FILES_KEPT = 2
_kept: dict[str, tuple[Array, Decoded]] = {}
_pieces: list[Array] = []


def begin(key: str) -> bool:
    """Whether the file is kept. If not, `receive` must be given it before `plan`."""
    _pieces.clear()
    return key in _kept


def receive(piece: Array) -> None:
    _pieces.append(piece)


def plan(key: str, shapes: Sequence[Sequence[int]] | None) -> dict[str, object]:
    """For the file's own input shapes, or for these."""
    file, decoded = _kept.pop(key) if key in _kept else (_received(), {})
    model, external = ModelFile(file.data), ExternalData(file)
    translation = translate(model, shapes, external, decoded)
    if any(map(_needs_decoding, model.tensors)):
        _kept[key] = file, decoded
        if len(_kept) > _FILES_KEPT:
            del _kept[next(iter(_kept))]
    # JavaScript has the file already. Tensors cross without a copy.
    return vars(translation) | {"weights": [Tensor(each) for each in external.files[1:]]}


def _received() -> Array:
    file = _pieces[0] if len(_pieces) == 1 else np.frombuffer(bytearray().join(_pieces), np.uint8)
    _pieces.clear()
    return file


def _needs_decoding(entry: TensorEntry) -> bool:
    is_narrow = entry.is_quantised or entry.dtype == DataType.NUMBER_TYPE_FLOAT16
    return entry.is_constant and bool(is_narrow or entry.encoding)
