"""ONNX's element types. JavaScript gets their numbers from here or from the engine."""

from typing import Any

import numpy as np

# By number, as a session's `get_inputs` spells them.
NAMES = (
    *("undefined", "float", "uint8", "int8", "uint16", "int16", "int32", "int64", "string", "bool"),
    *("float16", "double", "uint32", "uint64", "complex64", "complex128", "bfloat16"),
    *("float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "uint4", "int4"),
    *("float4e2m1", "float8e8m0", "uint2", "int2", "float6e2m3", "float6e3m2"),
)
_NUMPY_NAMES = {"float": "float32", "string": "object"}
# Those that NumPy has.
DTYPES: dict[int, np.dtype[Any]] = {
    number: np.dtype(_NUMPY_NAMES.get(NAMES[number], NAMES[number])) for number in range(1, 16)
}
NUMBERS = {dtype: number for number, dtype in DTYPES.items()}


def element_name(number: int) -> str:
    return NAMES[number] if number in range(len(NAMES)) else f"type {number}"
