"""Every layer of a model as an output."""

import numpy as np
import pytest

from mstensor import ops, to_onnx
from mstensor.formats.ms import ModelFile
from mstensor.layers.activations import activations, with_every_output
from mstensor.translate.lowering import lower
from tests.ms_builder import Builder
from tests.oracles.built_models import conv, f32
from tests.paths import DATA
from tests.unit.translate.running import run


def layers_of(model, *inputs):
    return activations(model, run(to_onnx(with_every_output(model)), inputs))


def test_layers_come_in_running_order_and_the_models_layout():
    b, x, weight = Builder(), f32(1, 2, 3, 4), f32(5, 1, 1, 4)
    mixed = b.node("Conv2DFusion", b.input(x), weight, **conv(weight), outputs=[b.tensor("mixed")])
    b.output("Neg", mixed, outputs=[b.tensor("negated")])
    b.nodes.reverse()
    layers = layers_of(b.to_bytes(), x)
    assert [(each.tensor.name, each.node.name, each.number, each.is_output) for each in layers] == [
        ("mixed", "Conv2DFusion-0", 1, False),
        ("negated", "Neg-1", 0, True),
    ]
    expected = x @ weight[:, 0, 0].T
    found = [each.tensor.numpy() for each in layers]
    np.testing.assert_allclose(found, [expected, -expected], atol=1e-5)


def test_quantised_layers_are_near_those_of_the_float_twin():
    folder = DATA / "quantised"
    image = np.load(folder / "twin_int8.npz")["run0.in0"]
    floats, integers = (
        {each.tensor.name: each.tensor for each in layers_of(folder / f"{name}.ms", image)}
        for name in ("twin_float", "twin_int8")
    )
    for name in ("Conv_0", "Conv_2", "Conv_4", "Add_5", "Conv_7", "Conv_9"):
        exact, rounded = floats[name].numpy(), ops.dequantize(integers[name]).numpy()
        assert 0 < np.linalg.norm(rounded - exact) < 0.1 * np.linalg.norm(exact), name


@pytest.mark.parametrize(
    ("path", "shapes"),
    [
        ("models/mlp_int8", [(1, 32), (3, 32)]),
        ("quantised/twin_int8", [(1, 16, 16, 3), (1, 8, 8, 3)]),
    ],
)
def test_a_further_shape_decodes_no_weight(path, shapes):
    model, decoded = ModelFile(DATA / f"{path}.ms"), {}
    first, second = (
        [data for data in lower(model, [shape], decoded).graph.constants.values() if data.size > 64]
        for shape in shapes
    )
    assert first
    assert all(map(np.shares_memory, first, second))


@pytest.mark.parametrize("path", sorted(DATA.glob("quantised/*.ms")), ids=lambda path: path.stem)
def test_keeping_the_layers_changes_no_result(path):
    inputs = [np.load(path.with_suffix(".npz"))["run0.in0"]]
    layers = {each.index: each.tensor.numpy() for each in layers_of(path, *inputs)}
    for entry, alone in zip(ModelFile(path).outputs, run(to_onnx(path), inputs), strict=True):
        np.testing.assert_allclose(layers[entry.index], alone, atol=1e-5, strict=True)
