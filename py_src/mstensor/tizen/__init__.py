"""The tensor containers of Tizen's ML Web API. Dimensions are listed innermost first."""

from .data import TensorRawData, TensorsData
from .errors import AbortError, InvalidValuesError, TypeMismatchError
from .info import TensorsInfo

__all__ = [
    "AbortError",
    "InvalidValuesError",
    "TensorRawData",
    "TensorsData",
    "TensorsInfo",
    "TypeMismatchError",
]
