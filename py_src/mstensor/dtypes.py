"""Element types and layout labels, with upstream's names and numbers."""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]


class DataType(IntEnum):
    """OpenHarmony's DataType, plus bool, which real models report."""

    TYPE_UNKNOWN = 0
    NUMBER_TYPE_BOOL = 30
    NUMBER_TYPE_INT8 = 32
    NUMBER_TYPE_INT16 = 33
    NUMBER_TYPE_INT32 = 34
    NUMBER_TYPE_INT64 = 35
    NUMBER_TYPE_UINT8 = 37
    NUMBER_TYPE_UINT16 = 38
    NUMBER_TYPE_UINT32 = 39
    NUMBER_TYPE_UINT64 = 40
    NUMBER_TYPE_FLOAT16 = 42
    NUMBER_TYPE_FLOAT32 = 43
    NUMBER_TYPE_FLOAT64 = 44


class Format(IntEnum):
    """OpenHarmony's Format, plus the other layouts of MindSpore Lite's schema."""

    DEFAULT_FORMAT = -1
    NCHW = 0
    NHWC = 1
    NHWC4 = 2
    HWKC = 3
    HWCK = 4
    KCHW = 5
    CKHW = 6
    KHWC = 7
    CHWK = 8
    HW = 9
    HW4 = 10
    NC = 11
    NC4 = 12
    NC4HW4 = 13
    NCDHW = 15
    NWC = 16
    NCW = 17
    NC8HW8 = 18


DataTypeLike: TypeAlias = DataType | int | str | np.dtype[Any] | type
FormatLike: TypeAlias = Format | int | str

NUMPY_DTYPES: dict[DataType, np.dtype[Any]] = {
    member: np.dtype(member.name.removeprefix("NUMBER_TYPE_").lower())
    for member in DataType
    if member is not DataType.TYPE_UNKNOWN
}
DATA_TYPES: dict[np.dtype[Any], DataType] = {
    dtype: member for member, dtype in NUMPY_DTYPES.items()
}
CHANNEL_PADDED_FORMATS = frozenset(
    {Format.NHWC4, Format.HW4, Format.NC4, Format.NC4HW4, Format.NC8HW8}
)
# Named here, since a page's own NumPy may give them 32 bits.
_DEFAULT_INTEGERS = {int: "int64", "int": "int64", "int_": "int64", "uint": "uint64"}
# Their size depends on the platform, so a file or a program that names one is ambiguous.
_PLATFORM_SIZED = ("int", "uint", "int_", "long", "ulong", "intp", "uintp", *"lLnNpP")
_UNSIZED_TYPES = (np.integer, np.signedinteger, np.unsignedinteger)


def to_data_type(dtype: DataTypeLike, subject: str = "dtype") -> DataType:
    """Accept a DataType, its number, or a NumPy dtype or its name."""
    found: DataType | None = None
    if isinstance(dtype, int | np.integer) and not isinstance(dtype, bool):
        found = next((member for member in NUMPY_DTYPES if member == dtype), None)
    elif isinstance(dtype, np.dtype):
        found = DATA_TYPES.get(dtype.newbyteorder("<") if dtype.kind in "iuf" else dtype)
    elif isinstance(dtype, str | type) and dtype in _DEFAULT_INTEGERS:
        return to_data_type(_DEFAULT_INTEGERS[dtype], subject)
    elif isinstance(dtype, str | type) and not is_platform_sized(dtype):
        try:
            return to_data_type(np.dtype(dtype), subject)
        except (TypeError, ValueError, SyntaxError):
            pass
    if found is None:
        names = ", ".join(each.name for each in DATA_TYPES)
        raise TypeError(f"{subject}: expected a DataType or one of {names}; got {dtype!r}")
    return found


def is_platform_sized(dtype: str | type) -> bool:
    if isinstance(dtype, str):
        return dtype.lstrip("<>=|") in _PLATFORM_SIZED
    return dtype in _UNSIZED_TYPES


def to_format(format: FormatLike, subject: str = "format") -> Format:
    """Accept a Format, its number or its name."""
    if isinstance(format, bool) or not isinstance(format, int | np.integer | str):
        raise TypeError(f"{subject}: expected a Format, got {format!r}")
    try:
        return Format[format] if isinstance(format, str) else Format(format)
    except (KeyError, ValueError):
        names = ", ".join(Format.__members__)
        raise ValueError(f"{subject}: expected a format among {names}; got {format!r}") from None
