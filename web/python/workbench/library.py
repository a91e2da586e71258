"""This worker's copy of the open files. The page keeps their bytes, and can send them again."""

import math
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import mstensor
from mstensor import FormatError, ModelFile, Tensor, ops

from .other_files import other_kind
from .transfer import ReadPiece, receive
from .wording import in_plain_words

Array: TypeAlias = NDArray[Any]
# A source's id, and a tensor's place in it.
Ref: TypeAlias = tuple[int, int]

# How a model, an .npy, an .npz and a safetensors file start.
_SIGNATURES = re.compile(rb'....MSL2|\x93NUMPY|PK\x03\x04|....\0\0\0\0\{"', re.DOTALL)
_SELF_DESCRIBING = (".ms", ".npy", ".npz", ".safetensors", ".record")


class UnknownKind(Exception):
    """Neither a file's content nor its name says what it holds, so the page asks."""


@dataclass(frozen=True)
class Model:
    data: bytearray
    file: ModelFile


sources: dict[int, Model | list[Tensor]] = {}
# What a reader said that it left out.
omissions: dict[int, list[str]] = {}


def is_open(source: int) -> bool:
    return source in sources


async def open_source(
    source: int, filename: str, size: int, read_piece: ReadPiece, hints: dict[str, Any]
) -> None:
    """`hints` are what the file cannot tell: its kind, and how raw bytes are laid out."""
    if hints.get("kind") == "raw":
        hints["shape"] = parse_shape(hints["shape"], hints["dtype"], size)
        if hints["layout"] and len(hints["shape"]) != 4:
            raise ValueError(
                f"{hints['layout']} needs a shape of four axes, such as 1, 3, 224, 224; "
                "give one, or choose no layout"
            )
    data = await receive(size, read_piece)
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            sources[source] = _read(data, filename, **hints)
    except FormatError as error:
        if not hints and (kind := other_kind(data, filename)):
            raise FormatError(f"it is {kind}") from None
        if hints or _SIGNATURES.match(data) or filename.lower().endswith(_SELF_DESCRIBING):
            raise FormatError(in_plain_words(str(error))) from None
        raise UnknownKind from None
    omissions[source] = [in_plain_words(str(warning.message)) for warning in caught or ()]


def _read(data: bytearray, filename: str, layout: str = "", **hints: Any) -> Model | list[Tensor]:
    if not hints and (data[4:8] == b"MSL2" or filename.lower().endswith(".ms")):
        return Model(data, ModelFile(data))
    tensors = mstensor.read(data, filename=filename, **hints)
    return [ops.with_format(each, layout) for each in tensors] if layout else tensors


def close_source(source: int) -> None:
    sources.pop(source, None)
    omissions.pop(source, None)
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
    item_size = np.dtype(dtype).itemsize
    count, left = divmod(size, item_size)
    if left:
        raise ValueError(
            f"the file's {size:,} bytes are no whole number of {dtype} values, which take "
            f"{item_size} each; choose another dtype"
        )
    holds = f"the file holds {count:,} {dtype} values ({size:,} bytes), but shape {shape} needs"
    needed = abs(math.prod(shape))
    if -1 in shape:
        if not needed or count % needed:
            raise ValueError(f"{holds} a multiple of {needed:,} ({needed * item_size:,} bytes)")
        shape[shape.index(-1)] = count // needed
    elif needed != count:
        raise ValueError(f"{holds} {needed:,} ({needed * item_size:,} bytes)")
    return shape


def tensors_at(source: int) -> list[Tensor]:
    tensors = sources[source]
    assert not isinstance(tensors, Model)
    return tensors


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
