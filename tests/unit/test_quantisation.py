import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from onnx import helper
from onnx.reference import ReferenceEvaluator

import mstensor
from mstensor import QuantParam, Tensor, ops
from tests.paths import DATA

REALS = hnp.arrays(
    np.float32,
    hnp.array_shapes(min_side=0, max_side=4),
    elements=st.integers(-(10**6), 10**6).map(lambda each: each / 1024),
)


def stored(*args, **options):
    return ops.quantize(*args, **options).numpy().tolist()


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_agrees_with_onnx(axis):
    real = np.random.default_rng(0).normal(0, 20, (3, 3, 3)).astype(np.float32)
    scales, zero_points = np.float32([0.125, 0.5, 2]), np.int8([-7, 0, 100])

    def onnx(operator, x):
        node = helper.make_node(operator, ["x", "s", "z"], ["y"], axis=axis)
        return ReferenceEvaluator(node).run(None, {"x": x, "s": scales, "z": zero_points})[0]

    ours = ops.quantize(real, map(QuantParam, scales, zero_points), axis)
    np.testing.assert_array_equal(ours.numpy(), onnx("QuantizeLinear", real), strict=True)
    expected = onnx("DequantizeLinear", ours.numpy())
    np.testing.assert_array_equal(ops.dequantize(ours).numpy(), expected, strict=True)


def test_corrections_apply_only_per_channel():
    param = QuantParam(0.5, 2, var_corr=3, mean_corr=10)
    assert ops.dequantize(Tensor(np.int8([6]), quant_params=[param])).numpy().tolist() == [2]
    wild = [QuantParam(0.5, 2, var_corr=each, mean_corr=10) for each in (-1, 10, 10.5)]
    tensor = Tensor(np.int8([6] * 4), quant_params=[param, *wild], quant_axis=0)
    assert ops.dequantize(tensor).numpy().tolist() == [16, 12, 30, 12]


@pytest.mark.parametrize("name", ["cnn_int8", "table_int4", "table_int12", "table_int16"])
def test_quantize_inverts_dequantize_on_real_weights(name):
    weights = [each for each in mstensor.read(DATA / "models" / f"{name}.ms") if each.quant_params]
    assert weights
    for weight in weights:
        again = ops.quantize(ops.dequantize(weight), weight.quant_params, weight.quant_axis)
        assert again.equals(weight)
        assert (again.name, again.format) == (weight.name, weight.format)


def test_halves_round_away_from_zero():
    real = np.array([0.5, 1.5, 2.5, -0.5, -2.5, 0.49999999999999994])
    assert stored(real, [QuantParam()]) == [1, 2, 3, -1, -3, 0]
    assert stored(np.float32(1.25), [QuantParam(0.5)]) == 3


@pytest.mark.parametrize(
    ("num_bits", "dtype", "bounds"),
    [
        (8, None, [-128, 127]),
        (4, None, [-8, 7]),
        (12, None, [-2048, 2047]),
        (8, "uint8", [0, 255]),
        (4, "uint8", [0, 15]),
        (8, "int32", [-(2**31), 2**31 - 1]),
        (32, "uint32", [0, 2**32 - 1]),
    ],
)
def test_saturates(num_bits, dtype, bounds):
    assert (
        stored(np.float32([-np.inf, 1e30]), [QuantParam(num_bits=num_bits)], None, dtype) == bounds
    )


def test_int32_extremes_do_not_wrap():
    tensor = Tensor(np.int32([2**31 - 1]), quant_params=[QuantParam(1, -(2**31))])
    assert ops.dequantize(tensor).numpy().tolist() == [2.0**32]


def test_tensors_larger_than_a_block():
    values = np.random.default_rng(0).integers(-128, 128, (301, 7, 53), np.int8)
    tensor = Tensor(values, quant_params=map(QuantParam, range(1, 8)), quant_axis=1)
    real = ops.dequantize(tensor)
    assert np.array_equal(real.numpy(), values * np.arange(1, 8).reshape(7, 1))
    assert ops.quantize(real, tensor.quant_params, 1).equals(tensor)


@given(REALS, st.sampled_from([None, 0, -1]), st.sampled_from([None, "uint8", "int16"]))
def test_fitted_params_are_within_half_a_step(real, axis, dtype):
    tensor = ops.quantize(real, quant_axis=axis, dtype=dtype)
    steps = np.array([param.scale for param in tensor.quant_params])
    error = np.abs(ops.dequantize(tensor).numpy() - real)
    assert (np.moveaxis(error, axis or 0, -1) <= 0.51 * steps).all()
    assert not error[real == 0].any()


def test_fitted_params_use_the_whole_range():
    assert stored(np.float32([[-2, 1], [0.5, 0.125]]), None, 0) == [[-127, 64], [127, 32]]
    assert stored(np.float32([-1, 0, 4]), dtype="uint8") == [0, 51, 255]


def test_a_placeholder_on_floats_is_not_quantisation():
    tensor = Tensor(np.float16([1.5]), quant_params=[QuantParam(scale=0, zero_point=9)])
    result = ops.dequantize(tensor)
    assert result.equals(tensor)
    assert result.quant_params == ()


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ((np.int8([1]),), TypeError, "expected floats"),
        ((np.float32([np.nan]), [QuantParam()]), ValueError, "NaN"),
        ((np.float32([np.inf]),), ValueError, "finite values"),
        ((np.float32([1]), []), ValueError, "got none"),
        ((np.float32([1]), [QuantParam(0)]), ValueError, "scale 0.0"),
        ((np.float32([1]), [QuantParam(math.nan)]), ValueError, "scale nan"),
        ((np.float32([1]), [QuantParam(num_bits=12)], None, "int8"), ValueError, "1 to 8"),
        ((np.float32([1]), None, None, "float32"), TypeError, "integer dtype"),
        ((np.float32([1]), None, 1), ValueError, "quant axis"),
        ((np.float32([1, 2]), [QuantParam()] * 2), ValueError, "need a quant axis"),
    ],
)
def test_quantize_refuses(arguments, error, cause):
    with pytest.raises(error, match=cause):
        ops.quantize(*arguments)


def test_dequantize_needs_params():
    with pytest.raises(ValueError, match="tensor 'w': expected integers with quant params"):
        ops.dequantize(Tensor(np.int8([1]), name="w"))


def test_quant_param_holds_plain_numbers():
    param = QuantParam(np.float32(0.5), np.int8(3), min=-1, inited=np.True_)
    values = (param.scale, param.zero_point, param.min, param.inited)
    assert [(type(each), each) for each in values] == [
        (float, 0.5),
        (int, 3),
        (float, -1),
        (bool, True),
    ]


@pytest.mark.parametrize(
    ("field", "value", "error"),
    [
        ("scale", "1", TypeError),
        ("scale", None, TypeError),
        ("scale", True, TypeError),
        ("scale", 10**400, ValueError),
        ("zero_point", 0.5, TypeError),
        ("zero_point", 2**31, ValueError),
        ("inited", 1, TypeError),
        ("mean_corr", 1e39, ValueError),
    ],
    ids=lambda value: str(value)[:12],
)
def test_quant_param_refuses_what_the_table_cannot_hold(field, value, error):
    with pytest.raises(error, match=field):
        QuantParam(**{field: value})
