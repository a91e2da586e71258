"""Tensor: construction, metadata, borrowed memory, and reading and writing its bytes."""

import array
import ctypes
import gc
import mmap

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from mstensor import DataType, Format, QuantParam, Tensor

any_array = arrays.arrays(
    arrays.boolean_dtypes()
    | arrays.integer_dtypes()
    | arrays.unsigned_integer_dtypes()
    | arrays.floating_dtypes(),
    arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=3),
)


def test_a_new_tensor_is_zeroed_float32_without_a_format():
    tensor = Tensor.zeros([2, 3, 4])
    assert (tensor.name, tensor.shape, tensor.device) == ("", (2, 3, 4), "cpu")
    assert (tensor.dtype, tensor.format) == (DataType.NUMBER_TYPE_FLOAT32, Format.DEFAULT_FORMAT)
    assert (tensor.element_num, tensor.item_size, tensor.data_size) == (24, 4, 96)
    assert (tensor.quant_params, tensor.quant_axis) == ((), None)
    assert tensor.get_data() == bytes(96)
    assert repr(tensor) == "Tensor(name='', shape=(2, 3, 4), dtype=float32, format=DEFAULT_FORMAT)"


@pytest.mark.parametrize(
    ("shape", "count", "strides", "byte_strides"),
    [
        ((1, 3, 4, 5), 60, (60, 20, 5, 1), (120, 40, 10, 2)),
        ((), 1, (), ()),
        ((0, 3), 0, (3, 1), (6, 2)),
        ((2, 0, 3), 0, (0, 3, 1), (0, 6, 2)),
    ],
)
def test_strides_are_row_major(shape, count, strides, byte_strides):
    tensor = Tensor.zeros(shape, "int16")
    assert (tensor.element_num, tensor.data_size) == (count, 2 * count)
    assert (tensor.strides, tensor.byte_strides) == (strides, byte_strides)


@pytest.mark.parametrize("member", ["name", "shape", "dtype", "format", "quant_params", "other"])
def test_metadata_is_read_only(member):
    with pytest.raises(AttributeError):
        setattr(Tensor.zeros([1]), member, None)


@pytest.mark.parametrize(
    ("shape", "error", "message"),
    [
        ([-1, 3], ValueError, "axes from 0"),
        ([2**31, 0], ValueError, "axes from 0"),
        ([1] * 33, ValueError, "at most 32 axes, got 33"),
        ([2**29], ValueError, "at most 2147483647 bytes.*spans 2147483648"),
        ([0, 2**20, 2**20], ValueError, "at most 2147483647 bytes"),
        (np.array([65536, 65536], np.int32), ValueError, "spans 17179869184"),
        *[
            (shape, TypeError, "a shape as a sequence of integers")
            for shape in (3, None, [2.0], [True], [[2]], "", b"\x02", {3, 2}, {2: 3})
        ],
    ],
)
def test_a_bad_shape_is_refused(shape, error, message):
    with pytest.raises(error, match=f"tensor 'x': expected .*{message}"):
        Tensor.zeros(shape, name="x")


def test_rank_32_is_allowed():
    assert Tensor.zeros([1] * 32).data_size == 4


@given(any_array)
def test_any_layout_becomes_row_major_little_endian(values):
    for source in (values, values.T, np.flip(values)):
        tensor = Tensor(source)
        assert tensor.shape == source.shape
        assert tensor.numpy().flags.c_contiguous
        little_endian = np.asarray(source).astype(source.dtype.newbyteorder("<"))
        assert tensor.get_data() == little_endian.tobytes()


def test_known_bytes():
    assert Tensor(np.arange(6, dtype="u1").reshape(2, 3).T).get_data() == bytes([0, 3, 1, 4, 2, 5])
    assert Tensor(np.array([1, 256], ">i2")).get_data() == bytes.fromhex("01000001")
    assert Tensor(np.float16([1, 0.5, 65504])).get_data() == bytes.fromhex("003c0038ff7b")


def test_memory_is_shared_but_shape_is_not():
    source = np.zeros((2, 3), np.int32)
    tensor = Tensor(source)
    source[0, 0], tensor.numpy()[1, 2] = 1, 2
    assert source.tolist() == tensor.numpy().tolist() == [[1, 0, 0], [0, 0, 2]]
    source.resize(6)
    tensor.numpy().resize(6)
    assert tensor.shape == (2, 3)


@pytest.mark.parametrize(
    "source",
    [np.frombuffer(bytes(8), np.int32), np.frombuffer(bytearray(9), np.int32, offset=1)],
    ids=["read-only", "misaligned"],
)
def test_memory_that_cannot_be_shared_is_copied(source):
    view = Tensor(source).numpy()
    view[:] = 7
    assert view.flags.aligned
    assert source.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([1, 2], "got list; use np.asarray"),
        (np.zeros(1, complex), "got complex128; use .real"),
        (np.array(["a"]), "got <U1; convert"),
        (np.array([None]), "got object; convert"),
        (np.ma.array([1], mask=[True]), "lose its mask"),
    ],
)
def test_what_is_not_a_numeric_array_is_refused(source, message):
    with pytest.raises(TypeError, match=f"tensor 'x': .*{message}"):
        Tensor(source, name="x")


def test_a_name_must_be_text():
    with pytest.raises(TypeError, match="name must be a str, got b'x'"):
        Tensor(np.zeros(1), name=b"x")


@pytest.mark.parametrize(
    ("count", "axis", "stored"),
    [(3, 1, 1), (3, -1, 1), (1, 0, None), (1, None, None), (0, 1, None)],
)
def test_only_per_channel_params_have_an_axis(count, axis, stored):
    params = [QuantParam(0.5)] * count
    tensor = Tensor(np.zeros((2, 3), np.int8), quant_params=iter(params), quant_axis=axis)
    assert (tensor.quant_params, tensor.quant_axis) == (tuple(params), stored)


@pytest.mark.parametrize(
    ("params", "axis", "error", "message"),
    [
        ([QuantParam()] * 3, None, ValueError, "need a quant axis"),
        ([QuantParam()] * 3, 0, ValueError, "needs 2 quant params, got 3"),
        ([QuantParam()] * 3, 2, ValueError, r"within shape \(2, 3\), got 2"),
        ([QuantParam()] * 3, 1.0, TypeError, "quant axis as an integer, got 1.0"),
        ([0.5], None, TypeError, "QuantParam entries, got 0.5"),
        (QuantParam(), None, TypeError, "a list of QuantParam"),
        (None, None, TypeError, "a list of QuantParam"),
    ],
)
def test_bad_quant_params_are_refused(params, axis, error, message):
    with pytest.raises(error, match=f"tensor 'x': .*{message}"):
        Tensor(np.zeros((2, 3), np.int8), name="x", quant_params=params, quant_axis=axis)


@pytest.mark.parametrize(
    "make",
    [
        lambda: bytearray(8),
        lambda: array.array("f", [0, 0]),
        lambda: np.zeros((2, 1), np.float32),
        lambda: mmap.mmap(-1, 8),
        lambda: (ctypes.c_float * 2)(),
    ],
)
def test_from_buffer_borrows(make):
    buffer = make()
    Tensor.from_buffer(buffer, [2]).numpy()[:] = 1, -2
    assert bytes(buffer) == bytes.fromhex("0000803f000000c0")


def test_a_borrowed_buffer_stays_alive_and_in_place():
    buffer = bytearray([1, 2])
    tensor = Tensor.from_buffer(buffer, [1, 1, 1, 2], "uint8", Format.NHWC, "cpu", name="x")
    with pytest.raises(BufferError):
        buffer.append(3)
    del buffer
    gc.collect()
    assert (tensor.get_data(), tensor.format, tensor.name) == (b"\x01\x02", Format.NHWC, "x")


@pytest.mark.parametrize(("size", "shape"), [(4, ()), (0, (0, 3))])
def test_from_buffer_takes_scalars_and_empty_tensors(size, shape):
    assert Tensor.from_buffer(bytearray(size), shape).shape == shape


@pytest.mark.parametrize(
    ("buffer", "options", "error", "message"),
    [
        (None, {}, TypeError, "a buffer, got NoneType"),
        (np.array([None]), {}, TypeError, "Python objects"),
        (bytes(8), {}, ValueError, "read-only"),
        (memoryview(bytearray(16))[::2], {}, ValueError, "strided"),
        (memoryview(bytearray(9))[1:], {}, ValueError, "misaligned"),
        (bytearray(9), {}, ValueError, r"shape \(2,\) of float32 needs 8 bytes, got 9"),
        (bytearray(8), {"device": "npu"}, ValueError, "device 'cpu', got 'npu'"),
        (bytearray(8), {"format": "NCHW"}, ValueError, "NCHW needs rank 4, got rank 1"),
        (bytearray(8), {"format": "NHWC"}, ValueError, "NHWC needs rank 4, got rank 1"),
    ],
)
def test_from_buffer_refuses_what_it_cannot_share(buffer, options, error, message):
    with pytest.raises(error, match=f"tensor 'x': .*{message}"):
        Tensor.from_buffer(buffer, [2], name="x", **options)


@given(any_array)
def test_set_data_takes_what_get_data_gives_and_arrays(values):
    source = Tensor(values)
    for data in (source.get_data(), values, source):
        target = Tensor.zeros(source.shape, source.dtype)
        target.set_data(data)
        assert target.equals(source)


@pytest.mark.parametrize(
    "data",
    [
        bytearray.fromhex("003c0038"),
        memoryview(bytes.fromhex("ff003c0038"))[1:],
        memoryview(bytes.fromhex("00ff3cff00ff38ff"))[::2],
        ctypes.create_string_buffer(bytes.fromhex("003c0038"), 4),
        np.array([0x3C00, 0x3800], np.uint16),
        np.array([[1], [0.5]], ">f2"),
    ],
)
def test_set_data_writes_in_place(data):
    tensor = Tensor.zeros([2], "float16")
    view = tensor.numpy()
    tensor.set_data(data)
    assert view.tolist() == [1, 0.5]


def test_set_data_may_overlap_its_source():
    tensor = Tensor(np.arange(4, dtype=np.int32))
    tensor.set_data(tensor.numpy()[::-1])
    assert tensor.numpy().tolist() == [3, 2, 1, 0]


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        (bytes(7), ValueError, "needs 8 bytes, got 7"),
        (np.zeros(3, np.float32), ValueError, "needs 8 bytes, got 12"),
        (np.zeros(2, np.int32), TypeError, "float32 elements, got int32"),
        (np.zeros(2, np.float64), TypeError, "float32 elements, got float64"),
        (np.zeros(4, np.uint16), TypeError, "float32 elements, got uint16"),
        (np.ma.array(np.zeros(2, np.float32), mask=True), TypeError, "lose its mask"),
        ([0.0, 0.0], TypeError, "a buffer, got list"),
        ("12345678", TypeError, "a buffer, got str"),
    ],
)
def test_a_refused_set_data_keeps_the_old_data(data, error, message):
    tensor = Tensor(np.float32([1, 2]), name="x")
    with pytest.raises(error, match=f"tensor 'x': .*{message}"):
        tensor.set_data(data)
    assert tensor.numpy().tolist() == [1, 2]


def test_clone_is_deep_and_keeps_metadata():
    params = (QuantParam(1.0), QuantParam(2.0))
    tensor = Tensor(np.int8([[1, 2]]), name="w", format="NC", quant_params=params, quant_axis=1)
    clone = tensor.clone()
    tensor.numpy()[:] = 0
    assert clone.numpy().tolist() == [[1, 2]]
    assert (clone.name, clone.format) == ("w", Format.NC)
    assert (clone.quant_params, clone.quant_axis) == (params, 1)


@pytest.mark.parametrize(
    ("other", "equal"),
    [
        (np.float32([0, np.nan]), True),
        (np.float32([-0.0, np.nan]), False),
        (np.float32([[0, np.nan]]), False),
        (np.float32([0, np.nan]).view(np.int32), False),
        (np.float64([0, np.nan]), False),
    ],
)
def test_equals_compares_dtype_shape_and_bytes(other, equal):
    assert Tensor(np.float32([0, np.nan]), name="a").equals(Tensor(other, name="b")) is equal


def test_equals_needs_a_tensor():
    with pytest.raises(TypeError, match="a Tensor, got ndarray"):
        Tensor.zeros([1]).equals(np.zeros(1))
