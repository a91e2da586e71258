"""Quantised nodes: to the step against a recording, and against NumPy where there is none."""

import numpy as np
import pytest

from mstensor import FormatError, to_onnx
from tests.ms_builder import Builder
from tests.oracles.built_models import RELU, RELU6, conv, i32
from tests.paths import DATA
from tests.unit.translate.running import run

INPUT, OUTPUT = (0.05, 7), (0.11, -20)
SCALES = np.array([0.002, 0.004, 0.0, 0.001])


def integers(*shape, dtype="int8"):
    limits = np.iinfo(dtype)
    return i32(*shape, low=limits.min, high=limits.max + 1).astype(dtype)


def on_grid(slot, *params):
    slot.quant_params = params
    return slot


def rounded(real, scale, zero, dtype="int8"):
    return np.clip(np.round(real / scale) + zero, np.iinfo(dtype).min, np.iinfo(dtype).max)


def result(b, op, *inputs, grid=OUTPUT, dtype="int8", **attributes):
    target = on_grid(b.tensor("y", dtype), grid)
    b.output(op, *inputs, outputs=[target], quant_type=5, **attributes)
    (found,) = run(to_onnx(b.to_bytes()), b.feeds)
    assert found.dtype == dtype
    return found


@pytest.mark.parametrize("name", ["more_ops/fixed_point", "quantised/twin_int8"])
def test_rounding_is_the_runtimes_to_the_step(name):
    recorded = np.load(DATA / f"{name}.npz")
    inputs = [recorded[key] for key in recorded if ".in" in key]
    for index, found in enumerate(run(to_onnx(DATA / f"{name}.ms"), inputs)):
        np.testing.assert_allclose(found, recorded[f"run0.out{index}"], 1e-6, err_msg=str(index))


@pytest.mark.parametrize("zeros", [[0] * 4, [-9] * 4, [1, 2, 3, 4]], ids=str)
@pytest.mark.parametrize(("activation", "top"), [(RELU, np.inf), (RELU6, 6)])
@pytest.mark.parametrize(
    ("op", "rows", "stride"),
    [("Conv2DFusion", 5, 1), ("Conv2DFusion", 5, 2), *[("FullConnection", n, 1) for n in (1, 5)]],
)
def test_each_form_of_a_product(op, rows, stride, activation, top, zeros):
    b, x, weight, bias = Builder(), integers(rows, 64), integers(4, 64), i32(4) * 999
    real = (x - 7.0) * 0.05 @ ((weight.T - np.array(zeros)) * SCALES) + bias * 0.05 * SCALES
    expected, attributes = rounded(real.clip(0, top), *OUTPUT)[::stride], {"has_bias": True}
    if op == "Conv2DFusion":
        x, weight, expected = x[None, None], weight[:, None, None], expected[None, None]
        attributes = conv(weight, stride=(1, stride))
    stored = on_grid(b.constant(weight), *zip(SCALES, zeros, strict=True))
    inputs = on_grid(b.input(x), INPUT), stored, bias
    found = result(b, op, *inputs, activation_type=activation, **attributes)
    np.testing.assert_array_equal(found, expected)


def test_a_transposed_convolution():
    b, x, weight = Builder(), integers(1, 2, 2, 3), integers(3, 2, 2, 3)
    real = np.einsum("nhwi,iyxo->nhywxo", (x - 7.0) * 0.05, weight * 0.004).reshape(1, 4, 4, 3)
    inputs = on_grid(b.input(x), INPUT), on_grid(b.constant(weight), (0.004, 0))
    found = result(b, "Conv2dTransposeFusion", *inputs, **conv(weight, stride=(2, 2)))
    np.testing.assert_array_equal(found, rounded(real, *OUTPUT))


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_a_concat_of_different_grids(dtype):
    b, x = Builder(), integers(2, 9, dtype=dtype)
    inputs = on_grid(b.input(x), INPUT), on_grid(b.constant(x), (0.0313, 100))
    found = result(b, "Concat", *inputs, grid=(0.11, 50), dtype=dtype)
    real = np.concatenate([(x - 7.0) * 0.05, (x - 100.0) * 0.0313])
    np.testing.assert_array_equal(found, rounded(real, 0.11, 50, dtype))


def test_a_cast_between_grids():
    b, x = Builder(), integers(9)
    found = result(b, "QuantDTypeCast", on_grid(b.input(x), INPUT), src_t=32, dst_t=32)
    np.testing.assert_array_equal(found, rounded((x - 7.0) * 0.05, *OUTPUT))


def test_an_inputs_ties_round_away_from_zero():
    b = Builder()
    x = b.input([-5.0, -3.0, -1.0, 1.0, 3.0, 5.0, 999.0])
    found = result(b, "QuantDTypeCast", x, grid=(2, 0), src_t=43, dst_t=32)
    assert found.tolist() == [-3, -2, -1, 1, 2, 3, 127]


def test_cast_takes_the_stored_integers():
    b, x = Builder(), integers(5)
    b.output("Cast", on_grid(b.input(x), INPUT), 43)
    assert run(to_onnx(b.to_bytes()), b.feeds)[0].tolist() == x.tolist()


@pytest.mark.parametrize(
    ("params", "dtype", "words"),
    [
        ([(0, 0)], "int8", "positive, finite scale, got 0"),
        ([(np.nan, 0)], "int8", "positive, finite scale, got nan"),
        ([(0.5, 128)], "int8", "zero point from -128 to 127, got 128"),
        ([(0.5, -1)], "uint8", "zero point from 0 to 255, got -1"),
        ([(0.5, 0)] * 2, "int8", "one quant param, got 2"),
        ([], "int8", "one quant param, got 0"),
        ([(0.5, 0)], "int16", "16 bits"),
    ],
)
def test_an_unusable_grid_is_refused(params, dtype, words):
    b = Builder()
    b.output(
        "QuantDTypeCast", b.input([1.0, 2.0]), outputs=[on_grid(b.tensor("y", dtype), *params)]
    )
    with pytest.raises(FormatError, match=f"tensor 'y': .*{words}"):
        to_onnx(b.to_bytes())


@pytest.mark.parametrize(
    ("op", "others", "grid", "attributes", "words"),
    [
        ("Minimum", [np.int8([3])], INPUT, {}, "lost its quant params"),
        ("Stack", [], (0.05, 7 - 128), {}, "moved its zero point"),
        ("Activation", [], (1 / 256, -128), {"activation_type": 18}, "range of its sigmoid"),
    ],
)
def test_what_the_converter_spoils_is_refused(op, others, grid, attributes, words):
    b = Builder()
    x, y = on_grid(b.input(integers(5)), INPUT), on_grid(b.tensor("y", "int8"), grid)
    with pytest.raises(FormatError, match=f"{op}: .*{words}.*stays in floats"):
        to_onnx(b.output(op, x, *others, outputs=[y], **attributes).to_bytes())
