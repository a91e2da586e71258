"""What `Model.resize` relies on."""

import pytest

from mstensor import DataType, Format, FormatError
from mstensor.formats.ms import ModelFile
from mstensor.translate.engine import Port, ResizeRules, can_resize, resize_rules, translate
from tests.ms_builder import Builder
from tests.paths import DATA

WAYS = ["one", "shorter", "longer"]


def opened(name):
    return ModelFile(DATA / f"{name}.ms")


@pytest.mark.parametrize(
    ("name", "shapes", "expected"),
    [
        ("models/cnn_fp32", [[4, 32, 24, 3]], True),
        ("models/cnn_fp32", [], False),
        ("models/cnn_fp32", [[1, 16, 20, 3]] * 2, False),
        ("models/cnn_fp32", [[16, 20, 3]], False),
        ("models/cnn_fp32", [[1, 0, 20, 3]], False),
        ("models/cnn_fp32", [[-1, 16, 20, 3]], False),
        ("models/cnn_fp32", [[2**31, 16, 20, 3]], False),
        ("models/cnn_fp32", [[1, 16, 20, 4]], False),
        ("models/cnn_fp32nchw", [[1, 3, 24, 24]], True),
        ("models/cnn_fp32nchw", [[1, 4, 16, 20]], False),
        ("models/mlp_fp32", [[5, 32]], True),
        ("models/mlp_fp32", [[1, 33]], False),
        # The last axis of these ids is a sequence's length.
        ("models/multi_fp32", [[2, 8], [2, 9], [1]], True),
    ],
)
def test_can_resize(name, shapes, expected):
    assert can_resize(opened(name), shapes) is expected


def test_another_impossible_shape_shows_in_the_translation():
    model, shapes = opened("ops/attention"), [[1, 6, 12]]
    assert can_resize(model, shapes)
    with pytest.raises(FormatError, match="Reshape: cannot view shape"):
        translate(model, shapes)


def test_ports_follow_the_shapes():
    model, real = opened("models/dynamic_fp32"), DataType.NUMBER_TYPE_FLOAT32
    translation = translate(model)
    assert translation.inputs == (Port("x", "input0", (-1, 32), real, Format.NHWC),)
    assert translation.outputs == (Port("probs", "output0", (-1, 10), real, Format.NHWC),)
    assert translate(model, [[3, 32]]).outputs[0].shape == (3, 10)


@pytest.mark.parametrize(("shapes", "words"), [([], "1 input shapes"), ([[3]], "'x'.* rank 2")])
def test_wrong_shapes_are_named(shapes, words):
    with pytest.raises(ValueError, match=words):
        translate(opened("models/dynamic_fp32"), shapes)


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("models/cnn_fp32nchw", ResizeRules([(0, 1, 3)], [], [])),
        ("models/mlp_fp32", ResizeRules([], [(0, 32)], [((0,), way) for way in WAYS])),
    ],
)
def test_the_rules_for_a_page_without_python(name, rules):
    assert resize_rules(opened(name)) == rules


def test_last_axes_that_must_change_together():
    builder = Builder()
    builder.output("AddFusion", builder.input([[1.0] * 4]), builder.input([[1.0] * 4]))
    # A length of 1 broadcasts.
    refused = [((index,), way) for index in (0, 1) for way in WAYS[1:]]
    assert resize_rules(ModelFile(builder.to_bytes())).refused == refused


@pytest.mark.parametrize(("frame", "frames"), [(4, 3), (160, 17), (3, 25)])
def test_the_rules_refuse_no_whole_number_of_frames(frame, frames):
    builder = Builder()
    builder.output("Reshape", builder.input([[1.0] * frame * frames]), [-1, frame])
    model = ModelFile(builder.to_bytes())
    assert can_resize(model, [[1, 2 * frame]])
    assert resize_rules(model).refused == [((0,), "one")]
