"""Operations on tensors. Each returns a new Tensor, which shares memory where it can."""

from .casts import astype, from_sequence
from .fitting import Placement as Placement
from .images import crop, normalize, placement, resize, to_tensor
from .metadata import rename, reshape, to_format, with_format, with_quant_params
from .quantisation import dequantize, quantize

__all__ = [
    "astype",
    "crop",
    "dequantize",
    "from_sequence",
    "normalize",
    "placement",
    "quantize",
    "rename",
    "reshape",
    "resize",
    "to_format",
    "to_tensor",
    "with_format",
    "with_quant_params",
]
