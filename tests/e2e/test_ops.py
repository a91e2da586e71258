"""`rt.ops`, `rt.record`, `rt.read` and `rt.write`: Python's functions, through the bridge."""

import io

import numpy as np
import pytest
import safetensors.numpy

import mstensor
from tests.paths import DATA

MODELS = sorted(path.stem for path in (DATA / "models").glob("*.ms"))


def test_every_operation_is_there_in_camel_case(page_js):
    expected = [name.title().replace("_", "") for name in mstensor.ops.__all__]
    assert sorted(page_js("return Object.keys(rt.ops)")) == sorted(
        name[0].lower() + name[1:] for name in expected
    )


def test_layout_operations(any_js):
    source = np.arange(12, dtype=np.float32).reshape(1, 2, 2, 3)
    assert any_js(
        """using flat = rt.tensor({ name: "x", shape: [12], data });
        using shaped = await rt.ops.reshape(flat, [1, 2, -1, 3]);
        using labelled = await rt.ops.withFormat(shaped, Format.NHWC);
        using planar = await rt.ops.toFormat(labelled, "NCHW");
        using small = await rt.ops.astype(planar, DataType.NUMBER_TYPE_UINT8);
        const refused = await caught(() => rt.ops.withFormat(flat, Format.NCHW));
        return [small.name, small.shape, small.format, values(small), refused.type];""",
        data=source.ravel().tolist(),
    ) == ["x", [1, 3, 2, 2], 0, source.transpose(0, 3, 1, 2).ravel().tolist(), "ValueError"]


def test_from_sequence_takes_numbers_as_floats_and_bigints_as_ints(any_js):
    assert any_js(
        """const rows = [];
        for (const args of [[[1, 2.5, -0]], [[2n ** 63n - 1n]], [[true]], [[1.9, 256], "int32"],
            [[0.5, 256, 2], "bool"], [[], undefined]]) {
            using t = await rt.ops.fromSequence(...args);
            rows.push([dtypeName(t), hex(t.getData())]);
        }
        return [...rows, (await caught(() => rt.ops.fromSequence([1, 1n]))).type];"""
    ) == [
        ["float32", "0000803f0000204000000080"],
        ["int64", "ffffffffffffff7f"],
        ["bool", "01"],
        ["int32", "0100000000010000"],
        ["bool", "000001"],
        ["float32", ""],
        "TypeError",
    ]


def test_quantisation(any_js):
    assert any_js(
        """using x = rt.tensor({ shape: [2, 2], data: [1, -2, 8, 4] });
        using q = await rt.ops.quantize(x, [{ scale: 0.5, zeroPoint: 1 }, { scale: 2 }], 0);
        using corrected = await rt.ops.withQuantParams(
            q, [{ scale: 0.5, zeroPoint: 1 }, { scale: 2, varCorr: 0.5, meanCorr: 1 }], 0);
        using back = await rt.ops.dequantize(corrected);
        return [dtypeName(q), values(q), q.quantAxis, values(back)];"""
    ) == ["int8", [3, -3, 4, 2], 0, [1, -2, 5, 3]]


def test_a_record_starts_with_upstreams_defaults_and_loses_no_field(js):
    empty, full, stored = js(
        """using record = rt.record();
        const fields = ({ name, dataType, dims, format, data, quantParams, nodeType }) =>
            [name, dataType, dims, format, hex(data), quantParams.map((p) => p.varCorr), nodeType];
        const empty = fields(record);
        record.quantParams = [{ scale: 0.5, varCorr: 2 }];
        record.data = new Int8Array([1, 2]);
        record.dims = [2];
        record.dataType = "int8";
        record.format = Format.NHWC;
        record.name = "w";
        await caught(() => record.update({ name: "lost", dims: [-2] }));
        using again = rt.record(record.toBytes());
        return [empty, fields(again), hex(record.toBytes())];"""
    )
    assert empty == [" ", 34, [], 0, "", [], 0]
    assert full == ["w", 32, [2], 1, "0102", [2], 0]
    assert mstensor.TensorRecord.from_bytes(bytes.fromhex(stored)).quant_params[0].scale == 0.5


def test_a_record_becomes_a_tensor_once_its_fields_agree(any_js):
    assert any_js(
        """const record = await rt.record({ name: "r", dims: [3], data: new Int32Array([1, 2]) });
        const early = await caught(() => record.toTensor());
        await record.update({ dims: [2] });
        using tensor = await record.toTensor();
        using copy = await rt.record(tensor);
        record.dispose();
        return [early.name, values(tensor), await copy.name, (await caught(() => record.name)).name,
            (await caught(() => rt.record(new Uint8Array(9).fill(255)))).type];"""
    ) == ["PythonError", [1, 2], "r", "DisposedError", "FormatError"]


@pytest.mark.parametrize("model", MODELS)
def test_a_models_constants_are_the_desktops(page_js, model):
    desktop = mstensor.read(DATA / "models" / f"{model}.ms")
    assert desktop
    assert page_js(
        """using tensors = await rt.read(await fetchBytes(`/data/models/${model}.ms`));
        const real = (t) => {
            if (!t.quantParams.length || dtypeName(t).startsWith("float")) return null;
            using each = rt.ops.dequantize(t);
            return hex(each.getData());
        };
        return tensors.map((t) => [t.name, t.shape, t.dtype, t.quantAxis, hex(t.getData()),
            real(t)]);""",
        model=model,
    ) == [
        [t.name, list(t.shape), t.dtype, t.quant_axis, t.get_data().hex(), real_values(t)]
        for t in desktop
    ]


def real_values(tensor):
    if not tensor.quant_params or tensor.numpy().dtype.kind == "f":
        return None
    return mstensor.ops.dequantize(tensor).get_data().hex()


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


ARRAY = np.arange(6, dtype="<i2").reshape(2, 3)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (saved(np.save, np.asfortranarray(ARRAY.astype(">i2"))), {"filename": "图.NPY"}),
        (saved(np.savez_compressed, 图=ARRAY), {}),
        (safetensors.numpy.save({"图": ARRAY}, {"by": "someone"}), {}),
        (ARRAY.tobytes(), {"filename": "图.bin", "shape": [2, 3], "dtype": "int16"}),
    ],
    ids=["npy", "npz", "safetensors", "raw"],
)
def test_reading_what_others_wrote(any_js, data, options):
    assert any_js(
        """using tensors = await rt.read(unhex(data), options);
        return tensors.map((t) => [t.name, t.shape, dtypeName(t), values(t)]);""",
        data=data.hex(),
        options=options,
    ) == [["图", [2, 3], "int16", [0, 1, 2, 3, 4, 5]]]


@pytest.mark.parametrize(
    ("kind", "load"),
    [
        ("npy", lambda data: np.load(io.BytesIO(data))),
        ("npz", lambda data: np.load(io.BytesIO(data))["w"]),
        ("safetensors", lambda data: safetensors.numpy.load(data)["w"]),
        ("raw", lambda data: np.frombuffer(data, "<i2").reshape(2, 3)),
        ("record", lambda data: mstensor.TensorRecord.from_bytes(data).to_tensor().numpy()),
    ],
)
def test_writing_what_others_read(any_js, kind, load):
    data = any_js(
        """using t = rt.tensor({ name: "w", shape: [2, 3], data: new Int16Array([0, 1, 2, 3, 4,
            5]) });
        return hex(await rt.write([t], kind));""",
        kind=kind,
    )
    np.testing.assert_array_equal(load(bytes.fromhex(data)), ARRAY, strict=True)


def test_a_bad_file_is_a_format_error(any_js):
    assert (
        any_js(
            """const model = await fetchBytes("/data/models/mlp_fp32.ms");
        const files = [model.slice(0, 500), new File(["<html>"], "a.npz"), new ArrayBuffer(0)];
        return Promise.all(files.map(async (file) => (await caught(() => rt.read(file))).type));"""
        )
        == ["FormatError"] * 3
    )
