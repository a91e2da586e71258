"""Turns what a script feeds a session into arrays, as a desktop does."""

from typing import Any

import numpy as np

from mstensor.dtypes import Array
from mstensor.onnx.types import NAMES, NUMBERS

from .capi.onnxruntime_pybind11_state import InvalidArgument, _error


def as_array(name: str, value: object, dtype: np.dtype[Any] | None) -> Array:
    """Contiguous and of `dtype`, if the input's is known. Strings come as an array of objects."""
    if isinstance(value, list):
        try:
            value = np.array(value, dtype)
        except (TypeError, ValueError, OverflowError) as error:
            message = f"Could not create tensor from given input list for input {name!r}"
            raise RuntimeError(f"{message}: {error}") from None
    if not isinstance(value, np.ndarray):
        raise RuntimeError(
            f"Input must be a list of dictionaries or a single numpy array for input {name!r}."
        )
    kind = value.dtype.kind
    if kind in "OSTU":
        array = _strings(name, value)
    elif kind == "b":
        array = np.asarray(value.view(np.uint8) != 0, order="C")
    else:
        array = np.asarray(value, value.dtype.newbyteorder("="), order="C")
    if array.dtype not in NUMBERS or (dtype is not None and array.dtype != dtype):
        raise _error(
            InvalidArgument,
            f"Unexpected input data type. Actual: ({_type_name(array.dtype)}) , "
            f"expected: ({_type_name(dtype or array.dtype)}) for input: {name}",
        )
    return array


def _strings(name: str, array: Array) -> Array:
    texts = [each.decode() if array.dtype.kind == "S" else str(each) for each in array.flat]
    # The engine would cut a string short there. Encoding also refuses half a surrogate pair.
    if b"\0" in "".join(texts).encode():
        raise _error(InvalidArgument, f"A string of the input {name!r} holds a NUL character")
    return np.array(texts, object).reshape(array.shape)


def _type_name(dtype: np.dtype[Any]) -> str:
    return f"tensor({NAMES[NUMBERS[dtype]] if dtype in NUMBERS else dtype.name})"
