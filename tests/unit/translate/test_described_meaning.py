"""Where MindSpore Lite 2.0.0 fails or errs, an operator means what its attributes say."""

import numpy as np
import pytest

from mstensor import to_onnx
from tests.ms_builder import Builder
from tests.oracles.built_models import f32
from tests.unit.translate.running import run

X, GAIN = f32(2, 3, 4), f32(3, 4)
STANDARD = (X - X.mean(2, keepdims=True)) / X.std(2, keepdims=True)
GROUPS = X.reshape(2, 1, 12)
GROUPED = ((GROUPS - GROUPS.mean(2, keepdims=True)) / GROUPS.std(2, keepdims=True)).reshape(X.shape)
SCATTERED = X.copy()
SCATTERED[0, [2, 0], [0, 1]] = GAIN[0, :2]


@pytest.mark.parametrize(
    ("op", "inputs", "attributes", "expected"),
    [
        ("SubFusion", [GAIN], {"activation_type": 1}, np.maximum(X - GAIN, 0)),
        ("DivFusion", [GAIN], {"activation_type": 3}, np.clip(X / GAIN, 0, 6)),
        ("LogicalAnd", [np.float32(GAIN > 0)], {}, np.float32((X != 0) & (GAIN > 0))),
        ("ReduceFusion", [[0]], {"mode": 1}, X.max(0)),
        ("Gather", [[3, 0], [-1]], {}, X[..., [3, 0]]),
        ("TileFusion", [[2]], {"dims": [1]}, np.tile(X, (1, 2, 1))),
        ("TileFusion", [[2, 1, 3]], {"dims": [1, 2, 0]}, np.tile(X, (3, 2, 1))),
        ("MatMulFusion", [GAIN[0]], {}, X @ GAIN[0]),
        ("SliceFusion", [[1], [2]], {"axes": [2]}, X[..., 1:3]),
        ("StridedSlice", [[0], [0], [-1]], {"begin_mask": 1, "end_mask": 1}, X[::-1]),
        ("Activation", [], {"activation_type": 8}, X / (1 + abs(X))),
        (
            "Activation",
            [],
            {"activation_type": 27, "alpha": 2},
            np.where(X > 0, X, 2 * np.expm1(X / 2)),
        ),
        (
            "Activation",
            [],
            {"activation_type": 13, "alpha": 0.2, "beta": 0.4},
            (X / 5 + 0.4).clip(0, 1),
        ),
        ("Elu", [], {"alpha": 0.5}, np.where(X > 0, X, np.expm1(X) / 2)),
        ("LeakyRelu", [], {"negative_slope": 0.25}, np.maximum(X, X / 4)),
        ("Clip", [[-0.5], [1.0]], {}, X.clip(-0.5, 1)),
        ("Eltwise", [GAIN, GAIN], {"mode": 1}, X + 2 * GAIN),
        ("GLU", [], {}, X[..., :2] / (1 + np.exp(-X[..., 2:]))),
        ("GLU", [], {"axis": 0}, X[:1] / (1 + np.exp(-X[1:]))),
        ("Triu", [], {}, np.triu(X)),
        ("NonZero", [], {}, np.int32(X.nonzero())),
        ("ScatterElements", [[[[2, 0]]], GAIN[None, :1, :2]], {"axis": 1}, SCATTERED),
        ("BatchToSpaceND", [[2], [[1, 0]]], {}, X.transpose(1, 0, 2).reshape(1, 6, 4)[:, 1:]),
        (
            "GroupNormFusion",
            [GAIN[:, 0], GAIN[:, 1]],
            {"num_groups": 1, "epsilon": 0},
            GROUPED * GAIN[:, :1] + GAIN[:, 1:2],
        ),
        (
            "GroupNormFusion",
            [GAIN[:, 0], GAIN[:, 1]],
            {"num_groups": 3, "epsilon": 0},
            STANDARD * GAIN[:, :1] + GAIN[:, 1:2],
        ),
        ("Split", [], {"axis": 2, "size_splits": [-1]}, X),
        (
            "LayerNormFusion",
            [GAIN, GAIN],
            {"begin_norm_axis": 2, "begin_params_axis": 1, "epsilon": 0},
            STANDARD * GAIN + GAIN,
        ),
    ],
)
def test_against_numpy(op, inputs, attributes, expected):
    b = Builder()
    (found,) = run(to_onnx(b.output(op, b.input(X), *inputs, **attributes).to_bytes()), b.feeds)
    np.testing.assert_allclose(found, expected, atol=1e-5, strict=True)


def test_a_split_into_many_parts():
    b = Builder()
    b.output("Split", b.input(f32(70)), [1] * 69 + [-1], outputs=70)
    b.output("Split", b.inputs[0], outputs=70)
    assert np.concatenate(run(to_onnx(b.to_bytes()), b.feeds)).tolist() == f32(70).tolist() * 2


def test_rounding_takes_ties_to_even():
    b = Builder()
    b.output("Round", b.input([0.5, 1.5, 2.5, -2.5]))
    assert run(to_onnx(b.to_bytes()), b.feeds)[0].tolist() == [0, 2, 2, -2]


def test_an_uneven_split_leaves_the_last_part_short():
    for shape in [(8,), (-1,)]:
        b = Builder()
        b.output("Split", b.input(np.arange(8, dtype=np.int32), shape=shape), outputs=3)
        parts = run(to_onnx(b.to_bytes()), b.feeds)
        assert [part.tolist() for part in parts] == [[0, 1, 2], [3, 4, 5], [6, 7]]


def test_fill_with_the_shape_first():
    b = Builder()
    b.output("FillV2", [1, 2], b.input([2.5]))
    assert run(to_onnx(b.to_bytes()), b.feeds)[0].tolist() == [[2.5, 2.5]]


def test_log1p_keeps_small_values():
    b, x = Builder(), np.float32([1e-10, -1e-7, 3e-5, 0, 1e30, -1, np.inf])
    (found,) = run(to_onnx(b.output("Log1p", b.input(x)).to_bytes()), [x])
    with np.errstate(divide="ignore"):
        np.testing.assert_allclose(found, np.log1p(x), rtol=1e-6)
