"""Every layer of a model as an output."""

import numpy as np

from mstensor import to_onnx
from mstensor.formats.ms import ModelFile
from mstensor.translate.layers import expose_layers
from mstensor.translate.lowering import lower
from tests.ms_builder import Builder
from tests.oracles.built_models import conv, f32
from tests.paths import DATA
from tests.unit.translate.running import run


def test_layers_come_in_running_order_and_the_models_layout():
    b, x, weight = Builder(), f32(1, 2, 3, 4), f32(5, 1, 1, 4)
    mixed = b.node("Conv2DFusion", b.input(x), weight, **conv(weight), outputs=[b.tensor("mixed")])
    b.output("Neg", mixed, outputs=[b.tensor("negated")])
    b.nodes.reverse()
    data, layers = expose_layers(b.to_bytes())
    assert [(each.name, each.node, each.operator, each.is_output) for each in layers] == [
        ("mixed", "Conv2DFusion-0", "Conv2DFusion", False),
        ("negated", "Neg-1", "Neg", True),
    ]
    expected = x @ weight[:, 0, 0].T
    np.testing.assert_allclose(run(to_onnx(data), [x]), [expected, -expected], atol=1e-5)


def test_a_further_shape_decodes_no_weight():
    model, decoded = ModelFile(DATA / "models/mlp_int8.ms"), {}
    first, second = (
        [data for data in lower(model, [shape], decoded).graph.constants.values() if data.ndim == 2]
        for shape in [(1, 32), (3, 32)]
    )
    assert first
    assert all(map(np.shares_memory, first, second))
