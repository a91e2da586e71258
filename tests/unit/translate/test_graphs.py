"""The shape of the ONNX graph: its names, its layout and its size."""

import gc
import re
from collections import Counter

import numpy as np
import onnx
import pytest

from mstensor import to_onnx
from mstensor.translate.graph import Graph
from mstensor.translate.registry import OPERATORS
from tests.ms_builder import Builder
from tests.oracles.built_models import RELU6, conv, f32
from tests.paths import DATA, ROOT
from tests.unit.translate.running import run


def names(model):
    graph = onnx.load_from_string(model).graph
    return [[port.name for port in ports] for ports in (graph.input, graph.output)]


def operators(model):
    return Counter(node.op_type for node in onnx.load_from_string(model).graph.node)


def test_repeated_and_empty_names_get_a_number():
    b = Builder()
    inputs = [b.input([float(n)], name) for n, name in enumerate(["a", "a", "", "a_1", "t5"])]
    for source, name in zip(inputs, ["a", "", "out", "x\0y", "t6"], strict=True):
        b.output("Neg", b.node("Abs", source), outputs=[b.tensor(name)])
    model = to_onnx(b.to_bytes())
    assert names(model) == [
        ["a", "a_2", "input_3", "a_1", "t5"],
        ["a_4", "output_5", "out", "x_6", "t6"],
    ]
    assert [each.item() for each in run(model, b.feeds)] == [0, -1, -2, -3, -4]


@pytest.mark.parametrize("dtype", ["float32", "uint8", "float16", "float64", "bool"])
def test_an_output_can_be_an_input_a_constant_or_another_output(dtype):
    b, array = Builder(), np.array([[1.1, 0]]).astype(dtype)
    x = b.input(array, "x")
    same = b.node("Transpose", x, [0, 1], outputs=[b.tensor("same", dtype)])
    b.outputs += [x, b.constant([7], "seven"), same, same, x]
    model = to_onnx(b.to_bytes())
    assert names(model) == [["x"], ["x", "seven", "same", "same_1", "x_2"]]
    found = run(model, b.feeds)
    assert found.pop(1).tolist() == [7]
    for each in found:
        np.testing.assert_allclose(each.astype(float), array.astype(float), rtol=1e-7)
        assert each.dtype == dtype


def test_nodes_in_any_order():
    b = Builder()
    b.output("Neg", b.node("AddFusion", b.node("Abs", b.input([-2.0])), 1.0))
    b.nodes.reverse()
    assert run(to_onnx(b.to_bytes()), b.feeds) == [-3]


def test_a_long_chain_needs_no_recursion():
    b = Builder()
    x = b.input([1.0])
    for _ in range(1500):
        x = b.node("Neg", x)
    b.outputs.append(x)
    assert operators(to_onnx(b.to_bytes())) == {"Neg": 1500}


def test_an_empty_constant_is_the_shape_of_a_scalar():
    b = Builder()
    b.output("Reshape", b.input([[2.0]]), b.tensor(dtype="int32", shape=(0,)))
    assert run(to_onnx(b.to_bytes()), b.feeds)[0].shape == ()


def test_a_rank_that_depends_on_the_batch():
    b, weight = Builder(), f32(2, 3)
    squeezed = b.node("Squeeze", b.input(f32(1), shape=(-1, 3, 1)))
    b.output("Softmax", b.node("MatMulFusion", squeezed, weight, transpose_b=True), axis=[-1])
    for x in (f32(1, 3, 1), f32(4, 3, 1)):
        powers = np.exp(x.squeeze() @ weight.T)
        (found,) = run(to_onnx(b.to_bytes()), [x])
        np.testing.assert_allclose(found, powers / powers.sum(-1, keepdims=True), 1e-5, strict=True)


def test_layers_between_convolutions_cost_no_transpose():
    b, weight = Builder(), f32(4, 3, 3, 4)

    def convolve(x):
        settings = conv(weight, pad_mode=1, activation_type=RELU6)
        return b.node("Conv2DFusion", x, weight, f32(4), **settings)

    x = convolve(b.input(f32(1, 6, 6, 4)))
    gate = b.node("ReduceFusion", x, [1, 2], keep_dims=True)
    x = b.node("MulFusion", b.node("Activation", gate, activation_type=13), x)
    x = b.node("PReLUFusion", b.node("ScaleFusion", x, f32(4), f32(4), axis=3), f32(4))
    left, right = b.node(
        "Split", b.node("PadFusion", x, [0, 0, 1, 1, 1, 1, 0, 0]), outputs=2, axis=3
    )
    x = b.node("Resize", b.node("Concat", right, left, axis=-1), [2.0, 2.0])
    x = b.node("StridedSlice", b.node("AddFusion", f32(4), x), [1], [5], [2], [1])
    b.output("Transpose", convolve(x), [0, 3, 1, 2])
    assert operators(to_onnx(b.to_bytes()))["Transpose"] == 1


def test_a_classifier_is_the_graph_that_an_exporter_writes():
    assert operators(to_onnx(DATA / "models/cnn_fp32.ms")) == {
        "Transpose": 1,
        "Conv": 4,
        "Relu": 2,
        "Clip": 1,
        "MaxPool": 1,
        "Add": 1,
        "AveragePool": 1,
        "GlobalAveragePool": 1,
        "Flatten": 1,
        "Gemm": 1,
        "Softmax": 1,
    }


def test_a_large_weight_keeps_its_order():
    b, weight = Builder(), f32(32, 2, 3, 40)
    b.output("Conv2DFusion", b.input(f32(1, 2, 3, 40)), weight, **conv(weight))
    (stored,) = onnx.load_from_string(to_onnx(b.to_bytes())).graph.initializer
    np.testing.assert_array_equal(onnx.numpy_helper.to_array(stored), weight.transpose(0, 3, 1, 2))


def test_the_weights_are_freed_without_the_garbage_collector():
    gc.collect()
    gc.disable()
    try:
        to_onnx(DATA / "models/cnn_fp32.ms")
        assert not any(isinstance(each, Graph) for each in gc.get_objects())
    finally:
        gc.enable()


def test_the_manual_lists_every_operator():
    table = (ROOT / "docs/operators.md").read_text().split("## Operators")[1].split("\n## ")[0]
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\|[^|]*\|([^|]*)\|", table)))
    assert sorted(listed) == sorted(op.name for op in OPERATORS.values())
