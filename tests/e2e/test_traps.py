"""Where raw Pyodide gives wrong data without a word. test_memory.py has those about a full heap."""


def result_of(js, expression):
    return js(
        """using py = await rt.module(`import numpy as np\\ndef f(): return ${expression}`);
        using t = await py.f();
        return [dtypeName(t), t.shape, hex(t.getData())];""",
        expression=expression,
    )


def test_values_survive_heap_growth(js):
    assert js(
        """using t = rt.tensor({ shape: [2], data: [1, 2] });
        const before = rt.stats().heapBytes;
        using _ = rt.tensor({ shape: [before], dtype: "uint8" });
        const kept = values(t);
        t.setData(new Float32Array([3, 4]));
        return [rt.stats().heapBytes > before, kept, values(t)];"""
    ) == [True, [1, 2], [3, 4]]


def test_the_buffer_is_the_tensor_and_not_the_heap(any_js):
    assert any_js(
        """using t = rt.tensor({ shape: [4] });
        const buffer = t.getData();
        return [structuredClone(buffer, { transfer: [buffer] }).byteLength,
            t.getData().byteLength];"""
    ) == [16, 16]


def test_a_transposed_array_comes_in_row_major_order(any_js):
    expression = "np.arange(6, dtype='u1').reshape(2, 3).T"
    assert result_of(any_js, expression) == ["uint8", [3, 2], "000301040205"]


def test_float16_and_big_endian(any_js):
    assert result_of(any_js, "np.float16([1, 0.5, 65504])") == ["float16", [3], "003c0038ff7b"]
    assert result_of(any_js, "np.array([1, 256], '>i2')") == ["int16", [2], "01000001"]


def test_misaligned_read_only_and_broadcast_arrays(any_js):
    misaligned = "np.frombuffer(bytes(range(5)), '<u2', offset=1)"
    assert result_of(any_js, misaligned) == ["uint16", [2], "01020304"]
    assert result_of(any_js, "np.broadcast_to(np.uint8(7), 3)") == ["uint8", [3], "070707"]


def test_numpy_scalars(any_js):
    assert any_js(
        """using py = await rt.module(
            "import numpy as np\\ndef f(): return np.bool_(False), np.int64(1)");
        const [no, one] = await py.f();
        return [no === false, one === 1];"""
    ) == [True, True]


def test_integers_are_not_reinterpreted_as_floats(any_js):
    failure = any_js(
        """using t = rt.tensor({ shape: [1] });
        return caught(() => t.setData(new Int32Array([1])));"""
    )
    assert failure["name"] == "TypeError"


def test_a_1080p_frame_is_one_flat_buffer(any_js):
    assert any_js(
        """using py = await rt.module("def invert(a): return 255 - a");
        using frame = await py.invert(new ImageData(1920, 1080));
        return [frame.shape, frame.getData().byteLength, new Uint8Array(frame.getData()).at(-1)];"""
    ) == [[1080, 1920, 4], 1080 * 1920 * 4, 255]


def test_null_is_none_and_a_float_annotation_stops_uint8_wrapping(any_js):
    assert any_js(
        """using py = await rt.module(`
            def is_none(x): return x is None
            def plain(a, by): return float((a * by)[0])
            def annotated(a, by: float): return float((a * by)[0])`);
        const a = new Uint8Array([200]);
        return [await py.is_none(null), await py.plain(a, 2.0), await py.annotated(a, 2.0)];"""
    ) == [True, 144, 400]


def test_the_sum_of_a_4k_frame_does_not_wrap(js):
    assert (
        js(
            """using py = await rt.module(`
            import numpy as np
            def total(): return np.full((2160, 3840, 3), 255, np.uint8).sum()`);
        return py.total();"""
        )
        == 2160 * 3840 * 3 * 255
    )


def test_runaway_recursion_through_native_code_in_a_worker_is_an_error(worker_js):
    assert worker_js(
        """using py = await rt.module(`
            def through_map(n=0): return list(map(through_map, [n + 1]))
            def fine(n): return n and list(map(fine, [n - 1]))[0] + 1`);
        return [(await caught(() => py.through_map())).type, await py.fine(250)];"""
    ) == ["RecursionError", 250]


def test_calling_each_other_too_deeply_is_an_error(js):
    failure, shallow = js(
        """using py = await rt.module("def down(f, n): return f(n)");
        const step = (n) => (n === 0 ? "bottom" : py.down(step, n - 1));
        return [await caught(() => step(1000)), step(32)];"""
    )
    assert "at most 32 deep" in failure["message"]
    assert shallow == "bottom"
