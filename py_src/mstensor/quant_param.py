"""How stored integers map to real values."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real

import numpy as np

_FLOAT32_MAX = float(np.finfo(np.float32).max)


@dataclass(frozen=True, slots=True)
class QuantParam:
    """MindSpore Lite's QuantParam table, with the schema's defaults.

    It takes whatever the table can hold, as files do; `ops.quantize` asks for a usable scale.

    >>> stored = Tensor(np.int8([1, 5]), quant_params=[QuantParam(scale=0.5, zero_point=1)])
    >>> ops.dequantize(stored).numpy().tolist()
    [0.0, 2.0]
    """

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

    def __post_init__(self) -> None:
        for name, kind in _FIELD_TYPES.items():
            value = getattr(self, name)
            if type(value) is not kind:
                value = _converted(value, kind, name)
                object.__setattr__(self, name, value)
            if kind is int and not -(2**31) <= value < 2**31:
                raise ValueError(f"QuantParam: expected an int32 for {name}, got {value}")
        for name, value in (("var_corr", self.var_corr), ("mean_corr", self.mean_corr)):
            if _FLOAT32_MAX < abs(value) < math.inf:
                raise ValueError(f"QuantParam: expected a float32 for {name}, got {value}")


_FIELD_TYPES = {field.name: type(field.default) for field in fields(QuantParam)}
_ACCEPTED: dict[type, type] = {float: Real, int: Integral, bool: np.bool_}


def _converted(value: object, kind: type, name: str) -> object:
    if isinstance(value, bool) or not isinstance(value, _ACCEPTED[kind]):
        raise TypeError(f"QuantParam: expected {kind.__name__} for {name}, got {value!r}")
    try:
        return kind(value)
    except OverflowError:
        raise ValueError(f"QuantParam: expected a float64 for {name}, got a larger int") from None
