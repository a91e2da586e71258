"""Tensors that live outside a runtime's heap, and values from another frame."""

import pytest

SET = """
async def add(a, index, amount, pause):
    await pause()
    a[index] += amount
async def read(a, pause):
    await pause()
    return a.tolist()
def add_now(a, index): a[index] += 1
"""
FROM_ORT = """
const { fromOrt } = await import("/dist/interop.js");
const x = fromOrt({ type: "int32", dims: [2], data: new Int32Array(2) });
const pause = (ms) => () => sleep(ms);
"""
FRAME = """
const frame = document.body.appendChild(document.createElement("iframe"));
await new Promise((resolve) => { frame.onload = resolve; frame.src = "/"; });
const there = frame.contentWindow;
using _ = { [Symbol.dispose]: () => frame.remove() };
"""


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ("py.add(x, 0, 7, pause(1)), py.add(x, 1, 7, pause(20))", [7, 7]),
        ("py.add(x, 0, 7, pause(20)), py.add(x, 0, 7, pause(1))", [14, 0]),
        ("py.add(x, 0, 7, pause(1)), py.read(x, pause(20))", [7, 0]),
        ("py.add(x, 0, 7, pause(1)), py.add_now(x, 1)", [7, 1]),
        ("py.add(x, 0, 7, () => py.add_now(x, 1) ?? sleep(1))", [7, 1]),
        ("py.add(x, 0, 7, pause(1)), x.setData(new Int32Array([1, 2])), py.add_now(x, 1)", [1, 3]),
    ],
)
def test_overlapping_calls_lose_no_write(js, calls, expected):
    script = f"""{FROM_ORT} using py = await rt.module(source);
        await Promise.all([{calls}]);
        const after = values(x);
        py.add_now(x, 0);
        return [after, values(x)];"""
    assert js(script, source=SET) == [expected, [expected[0] + 1, expected[1]]]


def test_calls_in_two_runtimes_lose_no_write(spare_tab):
    assert spare_tab(
        f"""{FROM_ORT}
        const one = await load();
        const other = await load({{ pyodide: one.pyodide }});
        const [a, b] = [await one.module(source), await other.module(source)];
        const found = [];
        for (const t of [x, one.tensor({{ shape: [2], dtype: "int32" }})]) {{
            await Promise.all([a.add(t, 0, 7, pause(1)), b.add(t, 1, 7, pause(20))]);
            await Promise.all([a.add(t, 0, 1, pause(1)), b.read(t, pause(20))]);
            found.push(values(t));
        }}
        return found;""",
        source=SET,
    ) == [[8, 7], [8, 7]]


def test_values_from_another_frame(any_js):
    assert any_js(
        f"""{FRAME}
        using x = rt.tensor({{ shape: [2], data: new there.Float32Array([1, 2]) }});
        const npy = await rt.write(x, "npy");
        using blob = await rt.read(new there.Blob([npy]));
        using file = await rt.read(new there.File([npy], "w.npy"));
        using py = await rt.module(`
            def show(*a): return repr(a)
            async def fail(f): await f()`);
        const shown = await py.show(there.JSON.parse('{{"a": [1]}}'), new there.ArrayBuffer(1),
            new there.Int8Array(1));
        const failure = await caught(() => py.fail(() => there.Promise.reject(
            new there.RangeError("far"))));
        return [values(blob[0]), file[0].name, shown, failure.message];"""
    ) == [[1, 2], "w", r"({'a': [1]}, b'\x00', array([0], dtype=int8))", "RangeError: far"]


def test_a_tensor_from_another_frames_copy_of_the_package(page_js):
    assert page_js(
        f"""{FRAME}
        const {{ fromOrt }} = await there.eval("import('/dist/interop.js')");
        const x = fromOrt({{ type: "int32", dims: [2], data: new Int32Array([1, 2]) }});
        using py = await rt.module(source);
        await Promise.all([py.add(x, 0, 7, () => sleep(1)), py.add(x, 1, 7, () => sleep(9))]);
        using ours = rt.tensor({{ shape: [2], data: new Int32Array([8, 9]) }});
        using record = rt.record(x);
        return [values(x), ours.equals(x), record.dims];""",
        source=SET,
    ) == [[8, 9], True, [2]]


def test_a_detached_buffer_is_called_that(any_js):
    failures = any_js(
        """const { fromOrt } = await import("/dist/interop.js");
        const data = new Uint8Array(4);
        const [view, image] = [new DataView(data.buffer), new ImageData(
            new Uint8ClampedArray(data.buffer), 1)];
        structuredClone(data.buffer, { transfer: [data.buffer] });
        using x = rt.tensor({ shape: [4], dtype: "uint8" });
        using py = await rt.module("def f(a): pass");
        const uses = [() => rt.read(data.buffer), () => rt.read(view), () => rt.record(data),
            () => rt.tensor({ shape: [0], data }), () => x.setData(view), () => x.copyTo(data),
            () => py.f(view), () => py.f(image), () => fromOrt({ type: "uint8", dims: [4], data })];
        return await Promise.all(uses.map(caught));"""
    )
    assert [each for each in failures if "detached" not in each["message"]] == []


def test_more_than_2_gb_is_refused_with_the_limit(page_js):
    *files, argument = page_js(
        """// Neither is ever read, so neither takes memory.
        const bytes = new WebAssembly.Memory({ initial: 2 ** 15 }).buffer;
        const blob = new Blob(Array(2 ** 11).fill(new Blob([new ArrayBuffer(2 ** 20)])));
        using py = await rt.module("def f(a): pass");
        const uses = [() => rt.read(blob), () => rt.read(bytes), () => rt.record(bytes),
            () => py.f(bytes)];
        return await Promise.all(uses.map(caught));"""
    )
    assert [each["type"] for each in files] == ["FormatError"] * 3
    assert argument["name"] == "RangeError"
    assert all("2,147,483,647 bytes" in each["message"] for each in files)
    assert "2147483647 bytes" in argument["message"]
