"""Tizen's containers, against the examples and rules in Tizen's API reference."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mstensor
from mstensor import Tensor
from mstensor.tizen import AbortError, InvalidValuesError, TensorsInfo, TypeMismatchError

ITEM_SIZES = {
    **{f"{kind}{bits}": bits // 8 for kind in ("INT", "UINT") for bits in (8, 16, 32, 64)},
    "FLOAT32": 4,
    "FLOAT64": 8,
}


def info_of(*entries):
    info = TensorsInfo()
    for entry in entries:
        info.add_tensor_info(*entry)
    return info


def data_of(type, dimensions, values=None):
    data = info_of(("t", type, dimensions)).get_tensors_data()
    if values is not None:
        data.set_tensor_raw_data(0, list(values))
    return data


def values_in(data):
    return data.get_tensor_raw_data(0).data.tolist()


def test_the_package_exposes_the_module():
    assert "tizen" in mstensor.__all__
    assert mstensor.tizen.TensorsInfo is TensorsInfo


def test_entries_are_added_read_and_changed():
    info = TensorsInfo()
    assert (info.count, info.get_tensor_size(-1)) == (0, 0)
    assert info.add_tensor_info("first", "UINT8", [2, 2]) == 0
    assert info.add_tensor_info(None, "FLOAT32", np.array([3, 224, 224, 1])) == 1
    assert (info.count, info.get_tensor_name(0), info.get_tensor_name(1)) == (2, "first", "")
    assert info.get_dimensions(0) == [2, 2, 1, 1]
    assert [info.get_tensor_size(index) for index in (0, 1, -1)] == [4, 602112, 602116]
    info.set_tensor_name(0, "新しい")
    info.set_tensor_type(0, "INT16")
    info.set_dimensions(0, [5.0])
    assert (info.get_tensor_name(0), info.get_tensor_type(0)) == ("新しい", "INT16")
    assert (info.get_dimensions(0), info.get_tensor_size(0)) == ([5, 1, 1, 1], 10)


@pytest.mark.parametrize(("type", "item_size"), ITEM_SIZES.items())
def test_each_type_has_its_array_and_starts_zeroed(type, item_size):
    raw = data_of(type, [2, 3]).get_tensor_raw_data(0)
    np.testing.assert_array_equal(raw.data, np.zeros(6, type.lower()), strict=True)
    assert (raw.size, raw.shape) == (6 * item_size, [2, 3, 1, 1])


@pytest.mark.parametrize(
    ("given", "stored"), [([], [1, 1, 1, 1]), ([2, 3, 4, 5, 1, 1], [2, 3, 4, 5])]
)
def test_dimensions_always_number_four(given, stored):
    assert info_of(("t", "INT8", given)).get_dimensions(0) == stored


@pytest.mark.parametrize(
    ("type", "dimensions", "error"),
    [
        ("UINT8", [2, 2, 2, 2, 2], InvalidValuesError),
        ("UINT8", [0], InvalidValuesError),
        ("UINT8", [2, -1], InvalidValuesError),
        ("UINT8", [1.5], InvalidValuesError),
        ("UINT8", [float("nan")], InvalidValuesError),
        ("UINT8", [65536, 65536], InvalidValuesError),
        ("UINT8", 3, TypeMismatchError),
        ("UINT8", None, TypeMismatchError),
        ("UINT8", "33", TypeMismatchError),
        ("UINT8", ["3"], TypeMismatchError),
        ("UINT8", [True], TypeMismatchError),
        ("UNKNOWN", [1], InvalidValuesError),
        ("FLOAT16", [1], TypeMismatchError),
        ("uint8", [1], TypeMismatchError),
        (None, [1], TypeMismatchError),
    ],
)
def test_a_bad_description_changes_nothing(type, dimensions, error):
    info = info_of(("t", "UINT8", [7]))
    with pytest.raises(error, match="tensor 1: expected"):
        info.add_tensor_info(None, type, dimensions)
    with pytest.raises(error, match="tensor 't': expected"):
        info.set_dimensions(0, dimensions) if type == "UINT8" else info.set_tensor_type(0, type)
    assert info.equals(info_of(("t", "UINT8", [7])))


def test_a_name_must_be_text():
    with pytest.raises(TypeMismatchError, match="name as a string, got 5"):
        info_of((5, "UINT8", [1]))


def test_a_wider_type_may_not_pass_the_size_limit():
    info = info_of(*[("t", "UINT8", [2**31 - 1])] * 3)
    assert info.get_tensor_size(-1) == 3 * (2**31 - 1)
    with pytest.raises(InvalidValuesError, match="at most 2147483647 bytes"):
        info.set_tensor_type(0, "INT16")


def test_a_seventeenth_tensor_aborts():
    info = info_of(*[(None, "INT8", [1])] * 16)
    with pytest.raises(AbortError, match="at most 16"):
        info.add_tensor_info(None, "INT8", [1])
    assert info.count == 16


def test_clone_is_independent_and_keeps_names():
    info = info_of(("a", "UINT8", [2, 2]))
    clone = info.clone()
    info.set_dimensions(0, [9])
    info.dispose()
    assert (clone.get_tensor_name(0), clone.get_dimensions(0)) == ("a", [2, 2, 1, 1])


@pytest.mark.parametrize(
    ("entries", "equal"),
    [
        ([("other name", "UINT8", [2, 3, 1])], True),
        ([("a", "INT8", [2, 3])], False),
        ([("a", "UINT8", [3, 2])], False),
        ([("a", "UINT8", [2, 3, 1, 2])], False),
        ([("a", "UINT8", [2, 3])] * 2, False),
        ([], False),
    ],
)
def test_equals_ignores_names_alone(entries, equal):
    assert info_of(("a", "UINT8", [2, 3])).equals(info_of(*entries)) is equal


def test_equals_needs_a_live_tensors_info():
    other = TensorsInfo()
    with pytest.raises(TypeMismatchError, match="got TensorsData"):
        TensorsInfo().equals(other.get_tensors_data())
    other.dispose()
    with pytest.raises(AbortError):
        TensorsInfo().equals(other)


INDEXED_INFO_CALLS = [
    lambda info, index: info.get_dimensions(index),
    lambda info, index: info.set_dimensions(index, [1]),
    lambda info, index: info.get_tensor_name(index),
    lambda info, index: info.set_tensor_name(index, "x"),
    lambda info, index: info.get_tensor_type(index),
    lambda info, index: info.set_tensor_type(index, "INT8"),
    lambda info, index: info.get_tensor_size(index),
]
INDEXED_DATA_CALLS = [
    lambda data, index: data.get_tensor_raw_data(index),
    lambda data, index: data.set_tensor_raw_data(index, [1]),
    lambda data, index: data.get_tensor(index),
    lambda data, index: data.set_tensor(index, Tensor.zeros([1], "uint8")),
]


@pytest.mark.parametrize("call", INDEXED_INFO_CALLS + INDEXED_DATA_CALLS)
def test_every_index_is_checked(call):
    data = data_of("UINT8", [1])
    target = data if call in INDEXED_DATA_CALLS else data.tensors_info
    for index in (1, -2, 0.5):
        with pytest.raises(InvalidValuesError, match=f"got {index}"):
            call(target, index)
    with pytest.raises(TypeMismatchError):
        call(target, "0")


@pytest.mark.parametrize(
    "call",
    [
        *INDEXED_INFO_CALLS,
        lambda info, _: info.count,
        lambda info, _: info.clone(),
        lambda info, _: info.equals(TensorsInfo()),
        lambda info, _: info.get_tensors_data(),
        lambda info, _: info.add_tensor_info("x", "INT8", [1]),
    ],
)
def test_a_disposed_info_aborts(call):
    info = info_of(("t", "UINT8", [1]))
    info.dispose()
    info.dispose()
    with pytest.raises(AbortError, match=r"^TensorsInfo is disposed$"):
        call(info, 0)


@pytest.mark.parametrize(
    "call", [*INDEXED_DATA_CALLS, lambda data, _: data.count, lambda data, _: data.tensors_info]
)
def test_disposed_data_aborts(call):
    data = data_of("UINT8", [1])
    data.dispose()
    data.dispose()
    with pytest.raises(AbortError, match=r"^TensorsData is disposed$"):
        call(data, 0)


def test_data_shares_nothing():
    info = info_of(("t", "UINT8", [2]))
    first, second = info.get_tensors_data(), info.get_tensors_data()
    info.dispose()
    source = np.array([1, 2], np.uint8)
    first.set_tensor_raw_data(0, source)
    source[:] = first.get_tensor_raw_data(0).data[:] = first.get_tensor(0).numpy()[:] = 9
    first.tensors_info.set_dimensions(0, [5])
    assert (values_in(first), values_in(second)) == ([1, 2], [0, 0])
    assert first.tensors_info.get_dimensions(0) == [2, 1, 1, 1]


def test_an_empty_info_gives_empty_data():
    assert TensorsInfo().get_tensors_data().count == 0


@pytest.mark.parametrize(
    ("side", "location", "size", "values", "shape"),
    [
        (3, None, None, list(range(9)), [3, 3, 1, 1]),
        (3, [1, 1], [1, 1], [4], [1, 1, 1, 1]),
        (3, [1, 1], None, [4, 5, 7, 8], [2, 2, 1, 1]),
        (3, [0, 1], [-1, 1], [3, 4, 5], [3, 1, 1, 1]),
        (4, [1, 0], [3, 2], [1, 2, 3, 5, 6, 7], [3, 2, 1, 1]),
        (3, [1, 1, 0, 0, 0], [1, 1, 1, 1, 1, -1], [4], [1, 1, 1, 1]),
    ],
)
def test_documented_reads(side, location, size, values, shape):
    raw = data_of("UINT8", [side, side], range(side**2)).get_tensor_raw_data(0, location, size)
    assert (raw.data.tolist(), raw.size, raw.shape) == (values, len(values), shape)


@pytest.mark.parametrize(
    ("location", "size", "values", "after"),
    [
        ([2, 2], None, [99], [0, 1, 2, 3, 4, 5, 6, 7, 99]),
        ([0, 1], [-1, 1], [30, 40, 50], [0, 1, 2, 30, 40, 50, 6, 7, 8]),
    ],
)
def test_documented_writes(location, size, values, after):
    data = data_of("UINT8", [3, 3], range(9))
    data.set_tensor_raw_data(0, values, location, size)
    assert values_in(data) == after


@given(st.data())
def test_regions_follow_the_documented_address_formula(draws):
    d = draws.draw(st.lists(st.integers(1, 4), min_size=4, max_size=4))
    location = [draws.draw(st.integers(0, length - 1)) for length in d]
    size = [draws.draw(st.integers(1, n - start)) for n, start in zip(d, location, strict=True)]
    ranges = [range(start, start + n) for start, n in zip(location, size, strict=True)]
    addresses = [
        x + d[0] * (y + d[1] * (z + d[2] * w)) for w, z, y, x in itertools.product(*ranges[::-1])
    ]
    everything = range(d[0] * d[1] * d[2] * d[3])
    data = data_of("INT32", d, everything)
    assert data.get_tensor_raw_data(0, location, size).data.tolist() == addresses
    data.set_tensor_raw_data(0, [~address for address in addresses], location, size)
    assert values_in(data) == [~each if each in addresses else each for each in everything]


@pytest.mark.parametrize(
    ("location", "size"),
    [([3], None), ([-1], None), ([1], [3]), (None, [0]), ([2], [-2]), ([0, 0, 0, 0, 1], None)],
)
def test_a_region_must_lie_inside(location, size):
    with pytest.raises(InvalidValuesError, match=r"inside dimensions \[3, 3, 1, 1\]"):
        data_of("UINT8", [3, 3]).get_tensor_raw_data(0, location, size)


@pytest.mark.parametrize(
    ("type", "buffer", "stored"),
    [
        ("INT16", np.array([1, 255], np.uint8), [1, 255]),
        ("INT16", b"\x01\x00\x00\x01", [1, 256]),
        ("INT16", np.array([1, 256], ">i2"), [1, 256]),
        ("UINT8", np.array([0.0, 255.0]), [0, 255]),
        ("INT64", [2**53 + 1, 2.0], [2**53 + 1, 2]),
        ("INT64", (-(2**63), 2**63 - 1), [-(2**63), 2**63 - 1]),
        ("UINT64", [2**64 - 1, np.int8(1)], [2**64 - 1, 1]),
        ("FLOAT32", [0.1, 3], [0.10000000149011612, 3]),
        ("FLOAT32", [float("-inf"), 2**70], [float("-inf"), 2**70]),
    ],
)
def test_arrays_are_values_and_bytes_are_raw(type, buffer, stored):
    data = data_of(type, [2])
    data.set_tensor_raw_data(0, buffer)
    assert values_in(data) == stored


@pytest.mark.parametrize("container", [list, np.array])
@pytest.mark.parametrize(
    ("type", "value"),
    [
        ("UINT8", 256),
        ("UINT8", -1),
        ("INT32", 1.5),
        ("INT32", float("nan")),
        ("INT32", float("inf")),
        ("INT64", 2.0**63),
        ("UINT64", -1),
        ("FLOAT32", 1e39),
    ],
)
def test_a_value_that_would_be_lost_changes_nothing(container, type, value):
    data = data_of(type, [2], [5, 6])
    with pytest.raises(InvalidValuesError, match=r"tensor 't': expected .* got"):
        data.set_tensor_raw_data(0, container([1, value]))
    assert values_in(data) == [5, 6]


@pytest.mark.parametrize(
    ("buffer", "error", "message"),
    [
        ([], InvalidValuesError, "needs 6 values, got 0"),
        ([1], InvalidValuesError, "needs 6 values, got 1"),
        ([1] * 7, InvalidValuesError, "needs 6 values, got 7"),
        ([10**400] * 6, InvalidValuesError, "too large"),
        (np.zeros(24, np.uint8), InvalidValuesError, "needs 6 values, got 24"),
        (bytes(6), InvalidValuesError, "needs 24 bytes, got 6"),
        (np.zeros((3, 2)), InvalidValuesError, r"shape \(1, 1, 2, 3\), the reverse"),
        ([[1, 2, 3]] * 2, TypeMismatchError, "holds list"),
        (["1"] * 6, TypeMismatchError, "holds str"),
        ([None] * 6, TypeMismatchError, "holds NoneType"),
        ([True] * 6, TypeMismatchError, "holds bool"),
        (np.zeros(6, complex), TypeMismatchError, "got complex128"),
        ("123456", TypeMismatchError, "got str"),
    ],
)
def test_a_bad_buffer_is_refused(buffer, error, message):
    with pytest.raises(error, match=message):
        data_of("FLOAT32", [3, 2]).set_tensor_raw_data(0, buffer)


@pytest.mark.parametrize(
    ("shape", "dimensions"),
    [
        ((1, 4, 5, 3), [3, 5, 4, 1]),
        ((2, 3), [3, 2, 1, 1]),
        ((), [1] * 4),
        ((1, 2, 1, 1, 3), [3, 1, 1, 2]),
    ],
)
def test_a_tensor_goes_in_and_comes_back(shape, dimensions):
    values = np.arange(np.prod(dimensions), dtype=np.int16)
    tensor = Tensor(values.reshape(shape), name="image")
    info = TensorsInfo()
    index = info.add_tensor_info_like(tensor)
    assert (info.get_tensor_type(index), info.get_dimensions(index)) == ("INT16", dimensions)
    data = info.get_tensors_data()
    data.set_tensor(index, tensor)
    assert values_in(data) == values.tolist()
    back = data.get_tensor(index)
    assert back.name == "image"
    assert back.equals(Tensor(values.reshape(dimensions[::-1])))


@pytest.mark.parametrize(
    ("tensor", "error"),
    [
        (Tensor.zeros([2], "bool"), TypeMismatchError),
        (Tensor.zeros([2], "float16"), TypeMismatchError),
        (Tensor.zeros([0]), InvalidValuesError),
        (Tensor.zeros([2] * 5), InvalidValuesError),
        ([1, 2], TypeMismatchError),
    ],
)
def test_a_tensor_that_tizen_cannot_hold_is_refused(tensor, error):
    with pytest.raises(error):
        TensorsInfo().add_tensor_info_like(tensor)


def test_set_tensor_needs_the_type_and_the_reversed_shape():
    data = data_of("FLOAT32", [3, 2])
    with pytest.raises(TypeMismatchError, match="expected float32, got int32"):
        data.set_tensor(0, Tensor.zeros([2, 3], "int32"))
    with pytest.raises(InvalidValuesError, match=r"got \(3, 2\)"):
        data.set_tensor(0, Tensor.zeros([3, 2]))
