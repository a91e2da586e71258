"""The tensor containers of Tizen's ML Web API. Dimensions are listed innermost first."""

from .containers import TensorRawData, TensorsData, TensorsInfo
from .errors import AbortError, InvalidValuesError, TypeMismatchError

__all__ = [
    "AbortError",
    "InvalidValuesError",
    "TensorRawData",
    "TensorsData",
    "TensorsInfo",
    "TypeMismatchError",
]
