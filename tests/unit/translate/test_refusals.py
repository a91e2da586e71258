"""What cannot be translated is refused, by one error that names all of it."""

import numpy as np
import pytest

from mstensor import FormatError, to_onnx
from tests.ms_builder import Builder
from tests.oracles.built_models import conv, f32
from tests.paths import PUBLIC, needs_public


def refusal(source):
    with pytest.raises(FormatError) as caught:
        to_onnx(source.to_bytes() if isinstance(source, Builder) else source)
    return str(caught.value)


def test_one_error_lists_problems_that_follow_each_other():
    b = Builder()
    x = b.input(f32(2, 3))
    y = b.node(
        "Activation",
        b.node("AudioSpectrogram", b.node("AudioSpectrogram", x)),
        activation_type=11,
        slot9=1,
    )
    b.output("ExpFusion", y, base=2, shift=1)
    b.output("Transpose", x, [0, 0])
    assert refusal(b).splitlines() == [
        "the model cannot be translated:",
        "- operator AudioSpectrogram (tag 16) is not supported (nodes "
        "'AudioSpectrogram-0', 'AudioSpectrogram-1')",
        "- Activation: activation_type is 'SELU', expected one of 'RELU', 'RELU6', 'SIGMOID', "
        "'TANH', 'SOFTPLUS', 'SOFTSIGN', 'HSIGMOID', 'HSWISH', 'SWISH', 'ELU', 'LEAKY_RELU', "
        "'HARD_TANH', 'GELU', 'CELU' (node 'Activation-2')",
        "- Activation: unknown attribute in slot 9 (node 'Activation-2')",
        "- ExpFusion: base is 2.0, expected -1 (node 'ExpFusion-3')",
        "- ExpFusion: shift is 1.0, expected 0 (node 'ExpFusion-3')",
        "- Transpose: expected each axis once, got [0, 0] (node 'Transpose-4')",
    ]


WEIGHT = f32(2, 3, 3, 2)


@pytest.mark.parametrize(
    ("op", "inputs", "attributes", "words"),
    [
        ("Abs", [], {"slot0": 0}, "unknown attribute in slot 0"),
        ("Abs", [1.0], {}, "expected 1 inputs, got 2"),
        ("Abs", [], {"outputs": 2}, "at most 1 outputs"),
        ("Abs", [], {"quant_type": 9}, "unknown quant type 9"),
        ("AddFusion", [1.0], {"activation_type": 2}, "activation_type is 'SIGMOID'"),
        ("AddFusion", [f32(3)], {}, "shapes that broadcast"),
        ("Activation", [], {"activation_type": 99}, "unknown value 99"),
        ("Cast", [[12]], {}, "data type 12"),
        ("Concat", [], {"axis": 2**32}, "does not fit 32 bits"),
        ("Conv2DFusion", [WEIGHT], conv(WEIGHT, stride=(0, 1)), "stride"),
        ("Conv2DFusion", [WEIGHT], conv(WEIGHT, group=2), "channels"),
        ("Conv2DFusion", [WEIGHT], conv(WEIGHT, dilation=(3, 3)), "does not fit"),
        ("Custom", [], {"type": "ThirdPartyModel"}, "NPU"),
        ("DepthToSpace", [], {"block_size": 1, "mode": "RCD"}, "mode is 'RCD'"),
        ("Eltwise", [1.0], {"mode": 3}, "mode has the unknown value 3"),
        ("LSTM", [1.0] * 3, {}, "expected 6 inputs, got 4"),
        ("LSTM", [1.0] * 5, {"proj_size": 2}, "proj_size is 2"),
        ("PadFusion", [[0] * 8], {"padding_mode": 3}, "padding_mode"),
        ("Reshape", [[5, -1]], {}, "cannot view shape [1, 4, 4, 2]"),
        ("Resize", [[2, 2]], {"preserve_aspect_ratio": True}, "preserve_aspect_ratio"),
        ("Resize", [[2, 2]], {"method": -1}, "method"),
        ("Split", [], {"outputs": 3, "axis": 1}, "do not add up"),
        ("TileFusion", [[2**15] * 2], {}, "bytes"),
        (
            "AvgPoolFusion",
            [],
            {"kernel_size": [1, 1], "strides": [2, 2], "round_mode": 1},
            "wholly in the padding",
        ),
    ],
)
def test_a_node(op, inputs, attributes, words):
    b = Builder()
    assert words in refusal(b.output(op, b.input(f32(1, 4, 4, 2)), *inputs, **attributes))


def test_a_cycle():
    b = Builder()
    loop = b.tensor()
    b.node("AudioSpectrogram", b.node("AddFusion", b.input(f32(2)), loop), outputs=[loop])
    message = refusal(b.output("Neg", loop))
    assert "cycle" in message
    assert "AudioSpectrogram (tag 16)" in message


def test_tensors_without_one_source():
    b = Builder()
    x = b.input(f32(2), "x")
    b.node("Neg", b.tensor("missing"), outputs=[x])
    message = refusal(b.output("Abs", x))
    assert "tensor 'missing': it has no data" in message
    assert "tensor 'x' has two sources" in message


def test_the_graph_as_a_whole():
    b = Builder()
    b.subgraphs = 2
    b.input(np.uint64([1]), "wide")
    message = refusal(b)
    assert all(words in message for words in ("control flow", "no outputs", "tensor 'wide'"))


@needs_public
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("conv_train_model", ["training graph", "ApplyMomentum", "BiasAddGrad", "FlattenGrad"]),
        ("tinynet.om", ["Custom", "NPU"]),
        ("lenet_2020_schema", ["MSL2"]),
    ],
)
def test_public_files(name, words):
    message = refusal(PUBLIC / f"{name}.ms")
    assert all(word in message for word in words), message
