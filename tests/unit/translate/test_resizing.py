"""What `Model.resize` relies on: a length that is ruled out could never run."""

import numpy as np
import pytest

from mstensor import DataType, Format, FormatError
from mstensor.formats.ms import ModelFile
from mstensor.translate.engine import Port, translate
from tests.model_cases import own_cases
from tests.ms_builder import Builder
from tests.paths import DATA


def ones(*shape):
    return np.ones(shape, np.float32)


def lengths(model):
    return [port.lengths for port in translate(model).inputs]


def translates(model, shapes):
    try:
        translate(model, shapes)
    except FormatError:
        return False
    return True


def check_refusals(model, shapes):
    """Tries each limited axis with other lengths, beside a batch that could make up for them."""
    for index, port in enumerate(translate(model).inputs):
        for axis, allowed in enumerate(port.lengths):
            for length in (
                {1, 2, max(allowed) + 1, 2 * max(allowed)} - {*allowed} if allowed else ()
            ):
                for batch in (1, max(allowed)):
                    tried = [list(shape) for shape in shapes]
                    tried[index][0] *= batch
                    tried[index][axis] = length
                    assert not translates(model, tried), tried


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("models/cnn_fp32", [[None, None, None, [3]]]),
        ("models/cnn_fp32nchw", [[None, [3], None, None]]),
        ("models/mlp_fp32", [[None, [32]]]),
        ("models/dynamic_fp32", [[None, [32]]]),
        ("models/multi_fp32", [[None, None], [None, None], [None]]),
        ("quantised/twin_int8", [[None, None, None, [3]]]),
    ],
)
def test_converted_models(name, expected):
    assert lengths(ModelFile(DATA / f"{name}.ms")) == expected


@pytest.mark.parametrize("case", list(own_cases()), ids=lambda case: case.name)
def test_no_recorded_model_is_refused_a_shape_that_translates(case):
    check_refusals(ModelFile(case.model), [array.shape for array in case.inputs])


WINDOW = {"kernel_size": [1, 1], "strides": [1, 1], "pad": [0] * 4}


@pytest.mark.parametrize(
    ("op", "operands", "attributes", "channels"),
    [
        ("Activation", [], {"activation_type": 1}, [3]),
        ("MaxPoolFusion", [], WINDOW, [3]),
        ("MulFusion", [ones()], {}, [3]),
        # One channel broadcasts to three.
        ("SubFusion", [ones(3)], {}, [1, 3]),
        ("PadFusion", [np.int32([[0, 0], [1, 1], [1, 1], [0, 0]])], {}, [3]),
        ("Transpose", [np.int32([0, 2, 1, 3])], {}, [3]),
        ("Transpose", [np.int32([0, -2, 1, -1])], {}, [3]),
        # These take other lengths too.
        ("Reshape", [np.int32([1, 4, -1, 3])], {}, None),
        ("SliceFusion", [np.int32([0] * 4), np.int32([1, 4, 4, 3])], {"axes": [0, 1, 2, 3]}, None),
    ],
)
def test_the_channels_are_followed_to_the_first_convolution(op, operands, attributes, channels):
    builder = Builder()
    image = builder.node(op, builder.input(ones(1, 4, 4, 3)), *operands, **attributes)
    settings = {"stride": [1, 1], "dilation": [1, 1], "pad_list": [0] * 4, "group": 1}
    builder.output("Conv2DFusion", image, ones(2, 1, 1, 3), **settings)
    model = ModelFile(builder.to_bytes())
    assert lengths(model) == [[None, None, None, channels]]
    assert all(translates(model, [[2, 4, 4, length]]) for length in channels or [6])
    check_refusals(model, [[1, 4, 4, 3]])


@pytest.mark.parametrize(
    ("op", "weight", "attributes", "expected"),
    [
        ("MatMulFusion", ones(5, 6), {"transpose_b": True}, [None, [6]]),
        ("MatMulFusion", ones(2, 5), {"transpose_a": True}, [[2], None]),
        # It takes any whole number of rows, in any shape.
        ("FullConnection", ones(5, 6), {}, [None, None]),
    ],
)
def test_products(op, weight, attributes, expected):
    builder = Builder()
    builder.output(op, builder.input(ones(2, 6)), weight, **attributes)
    model = ModelFile(builder.to_bytes())
    assert lengths(model) == [expected]
    check_refusals(model, [[2, 6]])


def test_another_impossible_shape_shows_in_the_translation():
    with pytest.raises(FormatError, match="Reshape: cannot view shape"):
        translate(ModelFile(DATA / "ops/attention.ms"), [[1, 6, 12]])


def test_ports_follow_the_shapes():
    model, real = ModelFile(DATA / "models/dynamic_fp32.ms"), DataType.NUMBER_TYPE_FLOAT32
    translation = translate(model)
    assert translation.inputs == (Port("x", (-1, 32), real, Format.NHWC, lengths=[None, [32]]),)
    assert translation.outputs == (Port("probs", (-1, 10), real, Format.NHWC),)
    assert translate(model, [[3, 32]]).outputs[0].shape == (3, 10)
