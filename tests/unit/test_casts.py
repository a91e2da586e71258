"""astype, and from_sequence against results recorded from MindSpore's TupleToTensor."""

import json
import math
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mstensor import Format, QuantParam, Tensor, ops
from mstensor.dtypes import DATA_TYPES
from tests.paths import DATA

ROWS = json.loads((DATA / "tuple_to_tensor.json").read_text())
INTEGERS = [dtype for dtype in DATA_TYPES if dtype.kind in "iu"]
# The documented differences: the bytes that we give in place of MindSpore's, or our error.
DIFFERENCES = {
    # Python floats keep their 64 bits.
    ("(0.1,)", "float64"): struct.pack("<d", 0.1),
    ("(1e300,)", "float64"): struct.pack("<d", 1e300),
    ("(16777217.0,)", "int32"): struct.pack("<i", 16777217),
    # All of int64 is accepted, and what lies outside it is a ValueError.
    ("(9223372036854775807, -9223372036854775808)", "int64"): struct.pack(
        "<2q", 2**63 - 1, -(2**63)
    ),
    ("(9223372036854775808,)", "int64"): ValueError,
    # Casts that C leaves undefined.
    ("(3e9, -3e9)", "int32"): ValueError,
    ("(NAN,)", "int32"): ValueError,
    ("(NAN,)", "int64"): ValueError,
    ("(NAN,)", "bool"): ValueError,
    ("(INF, -INF)", "int32"): ValueError,
    # The dtype is optional.
    ("(1, 2)", None): struct.pack("<2q", 1, 2),
}


def expected_for(row):
    if difference := DIFFERENCES.get((row["input"], row["dtype"])):
        return difference
    if "error" in row:
        return {"TypeError": TypeError}[row["error"]]
    recorded = bytes.fromhex(row["hex"])
    return bytes(map(bool, recorded)) if row["dtype"] == "bool" else recorded


@pytest.mark.parametrize("container", [tuple, list])
@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['input']}-{row['dtype']}")
def test_from_sequence_agrees_with_mindspore(row, container):
    values = container(eval(row["input"], {"NAN": math.nan, "INF": math.inf}))
    expected = expected_for(row)
    if isinstance(expected, bytes):
        tensor = ops.from_sequence(values, row["dtype"])
        assert tensor.get_data() == expected
        assert (tensor.shape, tensor.numpy().dtype) == ((len(values),), row["dtype"] or "int64")
    else:
        with pytest.raises(expected, match="from_sequence: expected"):
            ops.from_sequence(values, row["dtype"])


def test_every_row_is_run_and_every_difference_has_a_row():
    assert len(ROWS) == 60
    assert set(DIFFERENCES) <= {(row["input"], row["dtype"]) for row in ROWS}


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([1, np.uint8(2)], "int64"),
        ([1.0, np.float16(2)], "float32"),
        ([True, np.False_], "bool"),
        ([], "float32"),
    ],
)
def test_the_default_dtype_follows_the_kind_of_value(values, dtype):
    np.testing.assert_array_equal(ops.from_sequence(values), np.array(values, dtype), strict=True)


@given(st.lists(st.integers(-(2**63), 2**63 - 1)))
def test_integers_wrap_as_in_c(values):
    assert ops.from_sequence(values, "int64").numpy().tolist() == values
    wrapped = [(value + 2**31) % 2**32 - 2**31 for value in values]
    assert ops.from_sequence(values, "int32").numpy().tolist() == wrapped
    assert ops.from_sequence(values, "bool").numpy().tolist() == [v % 256 != 0 for v in values]


@pytest.mark.parametrize(
    ("values", "error", "message"),
    [
        (range(2), TypeError, "a tuple or list, got range"),
        (np.zeros(2), TypeError, "a tuple or list, got ndarray"),
        ([1, 2, 3.0], TypeError, "only int values, got float at index 2"),
        (["1"], TypeError, "bool, int or float values, got str at index 0"),
        ([0, np.uint64(2**63)], ValueError, "got 9223372036854775808 at index 1"),
        ([-(2**63) - 1], ValueError, "int64 values"),
    ],
)
def test_from_sequence_names_the_bad_value(values, error, message):
    with pytest.raises(error, match=message):
        ops.from_sequence(values)


@pytest.mark.parametrize("source", DATA_TYPES, ids=str)
def test_astype_copies_between_all_dtypes(source):
    tensor = Tensor(np.array([[0, 1]], source), name="x", format="NC")
    for target in DATA_TYPES:
        result = ops.astype(tensor, target)
        np.testing.assert_array_equal(result, np.array([[0, 1]], target), strict=True)
        assert (result.name, result.format) == ("x", Format.NC)
        assert not np.shares_memory(result.numpy(), tensor.numpy())


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_astype_truncates_up_to_the_very_edge(dtype):
    bounds = np.iinfo(dtype)
    above = float(bounds.max + 1)
    below = min(float(bounds.min - 1), math.nextafter(bounds.min, -math.inf))
    inside = [math.nextafter(below, 0), math.nextafter(above, 0)]
    assert ops.astype(np.array(inside), dtype).numpy().tolist() == [int(each) for each in inside]
    for outside in (below, above, math.nan, math.inf, -math.inf):
        with pytest.raises(ValueError, match=f"tensor 'x': expected values .* for {dtype}, got"):
            ops.astype(Tensor(np.array([0, outside]), name="x"), dtype)


def test_astype_is_otherwise_numpys_cast_without_its_warnings():
    signalling_nan = np.uint64([0x7FF0000000000001]).view(np.float64)
    with np.errstate(all="raise"):
        assert ops.astype(np.array([1e9, 1e-30]), "float16").numpy().tolist() == [math.inf, 0]
        assert np.isnan(ops.astype(signalling_nan, "float32")).all()
    assert ops.astype(np.array([0.5, 256, 0]), "bool").numpy().tolist() == [True, True, False]
    assert ops.astype(np.int16([256, -1]), "uint8").numpy().tolist() == [0, 255]
    assert ops.astype(np.zeros((0, 2)), "int8").shape == (0, 2)


def test_a_new_dtype_drops_quant_params():
    params = (QuantParam(0.5), QuantParam(2.0))
    tensor = Tensor(np.int8([3, 4]), quant_params=params, quant_axis=0)
    assert ops.astype(tensor, "int8").quant_params == params
    result = ops.astype(tensor, "float32")
    assert (result.numpy().tolist(), result.quant_params, result.quant_axis) == ([3, 4], (), None)


def test_astype_checks_the_size_before_it_allocates():
    with pytest.raises(ValueError, match="at most 2147483647 bytes"):
        ops.astype(Tensor.zeros([0, 2**28], "uint8"), "float64")
