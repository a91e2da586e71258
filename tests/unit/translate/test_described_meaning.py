"""Where MindSpore Lite 2.0.0 fails or errs, an operator means what its attributes say."""

import numpy as np
import pytest

from mstensor import to_onnx
from tests.ms_builder import Builder
from tests.oracles.built_models import f32
from tests.unit.translate.running import run

X, GAIN = f32(2, 3, 4), f32(3, 4)
STANDARD = (X - X.mean(2, keepdims=True)) / X.std(2, keepdims=True)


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
