"""JavaScript functions in Python, and `async def` in JavaScript."""

import pytest

APPLY = """
import asyncio
import numpy as np

def apply(f, *a): return f(*a)
async def apply_later(f, *a): return await f(*a)
async def survive(f):
    try:
        await f()
    except Exception as error:
        return str(error)
"""


def test_a_callback_converts_both_ways_and_borrows_its_tensors(js):
    assert js(
        """using py = await rt.module(`
            import numpy as np
            def f(callback):
                a = np.float32([1, 2])
                result = callback(a, {"k": 2**60})
                return a, result["twice"], result["same"]`);
        let borrowed;
        using results = py.f((tensor, { k }) => {
            borrowed = tensor;
            const twice = new Float32Array(tensor.getData()).map((x) => x * 2);
            tensor.setData(new Float32Array([Number(k / 2n ** 58n), 0]));
            return { twice, same: tensor };
        });
        return [results.map(values), (await caught(() => borrowed.getData())).name];"""
    ) == [[[4, 0], [2, 4], [4, 0]], "DisposedError"]


def test_a_promise_is_awaitable_and_its_tensors_last_until_it_settles(any_js):
    assert any_js(
        """using py = await rt.module(source);
        let borrowed;
        using result = await py.apply_later(async (tensor) => {
            await sleep(5);
            borrowed = tensor;
            return tensor;
        }, new Int32Array([1, 2]));
        return [values(result), (await caught(() => borrowed.getData())).name];""",
        source=APPLY,
    ) == [[1, 2], "DisposedError"]


def test_a_callbacks_error_is_an_exception_in_python(any_js):
    thrown, survived, unconvertible = any_js(
        """using py = await rt.module(source);
        return [
            await caught(() => py.apply(() => { throw new RangeError("too far"); })),
            await py.survive(async () => { throw new Error("late"); }),
            await caught(() => py.apply(() => new Map())),
        ];""",
        source=APPLY,
    )
    assert (thrown["type"], thrown["message"]) == ("JavaScriptError", "RangeError: too far")
    assert survived == "Error: late"
    assert "cannot pass Map" in unconvertible["message"]


@pytest.mark.parametrize("use", ["1 if stop() else 0", "stop() == 1", "stop() != 1", "f'{stop()}'"])
def test_a_result_that_was_not_awaited_passes_for_no_value(any_js, use):
    failure = any_js(
        """using py = await rt.module(`def f(stop): return ${use}`);
        return caught(() => py.f(async () => false));""",
        use=use,
    )
    assert "must be awaited" in failure["message"]


def test_progress_callbacks_come_in_order_before_the_result(any_js):
    assert any_js(
        """using py = await rt.module("def f(report):\\n for i in range(3): report(i)");
        const seen = [];
        await py.f((step) => void seen.push(step));
        return seen;"""
    ) == [0, 1, 2]


def test_calls_start_in_order_and_overlap(any_js):
    assert any_js(
        """using py = await rt.module(`
            import asyncio
            log, gate = [], asyncio.Event()
            async def slow(): log.append("slow"); await gate.wait(); log.append("done")
            def quick(): log.append("quick"); gate.set()`);
        await Promise.all([py.slow(), py.quick()]);
        return py.$get("log");"""
    ) == ["slow", "quick", "done"]


def test_a_callback_may_reenter_python_and_grow_the_heap(js):
    assert js(
        """using py = await rt.module(source);
        using x = rt.tensor({ shape: [2], data: [1, 2] });
        return py.apply((lent) => {
            using _ = rt.tensor({ shape: [rt.stats().heapBytes], dtype: "uint8" });
            return py.apply((again) => values(again), lent);
        }, x);""",
        source=APPLY,
    ) == [1, 2]


@pytest.mark.parametrize("when", ["during an await", "in a callback"])
def test_disposing_a_tensor_that_python_is_using(js, when):
    assert (
        js(
            """using py = await rt.module(`
            import inspect
            async def total(a, pause):
                if inspect.isawaitable(paused := pause()): await paused
                return a.sum()`);
        const x = rt.tensor({ shape: [1000], data: new Float32Array(1000).fill(2) });
        const spoil = () => {
            x.dispose();
            rt.tensor({ shape: [1000], data: new Float32Array(1000).fill(9) }).dispose();
        };
        return py.total(x, when === "in a callback" ? spoil : () => sleep(1).then(spoil));""",
            when=when,
        )
        == 2000
    )


def test_a_callback_lives_as_long_as_python_holds_it(gc_js):
    assert gc_js(
        """using py = await rt.module(`
            def keep(f): global kept; kept = f
            def call(): return kept()`);
        const weak = await (async () => {
            const callback = () => 5;
            await py.keep(callback);
            return new WeakRef(callback);
        })();
        await sleep(0);
        await gc({ type: "major", execution: "async" });
        const result = await py.call();
        await py.keep(null);
        return [result, await collectUntil(() => sleep(0).then(() => !weak.deref()))];"""
    ) == [5, True]
