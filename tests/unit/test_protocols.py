"""Tensor under Python's and NumPy's protocols: __array__, DLPack, buffers, copy and pickle."""

import copy
import pickle
import sys

import numpy as np
import onnxruntime
import pytest

from mstensor import Format, QuantParam, Tensor, ops, write
from mstensor.dtypes import DATA_TYPES
from tests.paths import DATA

PARAMS = (QuantParam(0.5, -3), QuantParam(0.25, 4, 7, var_corr=1.5, mean_corr=0.125))
every_dtype = pytest.mark.parametrize("dtype", DATA_TYPES, ids=str)


def weights():
    values = np.int8([[1, -2], [3, -4], [5, -6]])
    return Tensor(values, name="权重", format=Format.NC, quant_params=PARAMS, quant_axis=1)


def assert_is_weights(tensor):
    assert tensor.equals(weights())
    assert (tensor.name, tensor.quant_params, tensor.quant_axis) == ("权重", PARAMS, 1)
    assert tensor.format is Format.NC
    assert tensor.numpy().flags.writeable


def test_numpy_shares_unless_asked_to_copy():
    tensor = weights()
    assert np.shares_memory(np.asarray(tensor), tensor.numpy())
    assert not np.shares_memory(np.array(tensor), tensor.numpy())
    assert np.asarray(tensor, np.float32).sum() == -3
    with pytest.raises(ValueError, match="copy"):
        np.asarray(tensor, np.float32, copy=False)


@every_dtype
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3)])
def test_dlpack_shares_memory_that_outlives_the_tensor(dtype, shape):
    tensor = Tensor.zeros(shape, dtype)
    assert tensor.__dlpack_device__() == (1, 0)
    imported = np.from_dlpack(tensor)
    tensor.numpy()[...] = 1
    del tensor
    np.testing.assert_array_equal(imported, np.ones(shape, dtype), strict=True)


class Producer:
    """Another library's array: iterable, and readable through DLPack alone."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()

    def __iter__(self):
        raise AssertionError("an array was taken for a list of tensors")


@every_dtype
def test_a_dlpack_producer_is_taken_wherever_an_array_is(dtype):
    array = np.arange(6).astype(dtype).reshape(2, 3)
    assert np.shares_memory(Tensor(Producer(array)).numpy(), array)
    assert Tensor(Producer(array.T)).equals(Tensor(array.T))
    assert ops.reshape(Producer(array), [6]).equals(Tensor(array.ravel()))
    assert write(Producer(array), kind="npz") == write(array, kind="npz")
    target = Tensor.zeros([2, 3], dtype)
    target.set_data(Producer(array))
    assert target.equals(Tensor(array))


def test_onnxruntimes_values_are_dlpack_producers():
    value = onnxruntime.OrtValue.ortvalue_from_numpy(np.float32([1, 2]))
    assert Tensor(value).numpy().tolist() == [1, 2]


def test_a_producer_that_cannot_share_is_refused_with_its_reason():
    with pytest.raises(TypeError, match=r"'x'.*Producer cannot be shared.*byte order"):
        Tensor(Producer(np.ones(2, ">f4")), name="x")


@every_dtype
@pytest.mark.skipif(sys.version_info < (3, 12), reason="__buffer__ came with Python 3.12")
def test_the_buffer_protocol_shares_typed_memory(dtype):
    tensor = Tensor.zeros([2, 3], dtype)
    with memoryview(tensor) as view:
        assert (view.shape, view.strides) == (tensor.shape, tensor.byte_strides)
        assert np.dtype(view.format) == dtype
        np.asarray(view)[...] = 1
    assert bytes(tensor) == np.ones(6, dtype).tobytes()


@pytest.mark.parametrize(("duplicate", "shared"), [(copy.copy, True), (copy.deepcopy, False)])
def test_copy_is_shallow_and_deepcopy_deep(duplicate, shared):
    tensor = weights()
    result = duplicate(tensor)
    assert_is_weights(result)
    assert np.shares_memory(result.numpy(), tensor.numpy()) is shared


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_pickling_keeps_everything(protocol):
    assert_is_weights(pickle.loads(pickle.dumps(weights(), protocol)))


def test_a_pickle_with_read_only_buffers_gives_a_writable_tensor():
    buffers = []
    pickled = pickle.dumps(weights(), 5, buffer_callback=buffers.append)
    assert_is_weights(pickle.loads(pickled, buffers=[bytes(each) for each in buffers]))


def test_a_pickle_from_the_first_release_loads():
    # Never write this file again: it stands for what users have stored.
    assert_is_weights(pickle.loads((DATA / "tensor.pickle").read_bytes()))
