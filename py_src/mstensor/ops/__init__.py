"""Operations on tensors. Each returns a new Tensor, which shares memory where it can."""

from .casts import astype, from_sequence
from .metadata import rename, reshape, to_format, with_format, with_quant_params

__all__ = [
    "astype",
    "from_sequence",
    "rename",
    "reshape",
    "to_format",
    "with_format",
    "with_quant_params",
]
