import hashlib
import io
import json
import re
import tracemalloc

import numpy as np
import pytest

import mstensor
from mstensor import FormatError, ModelFile, QuantParam, ops
from mstensor.formats.nodes import OPERATOR_NAMES
from mstensor.formats.tensor_table import ExternalData, TensorTable
from tests import file_cases as cases
from tests.paths import DATA, PUBLIC, needs_public

MODELS = sorted((DATA / "models").glob("*.ms"))
MLP = DATA / "models" / "mlp_fp32.ms"
QUANT_TYPES = {"QUANT_NONE": 0, "QUANT_WEIGHT": 4, "QUANT_ALL": 5}
CONV, DECONV, GATHER, MATMUL, QUANT_CAST = 35, 36, 69, 89, 113


def constants(model):
    return [entry for entry in model.tensors if entry.is_constant]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_agrees_with_upstreams_schema(path):
    model, expected = ModelFile(path), json.loads(path.with_suffix(".tensors.json").read_bytes())
    assert [entry.index for entry in model.inputs] == expected["inputIndex"]
    assert [entry.index for entry in model.outputs] == expected["outputIndex"]
    assert (model.name, model.version) == (expected.get("name", ""), expected.get("version", ""))
    assert model.subgraph_count == len(expected["subGraph"])
    for node, stored in zip(model.nodes, expected["nodes"], strict=True):
        assert (node.name, node.type) == (stored["name"], stored["primitive"]["value_type"])
        assert [*node.inputs, *node.outputs] == stored["inputIndex"] + stored["outputIndex"]
        assert node.quant_type == QUANT_TYPES[stored["quantType"]]
    for entry, stored in zip(model.tensors, expected["allTensors"], strict=True):
        assert (entry.index, entry.name) == (stored["index"], stored["name"])
        assert (entry.dtype, entry.format.name) == (stored["dataType"], stored["format"])
        assert list(entry.shape or ()) == stored.get("dims", [])
        assert entry.data_size == (stored["data_len"] or 0)
        for param, fields in zip(entry.quant_params, stored.get("quantParams", []), strict=True):
            for key, value in fields.items():
                ours = getattr(param, re.sub("[A-Z]", r"_\g<0>", key).lower())
                # flatc prints a float with 6 decimals.
                assert ours == pytest.approx(value, abs=1e-6), key
        if entry.is_constant and not entry.encoding:
            assert hashlib.sha256(entry.read().get_data()).hexdigest() == stored["data_sha256"]


@pytest.mark.parametrize(
    "path", [path for path in MODELS if "table" in path.stem], ids=lambda path: path.stem
)
def test_weights_equal_the_real_runtimes_decoding(path):
    rows, expected = (np.load(path.with_suffix(f".{end}.npy")) for end in ("in0", "out0"))
    model = ModelFile(path)
    weight = model.tensors[model.nodes[0].inputs[0]]
    assert np.array_equal(weight.real_values()[rows], expected)
    assert np.array_equal(ops.dequantize(mstensor.read(path)[0]).numpy()[rows], expected)


def assert_within_a_step(quantised, real):
    floats = {tensor.name: tensor.numpy() for tensor in mstensor.read(real)}
    weights = [tensor for tensor in mstensor.read(quantised) if tensor.quant_params]
    assert weights
    for weight in weights:
        steps = np.array([param.scale for param in weight.quant_params])
        error = ops.dequantize(weight).numpy() - floats[weight.name]
        assert (np.abs(np.moveaxis(error, weight.quant_axis or 0, -1)) <= steps).all()


@pytest.mark.parametrize("name", ["cnn", "mlp", "multi", "unicode"])
def test_quantised_weights_are_near_their_float_twins(name):
    assert_within_a_step(DATA / "models" / f"{name}_int8.ms", DATA / "models" / f"{name}_fp32.ms")


@needs_public
def test_the_quantised_face_model_is_near_the_float_one():
    assert_within_a_step(PUBLIC / "ml_face_isface_quant.ms", PUBLIC / "ml_face_isface.ms")


@needs_public
def test_every_public_model_opens():
    paths = [path for path in PUBLIC.glob("*.ms") if "2020" not in path.name]
    assert len(paths) == 8
    for path in paths:
        tensors = mstensor.read(path)
        assert [each.name for each in tensors] == [each.name for each in constants(ModelFile(path))]
        assert any(each.quant_params for each in tensors) == ("quant" in path.name)


@needs_public
@pytest.mark.parametrize("opener", [ModelFile, mstensor.read])
def test_the_2020_schema_is_named(opener):
    path = PUBLIC / "lenet_2020_schema.ms"
    for source in (path, path.read_bytes()):
        with pytest.raises(FormatError, match="2020 schema"):
            opener(source)


def test_operator_names_follow_the_tags():
    assert (len(OPERATOR_NAMES), OPERATOR_NAMES[191], OPERATOR_NAMES[210]) == (
        221,
        "Custom",
        "GatherD",
    )
    assert ModelFile(cases.model([], [cases.node(250, [])])).nodes[0].type == "Operator250"


def test_takes_every_kind_of_source():
    data = MLP.read_bytes()
    strided = np.repeat(np.frombuffer(data, np.uint8), 2)[::2]
    expected = [each.get_data() for each in mstensor.read(MLP)]
    for source in (str(MLP), data, bytearray(data), memoryview(data), io.BytesIO(data), strided):
        assert [each.read().get_data() for each in constants(ModelFile(source))] == expected


def test_listing_copies_no_weights(tmp_path):
    data = cases.model([cases.constant(np.zeros(2**21, np.float32))])
    (tmp_path / "big.ms").write_bytes(data)
    tracemalloc.start()
    sizes = [ModelFile(source).tensors[0].data_size for source in (data, tmp_path / "big.ms")]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sizes == [2**23] * 2
    assert peak < 2**18


def test_shapes():
    (entry,) = ModelFile(DATA / "models" / "dynamic_fp32.ms").inputs
    assert entry.shape[0] == -1
    with pytest.raises(FormatError, match="expected a constant"):
        entry.read()
    scalar, unknown = ModelFile(cases.model([cases.constant(np.float32(2)), TensorTable()])).tensors
    assert (scalar.shape, scalar.read().numpy(), unknown.shape) == ((), 2, None)


@pytest.mark.parametrize(
    ("version", "consumer", "axis"),
    [
        ("2.0.0", cases.node(CONV, [1, 0]), 0),
        ("2.0.0", cases.node(MATMUL, [0, 1]), 1),
        ("2.0.0", cases.node(MATMUL, [0, 1], slot0=True), 2),
        ("2.0.0", cases.node(MATMUL, [1, 0]), 2),
        ("2.0.0", cases.node(MATMUL, [1, 0], slot1=True), 1),
        ("2.0.0", cases.node(MATMUL, [1, 1, 0]), 0),
        ("1.10.0", cases.node(DECONV, [1, 0], slot8=1, slot9=2, slot10=2), 2),
        ("2.0.0", cases.node(DECONV, [1, 0], slot8=2, slot9=2, slot10=2), 0),
        ("1.7.0", cases.node(DECONV, [1, 0], slot8=1, slot9=2, slot10=2), 0),
        ("2.0.0", cases.node(GATHER, [0, 1, 1]), 1),
        ("2.0.0", cases.node(QUANT_CAST, [0], slot2=2), 2),
        ("1.5.0", cases.node(GATHER, [0, 1, 1]), 0),
        ("1.5.0", cases.node(MATMUL, [0, 1]), 0),
        ("1.5.0", cases.node(MATMUL, [0, 1], slot0=True), 1),
        ("1.5.0", cases.node(MATMUL, [1, 0], slot1=True), 0),
        ("unknown", cases.node(MATMUL, [1, 0]), 1),
    ],
)
def test_the_consumer_decides_the_channel_axis(version, consumer, axis):
    weight = cases.constant(
        np.ones((2, 2, 2), np.int8), quant_params=(QuantParam(3), QuantParam(5))
    )
    tables = [weight, cases.constant(np.ones(1, np.int32))]
    nodes = [cases.node(CONV, [0], quant_type=0), consumer]
    entry = ModelFile(cases.model(tables, nodes, version=f"MindSpore Lite {version}")).tensors[0]
    assert entry.quant_axis == entry.read().quant_axis == axis
    assert np.moveaxis(entry.real_values(), axis, 0).reshape(2, 4).tolist() == [[3] * 4, [5] * 4]


def test_placeholders_are_not_quantisation():
    arrays = [np.ones(2, np.float32), np.ones(2, np.int32)]
    tables = [cases.constant(array, quant_params=(QuantParam(),)) for array in arrays]
    for entry, array in zip(ModelFile(cases.model(tables)).tensors, arrays, strict=True):
        assert (entry.is_quantised, entry.read().quant_params) == (False, ())
        assert entry.real_values().dtype == array.dtype


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"data_type": 45, "data": b"\xc0\x3f\x00\xc0"}, [1.5, -2]),
        ({"data_type": 41, "data": np.float32([1.5, -2]).tobytes()}, [1.5, -2]),
        ({"data_type": 43, "data": np.float32([1.5, -2, 9]).tobytes()}, [1.5, -2]),
        (
            {"data_type": 32, "data": b"\x81\x80", "quant_clusters": np.float32([-2, 1.5])},
            [1.5, -2],
        ),
    ],
    ids=["bfloat16", "generic float", "surplus bytes", "clusters"],
)
def test_rare_storage(fields, expected):
    (tensor,) = mstensor.read(cases.model([TensorTable(dims=(2,), **fields)]))
    assert (tensor.numpy().dtype, tensor.numpy().tolist()) == (np.float32, expected)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"huffman_coded": True}, "Huffman"),
        ({"compress_type": 6}, "FSE_INFER"),
        ({"compress_type": 9}, "compress type 9"),
        (
            {"data": b"", "external_data": (ExternalData("", "w.bin", 0, 4),)},
            "external data.*w.bin",
        ),
        ({"data_type": 12}, "got string"),
        ({"data_type": 48}, "got type 48"),
        # Before bfloat16, this number meant a double.
        ({"data_type": 45, "data": bytes(32)}, "needs 8 bytes, got 32"),
        ({"format": 13}, "channel padding"),
        ({"format": 99}, "format"),
        ({"dims": (5,)}, "needs 5 bytes, got 4"),
        ({"dims": (-1,)}, "expected axes from 0"),
        ({"dims": (0,)}, "needs 0 bytes, got 4"),
        ({"dims": ()}, "needs 1 bytes, got 4"),
        ({"quant_params": (QuantParam(2),) * 3}, "needs 4 quant params, got 3"),
        ({"quant_clusters": np.float32([1, 2])}, "indices into 2 values"),
    ],
)
def test_an_unreadable_tensor_names_the_cause_and_spares_the_others(fields, cause):
    values = np.arange(4, dtype=np.int8)
    data = cases.model([cases.constant(values, "bad", **fields), cases.constant(values, "good")])
    bad, good = ModelFile(data).tensors
    assert (bad.name, bad.is_constant, good.read().numpy().tolist()) == ("bad", True, [0, 1, 2, 3])
    for attempt in (bad.read, bad.real_values, lambda: mstensor.read(data)):
        with pytest.raises(FormatError, match=f"^tensor 'bad': .*{cause}"):
            attempt()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (cases.model([], flag=9), "obfuscated"),
        (cases.model([], flag=10), "encrypted"),
        (np.random.default_rng(0).bytes(400), "encrypted"),
        (cases.model([]).replace(b"MSL2", b"MSL1"), "2020 schema"),
        (b"", "empty file"),
        (b"<!DOCTYPE html><title>404</title>", "DOCTYPE"),
        (cases.model([], [cases.node(CONV, [3])]), "indices below 0, got 3"),
        (cases.model([TensorTable(dims=(-2,))]), "-1 or more"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refused_models(data, cause):
    with pytest.raises(FormatError, match=cause):
        ModelFile(data)


def test_every_truncation_is_refused_or_loses_only_padding():
    data = (DATA / "models" / "dtypes_fp32.ms").read_bytes()
    for size in range(len(data.rstrip(b"\0"))):
        with pytest.raises(FormatError):
            ModelFile(data[:size])


def test_a_file_that_shrinks_under_an_open_model_is_an_error(tmp_path):
    path = tmp_path / "model.ms"
    path.write_bytes(MLP.read_bytes())
    model = ModelFile(path)
    try:
        path.write_bytes(b"short")
    except OSError:
        pytest.skip("this system locks a mapped file")
    with pytest.raises(FormatError, match="changed"):
        constants(model)[0].read()
