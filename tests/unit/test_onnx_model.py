"""Our reader of ONNX models, against the `onnx` package."""

import onnx
import onnx.parser
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mstensor.onnx import versions
from mstensor.onnx.containers import find_containers
from mstensor.onnx.external import weight_files, with_nested_weights
from mstensor.onnx.model import Model
from mstensor.onnx.types import DTYPES, NAMES

TEXT = """<ir_version: 14, opset_import: ["" : 28, "ai.onnx.ml" : 5, "local" : 28]>
g (float[2] x) => (seq(map(int64, float[])) y) {
  location = local.twice(x)
  y = ai.onnx.ml.ZipMap<classlabels_int64s = [-5, 300]>(location)
}
<domain: "local", opset_import: ["" : 28]> twice (a) => (b) { b = Add(a, a) }"""
BYTES = onnx.parser.parse_model(TEXT).SerializeToString()


def read(model):
    return Model(memoryview(model.SerializeToString()))


def test_the_types_are_onnxs():
    numbers = {name.lower(): number for name, number in onnx.TensorProto.DataType.items()}
    assert numbers == {name: number for number, name in enumerate(NAMES)}
    assert all(onnx.helper.tensor_dtype_to_np_dtype(n) == dtype for n, dtype in DTYPES.items())


def test_the_known_versions_are_onnxs():
    """After an upgrade of onnx, read what its new opset changes, and extend CHANGED."""
    known = (versions.KNOWN_IR_VERSION, versions.KNOWN_OPSET)
    assert known == (onnx.IR_VERSION, onnx.defs.onnx_opset_version())
    for name, opset in versions.CHANGED.items():
        assert onnx.defs.get_schema(name, opset).since_version == opset


def test_only_the_stamps_change():
    expected = TEXT.replace("14", "13").replace('"" : 28', '"" : 26')
    found = bytes(versions.restamped(Model(memoryview(BYTES))))
    assert onnx.load_from_string(found) == onnx.parser.parse_model(expected)


def test_an_unknown_ir_version_is_refused():
    with pytest.raises(versions.VersionError, match=r"IR version 15, and the newest .* is 14"):
        versions.restamped(read(onnx.parser.parse_model(TEXT.replace("14", "15"))))


def test_weights_are_found_wherever_a_tensor_can_be():
    model = onnx.parser.parse_model(TEXT)
    attribute, function = model.graph.node[0].attribute.add, model.functions[0]
    tensors = [
        model.graph.initializer.add(),
        model.graph.sparse_initializer.add().values,
        attribute().t,
        attribute().tensors.add(),
        attribute().sparse_tensor.indices,
        attribute().sparse_tensors.add().values,
        attribute().g.node.add().attribute.add().graphs.add().initializer.add(),
        function.node[0].attribute.add().t,
        function.attribute_proto.add().t,
    ]
    for number, tensor in enumerate(tensors):
        tensor.data_location = onnx.TensorProto.EXTERNAL
        tensor.data_type, tensor.dims[:] = onnx.TensorProto.UINT8, [2]
        tensor.external_data.add(key="location", value=f"{number}.data")
        tensor.external_data.add(key="offset", value=str(number))
    # These only look like it.
    model.graph.initializer.add().external_data.add(key="location", value="unused")
    model.graph.node[0].metadata_props.add(key="location", value="line 3")
    assert weight_files(read(model)) == {f"{number}.data" for number in range(len(tensors))}

    found = with_nested_weights(read(model), lambda name: memoryview(bytes(range(20))))
    for number, tensor in enumerate(tensors[1:], 1):
        tensor.ClearField("external_data")
        tensor.data_location, tensor.raw_data = (
            onnx.TensorProto.DEFAULT,
            bytes([number, number + 1]),
        )
    assert onnx.load_from_string(bytes(found.data)) == model


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.integers(0, len(BYTES)), st.integers(0, 4), st.binary(max_size=4))
def test_damage_is_only_a_value_error(start, size, patch):
    try:
        model = Model(memoryview(BYTES[:start] + patch + BYTES[start + size :]))
        model.port_types(), weight_files(model)
        assert len(versions.restamped(model, find_containers(model)[1])) >= len(model.data)
    except (ValueError, versions.VersionError):
        pass
