"""mstensor/interop, against the real onnxruntime-web and TF.js."""

import numpy as np
import pytest
from onnx import helper

ORT = """
const { toOrt, fromOrt } = await import("/dist/interop.js");
const ort = await import("/node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs");
"""
TFJS = """
const { toTfjs, fromTfjs } = await import("/dist/interop.js");
const { tf } = globalThis;
"""
SAMPLES = {
    "int64": [16777217, -(2**63), 2**63 - 1, 0],
    "uint64": [16777217, 2**64 - 1, 1, 0],
    "bool": [True, False, False, True],
    "float16": [1, 0.5, 65504, -6e-8],
    **{name: [0, 1, 128, 255] for name in ("uint8", "uint16", "uint32")},
    **{name: [-128, -1, 0, 127] for name in ("int8", "int16")},
    "int32": [16777217, -(2**31), 2**31 - 1, 0],
    **{name: [0.1, -0.0, np.inf, np.nan] for name in ("float32", "float64")},
}


def sample(dtype):
    return np.array(SAMPLES[dtype], dtype).reshape(2, 1, 2)


def as_spec(array):
    return {"shape": list(array.shape), "dtype": array.dtype.name, "data": array.tobytes().hex()}


def model_of(operator, dtype):
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    x, y = (helper.make_tensor_value_info(name, element, None) for name in "xy")
    graph = helper.make_graph([helper.make_node(operator, ["x"], ["y"])], operator, [x], [y])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return model.SerializeToString().hex()


def through_identity(tab, array, make):
    """What ONNX Runtime saw, and what came back."""
    return tab(
        f"""{ORT}
        using x = {make};
        const session = await ort.InferenceSession.create(unhex(model));
        const {{ y }} = await session.run({{ x: toOrt(x, ort) }});
        await session.release();
        const back = fromOrt(y);
        return [
            [y.type, y.data.constructor.name],
            {{ shape: back.shape, dtype: dtypeName(back), data: hex(back.getData()) }},
        ];""",
        spec=as_spec(array),
        model=model_of("Identity", array.dtype),
    )


@pytest.mark.parametrize(
    "array",
    [*map(sample, SAMPLES), np.float32(2.5), np.zeros((0, 3), np.int32)],
    ids=[*SAMPLES, "scalar", "empty"],
)
def test_shape_and_dtype_survive_an_identity_model(page_js, array):
    make = "rt.tensor({ ...spec, data: unhex(spec.data) })"
    (dtype, _), back = through_identity(page_js, array, make)
    assert (dtype, back) == (array.dtype.name, as_spec(array))


@pytest.mark.parametrize(
    ("engine", "array_class"),
    [
        ("", "Float16Array"),
        ("delete globalThis.Float16Array", "Uint16Array"),
        (
            """await import("/node_modules/@petamoriken/float16/browser/float16.mjs").then(
                (polyfill) => (globalThis.Float16Array = polyfill.Float16Array))""",
            "Float16Array",
        ),
    ],
    ids=["native", "absent", "polyfill"],
)
def test_float16_with_and_without_float16array(visit, engine, array_class):
    tab, array = visit(), sample("float16")
    tab(engine)
    make = 'fromOrt(new ort.Tensor("float16", new Uint16Array(unhex(spec.data)), spec.shape))'
    assert through_identity(tab, array, make) == [["float16", array_class], as_spec(array)]


def test_ort_conversions_copy(page_js):
    results = page_js(
        f"""{ORT}
        using x = rt.tensor({{ shape: [2], data: [1, 2] }});
        const theirs = toOrt(x, ort);
        x.setData(Float32Array.of(3, 4));
        const part = new ort.Tensor("int32", Int32Array.of(5, 6, 7, 8).subarray(1, 3), [2]);
        const ours = fromOrt(part);
        part.data.fill(0);
        return [[...theirs.data], values(ours)];"""
    )
    assert results == [[1, 2], [6, 7]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('fromOrt(new ort.Tensor("string", ["a"]))', 'got "string"'),
        ('fromOrt(new ort.Tensor("int4", Uint8Array.of(1), [2]))', 'got "int4"'),
        ("fromOrt(x)", "expected an ONNX Runtime tensor"),
        ("fromOrt(undefined)", "got undefined"),
        ("toOrt(x)", "expected the onnxruntime-web module"),
        ("toOrt(toOrt(x, ort), ort)", "expected an MSTensor"),
    ],
)
def test_ort_refusals(page_js, call, message):
    error = page_js(f"{ORT} using x = rt.tensor({{ shape: [1] }}); return caught(() => {call});")
    assert error["name"] == "TypeError"
    assert message in error["message"]


PIPELINE = """
import numpy as np

async def spread(run):
    x = np.arange(6, dtype=np.int64).reshape(2, 3) + 16777217
    y = await run(x)
    assert type(y) is np.ndarray
    return x - y
"""


def test_python_awaits_a_session_with_numpy_in_and_out(any_js):
    result = any_js(
        f"""{ORT}
        const session = await ort.InferenceSession.create(unhex(model));
        using py = await rt.module(source);
        const run = async (x) => fromOrt((await session.run({{ x: toOrt(x, ort) }})).y);
        using result = await py.spread(run);
        await session.release();
        return [result.shape, dtypeName(result), values(result).map(Number)];""",
        model=model_of("Neg", "int64"),
        source=PIPELINE,
    )
    assert result == [[2, 3], "int64", [2 * (16777217 + index) for index in range(6)]]


@pytest.fixture
def tfjs(page_js):
    if not page_js('return "tf" in globalThis'):
        for part in ("core", "backend-cpu"):
            url = f"/node_modules/@tensorflow/tfjs-{part}/dist/tf-{part}.es2017.min.js"
            page_js.page.add_script_tag(url=url)
    return lambda body, **arguments: page_js(f"{TFJS} {body}", **arguments)


@pytest.mark.parametrize(
    "array",
    [*map(sample, ["float32", "int32", "bool"]), np.float32(2.5), np.zeros((0, 3), np.int32)],
    ids=["float32", "int32", "bool", "scalar", "empty"],
)
def test_shape_and_dtype_survive_tfjs(tfjs, array):
    dtype, back = tfjs(
        """using x = rt.tensor({ ...spec, data: unhex(spec.data) });
        const theirs = toTfjs(x, tf);
        x.setData(new ArrayBuffer(x.dataSize));
        const back = await fromTfjs(tf.transpose(theirs));
        const data = hex(back.getData());
        return [theirs.dtype, { shape: back.shape, dtype: dtypeName(back), data }];""",
        spec=as_spec(array),
    )
    assert (dtype, back) == (array.dtype.name, as_spec(array.T))


@pytest.mark.parametrize(
    ("source", "target"), [("int32", "float32"), ("bool", "float32"), ("bool", "int32")]
)
def test_a_tensor_that_tfjs_has_widened_keeps_its_values(tfjs, source, target):
    result = tfjs(
        """const back = await fromTfjs(tf.cast(tf.tensor([1, 0, 0, 1], [4], source), target));
        return [dtypeName(back), values(back)];""",
        source=source,
        target=target,
    )
    assert result == [target, [1, 0, 0, 1]]


@pytest.mark.parametrize("dtype", sorted(SAMPLES.keys() - {"float32", "int32", "bool"}))
def test_what_tfjs_cannot_hold_is_an_error(tfjs, dtype):
    error = tfjs(
        """using x = rt.tensor({ name: "ids", shape: [1], dtype });
        return caught(() => toTfjs(x, tf));""",
        dtype=dtype,
    )
    assert error["name"] == "TypeError"
    assert all(part in error["message"] for part in ('"ids"', f"got {dtype}", "ops.astype"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('fromTfjs(tf.tensor(["a"]))', "got string"),
        ("fromTfjs(tf.complex([1], [2]))", "got complex64"),
        ("fromTfjs(x)", "expected a TF.js tensor"),
        ("toTfjs(x)", "expected the TF.js module"),
        ("toTfjs([1], tf)", "expected an MSTensor"),
    ],
)
def test_tfjs_refusals(tfjs, call, message):
    error = tfjs(f"using x = rt.tensor({{ shape: [1] }}); return caught(() => {call});")
    assert error["name"] == "TypeError"
    assert message in error["message"]
