"""Computes with the known elements of small tensors, in their own type, as the engine would.

Where engines differ, as on dividing an integer by 0, the element stays unknown.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..dtypes import Array
from .graph import DType, Value


def _divide(a: Array, b: Array) -> Array:
    """Integers round toward zero."""
    quotient: Array = a / b if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b
    return quotient


# What computed shapes are made of.
_FOLDS: dict[str, Callable[..., Array]] = {
    "Abs": np.abs,
    "Add": np.add,
    "Ceil": np.ceil,
    "Div": _divide,
    "Equal": np.equal,
    "Floor": np.floor,
    "Greater": np.greater,
    "Less": np.less,
    "LessOrEqual": np.less_equal,
    "Max": np.maximum,
    "Min": np.minimum,
    "Mod": np.fmod,
    "Mul": np.multiply,
    "Neg": np.negative,
    "Sub": np.subtract,
    "Where": np.where,
}


def fold(op: str, operands: Sequence[Value]) -> Array | None:
    """What is known of an element-wise operator's result."""
    if op not in _FOLDS or any(operand.known is None for operand in operands):
        return None
    arrays, gaps = zip(*map(_elements, operands), strict=True)
    unknown = sum(gaps) > 0
    if op in ("Div", "Mod") and arrays[1].dtype.kind != "f":
        unknown = unknown | (arrays[1] == 0)
    return _known(_FOLDS[op](*arrays), unknown)


def fold_cast(x: Value, dtype: DType) -> Array | None:
    if x.known is None:
        return None
    array, unknown = _elements(x)
    if x.dtype.kind == "f" and dtype.kind in "iu":
        limits, whole = np.iinfo(dtype), np.trunc(array, dtype=np.float64)
        unknown = unknown | ~((whole >= limits.min) & (whole < float(limits.max + 1)))
    return _known(array.astype(dtype), unknown)


def fold_product(x: Value, axes: tuple[int, ...], keep_dims: bool) -> Array | None:
    # A product of floats depends on the engine's order.
    if x.known is None or x.dtype.kind != "i":
        return None
    array, unknown = _elements(x)
    result = _known(np.prod(array, axes, x.dtype), np.any(unknown, axes))
    return np.expand_dims(result, axes) if keep_dims else result


def _elements(x: Value) -> tuple[Array, Array]:
    """The elements with 0 for those that are unknown, and which those are."""
    assert x.known is not None
    if x.data is not None:
        return x.data, np.zeros(x.data.shape, bool)
    unknown = np.asarray(np.equal(x.known, np.array(None)))
    return np.where(unknown, 0, x.known).astype(x.dtype), unknown


def _known(result: Array, unknown: Array | np.bool_ | bool) -> Array:
    return np.where(unknown, np.array(None), np.asarray(result).astype(object))
