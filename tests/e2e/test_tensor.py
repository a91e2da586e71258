"""The MSTensor table, for tensors in Pyodide's heap and in ArrayBuffers."""

import numpy as np
import pytest

import mstensor
from mstensor.dtypes import NUMPY_DTYPES

DTYPES = [dtype.name for dtype in NUMPY_DTYPES.values()]


def extremes(dtype):
    if dtype == "bool":
        return np.array([True, False, True, True, False, False])
    if dtype.startswith("float"):
        return np.array(
            [-0.0, 0.1, np.inf, np.nan, np.finfo(dtype).max, np.finfo(dtype).tiny], dtype
        )
    return np.array([0, 1, 2, 100, np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)


def test_the_enums_are_pythons(page_js):
    assert page_js("return [DataType, Format]") == [
        {member.name: member.value for member in enum}
        for enum in (mstensor.DataType, mstensor.Format)
    ]


def test_getters(any_js):
    assert any_js(
        """using t = rt.tensor({ name: "图 x", shape: [1, 2, 3, 4], dtype: "int16",
            format: Format.NHWC });
        t.shape.push(9);
        const { name, shape, elementNum, dtype, format, dataSize, strides, byteStrides } = t;
        return [name, shape, elementNum, dtype, format, dataSize, strides, byteStrides, t.itemSize,
            t.device, t.quantParams, t.quantAxis, Reflect.set(t, "name", "y"), hex(t.getData())];"""
    ) == [
        *["图 x", [1, 2, 3, 4], 24, 33, 1, 48, [24, 12, 4, 1], [48, 24, 8, 2], 2],
        *["cpu", [], None, False, "00" * 48],
    ]


def test_defaults_scalars_and_empty_tensors(any_js):
    assert any_js(
        """using py = await rt.module("def same(a): return a");
        const rows = [];
        for (const shape of [[], [0, 3]]) {
            using made = rt.tensor({ shape });
            made.setData(new ArrayBuffer(made.dataSize));
            using t = await py.same(made);
            rows.push([t.name, t.shape, t.dtype, t.format, t.elementNum, t.getData().byteLength]);
        }
        return rows;"""
    ) == [["", [], 43, -1, 1, 4], ["", [0, 3], 43, -1, 0, 0]]


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_reaches_numpy_and_returns(any_js, dtype):
    array = extremes(dtype)
    assert any_js(
        """using t = rt.tensor({ shape: [2, 3], dtype, data: unhex(bytes) });
        using py = await rt.module("def look(a): return a.dtype.name, repr(a.tolist()), a[::-1]");
        using result = await py.look(t);
        using again = rt.tensor({ shape: [2, 3], dtype, data: values(t) });
        return [result[0], result[1], dtypeName(result[2]), hex(result[2].getData()),
            again.equals(t)];""",
        dtype=dtype,
        bytes=array.tobytes().hex(),
    ) == [
        dtype,
        repr(array.reshape(2, 3).tolist()),
        dtype,
        array.reshape(2, 3)[::-1].tobytes().hex(),
        True,
    ]


def test_what_set_data_and_copy_to_take(any_js):
    assert (
        any_js(
            """const padded = new Float32Array([9, 1, 2, 9]).buffer;
        const shared = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer;
        new Float32Array(shared).set([1, 2]);
        const frame = document.body.appendChild(document.createElement("iframe")).contentWindow;
        const sources = [
            padded.slice(4, 12), new DataView(padded, 4, 8), new Uint8Array(padded, 4, 8),
            new Uint8ClampedArray(padded, 4, 8), new Float32Array(padded, 4, 2), shared.slice(0, 8),
            new frame.Float32Array([1, 2]), new frame.Float32Array([1, 2]).buffer,
        ];
        const rows = sources.map((source) => {
            using t = rt.tensor({ shape: [2] });
            t.setData(source);
            const target = new Float32Array([7, 7, 7, 7]);
            t.copyTo(target.subarray(1, 3));
            new Float32Array(t.getData()).fill(0);
            return [...values(t), ...target];
        });
        frame.frameElement.remove();
        return rows;"""
        )
        == [[1, 2, 7, 1, 2, 7]] * 8
    )


def test_a_typed_array_implies_the_dtype(any_js):
    assert any_js(
        """return [Uint8Array, Uint8ClampedArray, Uint16Array, Float16Array,
            BigInt64Array].map((Kind) => {
            using t = rt.tensor({ shape: [2], data: new Kind(2) });
            return dtypeName(t);
        });"""
    ) == ["uint8", "uint8", "uint16", "float16", "int64"]


@pytest.mark.parametrize(
    ("dtype", "source", "error", "words"),
    [
        ("float32", "new ArrayBuffer(7)", "RangeError", "needs 8 bytes, got 7"),
        ("float32", "new Float32Array(3)", "RangeError", "needs 8 bytes, got 12"),
        ("float32", "detached", "RangeError", "got 0: the buffer is detached"),
        ("float32", "new Int32Array(2)", "TypeError", "Float32Array for float32, got Int32Array"),
        ("uint16", "new Float16Array(2)", "TypeError", "got Float16Array"),
        ("uint8", "new Int8Array(2)", "TypeError", "got Int8Array"),
        ("float32", "[3, 4]", "TypeError", "got Array"),
        ("float32", "null", "TypeError", "got null"),
        ("float32", "undefined", "TypeError", "got undefined"),
    ],
)
def test_a_refused_set_data_keeps_the_old_data(any_js, dtype, source, error, words):
    failure, kept = any_js(
        f"""using t = rt.tensor({{ name: "x", shape: [2], dtype, data: [1, 2] }});
        const detached = new ArrayBuffer(8);
        detached.transfer();
        return [await caught(() => t.setData({source})), values(t)];""",
        dtype=dtype,
    )
    assert (failure["name"], kept) == (error, [1, 2])
    assert failure["code"] == (1000013 if error == "RangeError" else None)
    assert failure["message"].startswith('tensor "x"')
    assert words in failure["message"]


BAD_METADATA = [
    ({"shape": [2, -1]}, ValueError),
    ({"shape": [1] * 33}, ValueError),
    ({"shape": [2**16, 2**13]}, ValueError),
    ({"shape": [0, 2**30, 2**30]}, ValueError),
    ({"shape": [1.5]}, TypeError),
    ({"shape": [True]}, TypeError),
    ({"shape": 3}, TypeError),
    ({"shape": [1], "dtype": "complex64"}, TypeError),
    ({"shape": [1], "dtype": 0}, TypeError),
    ({"shape": [1], "format": 2}, ValueError),
    ({"shape": [1], "format": 14}, ValueError),
    ({"shape": [1], "format": 1.5}, TypeError),
]


@pytest.mark.parametrize(("spec", "error"), BAD_METADATA)
def test_both_languages_refuse_the_same_metadata(page_js, spec, error):
    with pytest.raises(error, match="tensor 'x'"):
        mstensor.Tensor.zeros(name="x", **spec)
    failure = page_js("return caught(() => rt.tensor({ name: 'x', ...spec }))", spec=spec)
    assert failure["name"] == {ValueError: "RangeError", TypeError: "TypeError"}[error]
    assert failure["message"].startswith('tensor "x"')


@pytest.mark.parametrize(
    ("spec", "error", "words"),
    [
        ("dtype: 'uint8', data: [1, 256]", "RangeError", "got 256 at index 1"),
        ("dtype: 'int32', data: [1.5, 0]", "RangeError", "got 1.5 at index 0"),
        ("dtype: 'bool', data: [2, 0]", "RangeError", "got 2"),
        ("dtype: 'int64', data: [2 ** 53, 0]", "RangeError", "bigints past 2^53"),
        ("dtype: 'uint64', data: [-1n, 0n]", "RangeError", "got -1n"),
        ("data: [1, 1e40]", "RangeError", "got 1e+40"),
        ("dtype: 'float16', data: [65519, 65520]", "RangeError", "got 65520"),
        ("data: [1]", "RangeError", "needs 2 values"),
        ("data: [[1], [2]]", "TypeError", "flat array"),
        ("data: ['1', '2']", "TypeError", 'got "1"'),
        ("dType: 'int8'", "TypeError", 'got "dType"'),
        ("quantParams: [{}, {}]", "RangeError", "need a quant axis"),
        ("quantParams: [{}, {}, {}], quantAxis: 0", "RangeError", "needs 2 quant params, got 3"),
        ("quantParams: [{ zero_point: 1 }]", "TypeError", 'got "zero_point"'),
    ],
)
def test_bad_specs(any_js, spec, error, words):
    failure = any_js(f"return caught(() => rt.tensor({{ shape: [2], {spec} }}))")
    assert failure["name"] == error
    assert words in failure["message"]


def test_quant_params_are_the_same_in_both_homes(any_js):
    made, returned, axis = any_js(
        """const quantParams = [{ scale: 0.5, zeroPoint: 3 }, { scale: 2, varCorr: 1.5 }];
        using t = rt.tensor({ shape: [1, 2], dtype: "int8", quantParams, quantAxis: -1 });
        using renamed = await rt.ops.rename(t, "q");
        return [t.quantParams, renamed.quantParams, renamed.quantAxis];"""
    )
    assert (made, axis) == (returned, 1)
    assert [(each["scale"], each["zeroPoint"], each["varCorr"]) for each in made] == [
        (0.5, 3, 1),
        (2, 0, 1.5),
    ]


def test_clone_and_equals(any_js):
    assert any_js(
        """using a = rt.tensor({ name: "a", shape: [2], format: "NC", data: [1, NaN] });
        using copy = a.clone();
        using renamed = rt.tensor({ name: "b", shape: [2], data: [1, NaN] });
        using reshaped = rt.tensor({ shape: [1, 2], data: [1, NaN] });
        using retyped = rt.tensor({ shape: [2], dtype: "int32", data: a.getData() });
        const before = [copy, renamed, reshaped, retyped].map((other) => a.equals(other));
        copy.setData(new Float32Array([5, 6]));
        return [before, a.equals(copy), values(a)[0], copy.name, copy.format];"""
    ) == [[True, True, False, False], False, 1, "a", 11]


def test_use_after_dispose(any_js):
    assert any_js(
        """const t = rt.tensor({ name: "x", shape: [1] });
        using py = await rt.module("def f(a): pass");
        t.dispose();
        t[Symbol.dispose]();
        const bytes = new ArrayBuffer(4);
        const uses = [() => t.getData(), () => t.setData(bytes), () => t.copyTo(bytes),
            () => t.clone(), () => t.equals(t), () => py.f(t), () => py.f([t])];
        return [t.name, t.shape, (await Promise.all(uses.map(caught))).map(({ name }) => name)];"""
    ) == ["x", [1], ["DisposedError"] * 7]


def test_getters_and_copies_never_enter_python(js):
    assert js(
        """using t = rt.tensor({ shape: [4] });
        using py = await rt.module(`
            import sys
            calls = []
            def watch(): sys.setprofile(lambda frame, event, _: calls.append(frame.f_code.co_name))
            def stop(): sys.setprofile(None); seen = calls[:]; calls.clear(); return seen`);
        const count = (work) => (py.watch(), work(), py.stop().length);
        count(() => {});
        const idle = count(() => {});
        const data = new Float32Array(4);
        return [
            count(() => [t.name, t.shape, t.strides, t.setData(data), t.getData(),
                t.copyTo(data)]) - idle,
            count(() => t.clone().dispose()) > idle,
        ];"""
    ) == [0, True]


def test_stats(js):
    assert js(
        """const before = rt.stats();
        using a = rt.tensor({ shape: [10] });
        using b = a.clone();
        const { tensors, bytes, heapBytes } = rt.stats();
        return [tensors - before.tensors, bytes - before.bytes,
            heapBytes === rt.pyodide._module.HEAPU8.length];"""
    ) == [2, 80, True]
