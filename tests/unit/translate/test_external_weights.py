"""Large weights are referred to, not copied. tests/e2e/ohos runs such models."""

import numpy as np
import onnx
import pytest
from onnx.external_data_helper import ExternalDataInfo

from mstensor.formats.ms import ModelFile
from mstensor.translate.engine import translate
from mstensor.translate.external import ExternalData
from tests.ms_builder import Builder


@pytest.mark.parametrize(("dtype", "location"), [("float32", "0"), ("float16", "1")])
def test_a_convolutions_weight_stays_in_its_stored_order(dtype, location):
    kernel = np.random.RandomState(0).randn(32, 3, 5, 32).astype(dtype)
    builder = Builder()
    source = builder.input(np.zeros((1, 3, 5, 32), np.float32))
    builder.output("Conv2DFusion", source, kernel, stride=[1, 1], dilation=[1, 1], group=1)
    file = np.frombuffer(builder.to_bytes(), np.uint8)
    external = ExternalData(file)

    written = translate(ModelFile(file.data), None, external).onnx

    (weight,) = onnx.load_from_string(written).graph.initializer
    place = ExternalDataInfo(weight)
    assert (place.location, len(external.files)) == (location, int(location) + 1)
    stored = np.ndarray(weight.dims, np.float32, external.files[-1], place.offset)
    np.testing.assert_array_equal(stored, kernel)
    assert len(written) < 1000


def test_small_and_scattered_weights_stay_inside():
    file = np.zeros(2**18, np.uint8)
    weights, external = file.view(np.float32), ExternalData(file)
    assert external.place(weights[:100]) is None
    assert external.place(weights[::2]) is None
    assert external.place(weights[1:]) == ("0", 4, (2**16 - 1,), None)
