"""Bytes to and from the page, in pieces, so that no copy on its thread takes long."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeAlias

import mstensor
from mstensor import Tensor

ReadPiece: TypeAlias = Callable[[int, int], Awaitable[bytes]]
WritePiece: TypeAlias = Callable[[bytes], Awaitable[None]]

_PIECE_BYTES = 2**22


async def receive(size: int, read_piece: ReadPiece) -> bytearray:
    data = bytearray(size)
    for start in range(0, size, _PIECE_BYTES):
        end = min(start + _PIECE_BYTES, size)
        data[start:end] = await read_piece(start, end)
    return data


async def send(data: bytes, write_piece: WritePiece) -> None:
    for start in range(0, len(data), _PIECE_BYTES):
        await write_piece(data[start : start + _PIECE_BYTES])


async def send_tensors(tensors: Sequence[Tensor], write_piece: WritePiece) -> list[str]:
    """As safetensors, which keeps formats and quant params. Returns the names that they got."""
    named = with_unique_names(tensors)
    await send(mstensor.write(named, kind="safetensors"), write_piece)
    return [tensor.name for tensor in named]


def with_unique_names(tensors: Sequence[Tensor]) -> list[Tensor]:
    named: dict[str, Tensor] = {}
    for tensor in tensors:
        name, copies = tensor.name or "tensor", 1
        while name in named:
            copies += 1
            name = f"{tensor.name or 'tensor'}_{copies}"
        named[name] = mstensor.ops.rename(tensor, name)
    return list(named.values())
