"""The enums, and the ways in which a dtype or a format may be named."""

import numpy as np
import pytest

from mstensor import DataType, Format, Tensor

# MindSpore's TypeId and the size of an element.
TYPES = {
    "bool": (30, 1),
    "int8": (32, 1),
    "int16": (33, 2),
    "int32": (34, 4),
    "int64": (35, 8),
    "uint8": (37, 1),
    "uint16": (38, 2),
    "uint32": (39, 4),
    "uint64": (40, 8),
    "float16": (42, 2),
    "float32": (43, 4),
    "float64": (44, 8),
}
# The schema's enum in order; 14 is its NUM_OF_FORMAT.
FORMATS = "NCHW NHWC NHWC4 HWKC HWCK KCHW CKHW KHWC CHWK HW HW4 NC NC4 NC4HW4"
FORMATS += " - NCDHW NWC NCW NC8HW8"


def test_enums_have_upstreams_names_and_numbers():
    types = {f"NUMBER_TYPE_{name.upper()}": number for name, (number, _) in TYPES.items()}
    assert {each.name: each.value for each in DataType} == {"TYPE_UNKNOWN": 0, **types}
    formats = {name: number for number, name in enumerate(FORMATS.split()) if name != "-"}
    assert {each.name: each.value for each in Format} == {"DEFAULT_FORMAT": -1, **formats}


@pytest.mark.parametrize("name", TYPES)
def test_every_spelling_of_a_dtype_works(name):
    number, item_size = TYPES[name]
    dtype = np.dtype(name)
    spellings = name, number, np.int32(number), DataType(number), dtype, dtype.type, dtype.str
    for spelling in (*spellings, dtype.newbyteorder(">")):
        tensor = Tensor.zeros([2], spelling)
        assert tensor.dtype is DataType(number)
        assert (tensor.item_size, tensor.numpy().dtype) == (item_size, dtype)


@pytest.mark.parametrize("code", "iIlLqQ")
def test_arrays_of_each_c_integer_type_are_accepted(code):
    assert Tensor(np.ones(2, code)).numpy().dtype == np.dtype(code)


@pytest.mark.parametrize(
    "dtype", [0, 31, True, None, 43.0, "", "float128x", "complex64", "U3", "i4,(", object, [], str]
)
def test_other_dtypes_are_refused(dtype):
    with pytest.raises(TypeError, match=r"tensor 'x': expected a DataType or one of bool, int8"):
        Tensor.zeros([1], dtype, name="x")


@pytest.mark.parametrize(("dtype", "name"), [(int, "int64"), ("int", "int64"), ("uint", "uint64")])
def test_the_default_integer_has_64_bits(dtype, name):
    assert Tensor.zeros([1], dtype).numpy().dtype == name


@pytest.mark.parametrize("dtype", ["long", "intp", "l", "<L", "p", "n", np.integer])
def test_names_whose_size_differs_in_pyodide_are_refused(dtype):
    with pytest.raises(TypeError, match="expected a DataType"):
        Tensor.zeros([1], dtype)


@pytest.mark.parametrize("format", [Format.NHWC, 1, np.int8(1), "NHWC"])
def test_every_spelling_of_a_format_works(format):
    assert Tensor.zeros([1], format=format).format is Format.NHWC


@pytest.mark.parametrize(
    ("format", "error", "message"),
    [
        (14, ValueError, "a format among"),
        ("ND", ValueError, "DEFAULT_FORMAT.*got 'ND'"),
        (True, TypeError, "a Format"),
        (None, TypeError, "a Format"),
        *[
            (name, ValueError, f"channel padding.*got {name}")
            for name in ("NHWC4", "HW4", "NC4", "NC4HW4", "NC8HW8")
        ],
    ],
)
def test_other_formats_are_refused(format, error, message):
    with pytest.raises(error, match=f"tensor 'x': expected .*{message}"):
        Tensor.zeros([1], name="x", format=format)
