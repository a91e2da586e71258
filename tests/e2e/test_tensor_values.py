"""A tensor as a typed array, as JSON and in a console."""

import json
import subprocess

from tests.paths import ROOT

ARRAYS = {
    "bool": "Uint8Array",
    "int8": "Int8Array",
    "int16": "Int16Array",
    "int32": "Int32Array",
    "int64": "BigInt64Array",
    "uint8": "Uint8Array",
    "uint16": "Uint16Array",
    "uint32": "Uint32Array",
    "uint64": "BigUint64Array",
    "float16": "Float16Array",
    "float32": "Float32Array",
    "float64": "Float64Array",
}


def test_to_typed_array_is_a_copy_in_the_dtypes_own_array(any_js):
    assert any_js(
        """return dtypes.map((dtype) => {
            using x = rt.tensor({ shape: [1, 2], dtype, data: [1, 0] });
            x.toTypedArray().reverse();
            const array = x.toTypedArray();
            return [array.constructor.name, String(array), array.buffer.byteLength === x.dataSize];
        });""",
        dtypes=list(ARRAYS),
    ) == [[name, "1,0", True] for name in ARRAYS.values()]


def test_any_byte_but_zero_is_one_true(page_js):
    assert page_js(
        """const { fromTfjs, toOrt, toTfjs } = await import("/dist/interop.js");
        const data = new Uint8Array([255, 2, 0]);
        using x = rt.tensor({ shape: [3], dtype: "bool", data });
        const ort = await import("/node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs");
        const back = await fromTfjs({ dtype: "bool", shape: [3], data: async () => data });
        return [x.toTypedArray(), toOrt(x, ort).data, toTfjs(x, { tensor: (given) => given }),
            values(back), values(x)].map(String);"""
    ) == ["1,1,0"] * 4 + ["255,2,0"]


def test_json_says_what_a_tensor_is_and_passes_for_no_spec(any_js):
    text, failure = any_js(
        """using x = rt.tensor({ name: "x", shape: [1, 1, 2, 3], dtype: "int64", format: "NHWC" });
        const text = JSON.stringify(x);
        return [text, await caught(() => rt.tensor(JSON.parse(text)))];"""
    )
    assert json.loads(text) == {
        "name": "x",
        "dtype": "int64",
        "shape": [1, 1, 2, 3],
        "format": "NHWC",
        "dataSize": 48,
    }
    assert failure["name"] == "TypeError"


def test_a_browsers_console_shows_what_a_tensor_is(page_js):
    session = page_js.page.context.new_cdp_session(page_js.page)
    expression = "globalThis.shown = rt.tensor({ name: 'x', shape: [2, 3] })"
    found = session.send("Runtime.evaluate", {"expression": expression, "generatePreview": True})
    session.detach()
    page_js("shown.dispose()")
    assert found["result"]["preview"]["properties"][0]["value"] == '"x" float32 [2, 3]'


def test_in_node():
    script = """
        import { fromOrt } from "./dist/interop.js";
        const x = fromOrt({ type: "float32", dims: [3, 3], data: new Float32Array(9).fill(0.1) });
        const halves = fromOrt({ type: "float16", dims: [2], data: new Uint16Array([0x3800, 0]) });
        console.log(x);
        console.log(String(halves.toTypedArray()));
        halves.dispose();
        console.log([halves]);"""
    command = ["node", "--input-type=module", "-e", script]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert result.stdout.splitlines() == [
        f"MSTensor float32 [3, 3] {{ {'0.1, ' * 8}... }}",
        "0.5,0",
        "[ MSTensor float16 [2] { disposed } ]",
    ]
