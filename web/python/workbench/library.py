"""This worker's copy of the open files. The page keeps their bytes, and can send them again."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import mstensor
from mstensor import ModelFile, Tensor, ops

from .transfer import ReadPiece, receive

Array: TypeAlias = NDArray[Any]
# A source's id, and a tensor's place in it.
Ref: TypeAlias = tuple[int, int]


@dataclass(frozen=True)
class Model:
    data: bytearray
    file: ModelFile


sources: dict[int, Model | list[Tensor]] = {}


def is_open(source: int) -> bool:
    return source in sources


async def open_source(
    source: int, filename: str, size: int, read_piece: ReadPiece, hints: dict[str, Any]
) -> None:
    """`hints` are what the file cannot tell: its kind, and the shape and dtype of raw bytes."""
    if hints.get("kind") == "raw":
        hints = hints | {"shape": parse_shape(hints["shape"], hints["dtype"], size)}
    data = await receive(size, read_piece)
    if not hints and (data[4:8] == b"MSL2" or filename.lower().endswith(".ms")):
        sources[source] = Model(data, ModelFile(data))
    else:
        sources[source] = mstensor.read(data, filename=filename, **hints)


def close_source(source: int) -> None:
    sources.pop(source, None)
    tensor_at.cache_clear()
    _dequantised.cache_clear()


def parse_shape(text: str, dtype: str, size: int) -> list[int]:
    """Reads `1, 3, 8`, `[1 3 8]`, `(3,)` or `1x3x8`. One axis may be -1, for whatever is left."""
    words = re.findall(r"[^\s,;x*\u00d7()\[\]]+", text.lower().replace("\u2212", "-"))
    if not all(re.fullmatch(r"\d+|-1", word) for word in words) or words.count("-1") > 1:
        raise ValueError(
            f"expected a shape such as 1, 3, 224, 224, with one -1 at most; got {text!r}"
        )
    shape = [int(word) for word in words]
    if -1 in shape:
        step = -math.prod(shape) * np.dtype(dtype).itemsize
        if not step or size % step:
            raise ValueError(
                f"shape {shape} of {dtype} needs a multiple of {step} bytes, got {size}"
            )
        shape[shape.index(-1)] = size // step
    return shape


def model_at(source: int) -> Model:
    model = sources[source]
    assert isinstance(model, Model)
    return model


# A model's weights are unpacked when asked for, and only the last few are kept.
@lru_cache(maxsize=4)
def tensor_at(ref: Ref) -> Tensor:
    source, index = sources[ref[0]], ref[1]
    return source.file.tensors[index].read() if isinstance(source, Model) else source[index]


def is_quantised(tensor: Tensor) -> bool:
    return bool(tensor.quant_params) and tensor.numpy().dtype.kind in "iu"


def tensor_as(ref: Ref, real: bool) -> Tensor:
    """With `real`, a quantised tensor is dequantised."""
    tensor = tensor_at(ref)
    return _dequantised(ref) if real and is_quantised(tensor) else tensor


@lru_cache(maxsize=2)
def _dequantised(ref: Ref) -> Tensor:
    return ops.dequantize(tensor_at(ref))
