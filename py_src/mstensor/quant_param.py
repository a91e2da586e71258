"""How stored integers map to real values."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class QuantParam:
    """MindSpore Lite's QuantParam table, with the schema's defaults."""

    scale: float = 1.0
    zero_point: int = 0
    num_bits: int = 8
    min: float = 0.0
    max: float = 0.0
    narrow_range: bool = True
    inited: bool = False
    var_corr: float = 1.0
    mean_corr: float = 0.0
    dst_dtype: int = 32
    round_type: int = 1
    multiplier: int = 1
