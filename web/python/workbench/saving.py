"""Files for the page to download or to keep."""

import warnings

import mstensor
from mstensor import Tensor

from .library import Ref, model_at, tensor_as
from .transfer import WritePiece, send, send_tensors, with_unique_names


async def save_tensors(
    refs: list[Ref], real: bool, kind: str, write_piece: WritePiece
) -> list[str]:
    """Returns warnings about what the file does not keep."""
    tensors = [tensor_as(ref, real) for ref in refs]
    named = with_unique_names(tensors) if len(tensors) > 1 else tensors
    with warnings.catch_warnings(record=True, action="always") as caught:
        data = mstensor.write(named, kind=kind)
    await send(data, write_piece)
    notes = [str(warning.message) for warning in caught or ()]
    renamed = [new.name for old, new in zip(tensors, named, strict=True) if old.name != new.name]
    if renamed:
        notes.append(f"{len(renamed)} with no name of their own were renamed, as {renamed[0]!r} is")
    return notes


async def save_onnx(source: int, write_piece: WritePiece) -> None:
    await send(mstensor.to_onnx(model_at(source).data), write_piece)


async def pack_image(rgba: Tensor, write_piece: WritePiece) -> None:
    """An opaque image has no use for its fourth channel."""
    pixels = rgba.numpy()
    is_opaque = pixels[..., 3].min() == 256**pixels.itemsize - 1
    pixels = pixels[..., :3] if is_opaque else pixels
    await send_tensors([Tensor(pixels, name=rgba.name, format=rgba.format)], write_piece)
