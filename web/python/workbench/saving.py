"""Files for the page to download or to keep."""

from typing import Literal

import mstensor
from mstensor import Tensor, ops

from .library import Ref, model_at, tensor_as
from .transfer import WritePiece, send, send_tensors, with_unique_names


async def save_tensors(
    refs: list[Ref], quantised: Literal["kept", "real", "bare"], kind: str, write_piece: WritePiece
) -> list[str]:
    """Returns notes on what the file has under another name."""
    tensors = [tensor_as(ref, quantised == "real") for ref in refs]
    if quantised == "bare":
        tensors = [ops.with_quant_params(tensor, ()) for tensor in tensors]
    named = with_unique_names(tensors) if len(tensors) > 1 else tensors
    await send(mstensor.write(named, kind=kind), write_piece)
    renamed = [new.name for old, new in zip(tensors, named, strict=True) if old.name != new.name]
    if not renamed:
        return []
    return [f"{len(renamed)} with no name of their own were renamed, as {renamed[0]!r} is"]


async def save_onnx(source: int, write_piece: WritePiece) -> None:
    await send(mstensor.to_onnx(model_at(source).data), write_piece)


async def pack_image(rgba: Tensor, write_piece: WritePiece) -> None:
    """An opaque image has no use for its fourth channel."""
    pixels = rgba.numpy()
    is_opaque = pixels[..., 3].min() == 256**pixels.itemsize - 1
    pixels = pixels[..., :3] if is_opaque else pixels
    await send_tensors([Tensor(pixels, name=rgba.name, format=rgba.format)], write_piece)
