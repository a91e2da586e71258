"""Conversions of values to a dtype, the same on every processor."""

from collections.abc import Sequence

import numpy as np

from ..checks import checked_shape
from ..dtypes import NUMPY_DTYPES, Array, DataType, DataTypeLike, to_data_type
from ..errors import label
from ..tensor import Tensor, as_tensor, derive

_SEQUENCE_TARGETS = ("int32", "int64", "float32", "float64", "bool")
# Each kind of element: its types, the dtype that holds it exactly, and its default result.
_KINDS: dict[str, tuple[tuple[type, ...], str, str]] = {
    "bool": ((bool, np.bool_), "bool", "bool"),
    "int": ((int, np.integer), "int64", "int64"),
    "float": ((float, np.floating), "float64", "float32"),
}


def astype(tensor: Tensor, dtype: DataTypeLike) -> Tensor:
    """A copy of the stored values, cast as NumPy does; a float with no such integer is an error.

    Quant params describe the old storage, so a new dtype drops them.

    >>> astype(np.array([1.9, -1.9]), "int8").numpy().tolist()
    [1, -1]
    """
    tensor = as_tensor(tensor)
    subject = label(tensor.name)
    target = to_data_type(dtype, subject)
    if target is tensor.dtype:
        return tensor.clone()
    checked_shape(tensor.shape, target, subject)
    return derive(tensor, _cast(tensor.numpy(), target, subject), quant_params=())


def from_sequence(
    values: Sequence[bool] | Sequence[int] | Sequence[float], dtype: DataTypeLike | None = None
) -> Tensor:
    """MindSpore's TupleToTensor, for a flat tuple or list of all bools, ints or floats.

    >>> from_sequence([1, 2, 3], "int32").numpy()
    array([1, 2, 3], dtype=int32)
    """
    subject = "from_sequence"
    if not isinstance(values, tuple | list):
        raise TypeError(f"{subject}: expected a tuple or list, got {type(values).__name__}")
    _, exact, default = _KINDS[_common_kind(values)]
    target = to_data_type(default if dtype is None else dtype, subject)
    if values and NUMPY_DTYPES[target].name not in _SEQUENCE_TARGETS:
        raise TypeError(
            f"{subject}: expected a dtype among {', '.join(_SEQUENCE_TARGETS)}; "
            f"got {NUMPY_DTYPES[target]}. astype gives the others"
        )
    if exact == "int64":
        values = [int(value) for value in values]
        for index, value in enumerate(values):
            if not -(2**63) <= value < 2**63:
                raise ValueError(f"{subject}: expected int64 values, got {value} at index {index}")
    source = np.array(values, exact)
    if target is DataType.NUMBER_TYPE_BOOL:
        # Upstream casts through int8, so 0.5 and 256 are both false. Its 256.0 is false too,
        # which shows that a float passes through a wider integer first.
        source = _cast(source, DataType.NUMBER_TYPE_INT64, subject).astype(np.int8)
    return Tensor(_cast(source, target, subject))


def _common_kind(values: Sequence[object]) -> str:
    first = None
    types = list(map(type, values))
    for each in dict.fromkeys(types):
        kind = next((name for name, row in _KINDS.items() if issubclass(each, row[0])), None)
        first = first or kind
        if kind is None or kind != first:
            expected = f"only {first} values" if first else "bool, int or float values"
            raise TypeError(
                f"from_sequence: expected {expected}, "
                f"got {each.__name__} at index {types.index(each)}"
            )
    return first or "float"


def _cast(source: Array, target: DataType, subject: str) -> Array:
    dtype = NUMPY_DTYPES[target]
    if source.dtype.kind == "f" and dtype.kind in "iu" and source.size:
        # C leaves these casts undefined, and x86, Arm and wasm each give another number.
        bounds = np.iinfo(dtype)
        for extreme in (float(source.min()), float(source.max())):
            if not bounds.min - 1 < extreme < bounds.max + 1:
                raise ValueError(
                    f"{subject}: expected values from {bounds.min} to {bounds.max} "
                    f"for {dtype}, got {extreme}"
                )
    with np.errstate(all="ignore"):
        return source.astype(dtype)
