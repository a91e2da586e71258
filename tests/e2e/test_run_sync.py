"""`pyodide.ffi.run_sync` in an `async def`, where the engine has JSPI."""

import pytest

SOURCE = """
import asyncio
import numpy as np
from pyodide.ffi import run_sync
log = []
def helper(wait): return run_sync(wait())
async def at_once(name, wait):
    log.append(name)
    task = asyncio.current_task()
    value = helper(wait)
    await asyncio.sleep(0)
    return [value, asyncio.current_task() is task]
async def deep(depth, wait):
    def down(n): return helper(wait) if n == 0 else sum(map(down, [n - 1])) + 1
    return down(depth)
async def on_tensor(a): return a + run_sync(asyncio.sleep(0.001, 1))
async def fail(wait): helper(wait)
async def plain(name): log.append(name)
async def through(callback): return await callback()
def quick(name): log.append(name); return np.sort(np.arange(99)[::-1]).tolist()[1]
"""


@pytest.fixture
def jspi_js(any_js):
    if not any_js("return 'Suspending' in WebAssembly"):
        pytest.skip("this engine has no JSPI")
    return any_js


def test_it_works_before_the_first_await_and_calls_start_in_order(jspi_js):
    assert jspi_js(
        """using py = await rt.module(source);
        const results = await Promise.all([py.at_once("a", () => sleep(20).then(() => 1)),
            py.quick("b"), py.at_once("c", async () => 2), py.plain("d"), py.quick("e")]);
        using x = rt.tensor({ shape: [1] });
        using y = await py.on_tensor(x);
        return [results, (await py.$get("log")).join(""), values(y)];""",
        source=SOURCE,
    ) == [[[1, True], 1, [2, True], None, 1], "abcde", [1]]


def test_many_suspended_calls_resume_in_any_order(jspi_js):
    assert jspi_js(
        """using py = await rt.module(source);
        const calls = [];
        for (let n = 0; n < 200; n++) {
            calls.push(py.deep(n % 17, () => sleep((n * 7) % 23).then(() => n)));
            await py.quick("");
            if (n % 10 === 0) await sleep(1);
        }
        return await Promise.all(calls);""",
        source=SOURCE,
    ) == [n + n % 17 for n in range(200)]


def test_a_rejection_is_an_exception_and_a_plain_def_is_still_refused(jspi_js):
    rejected, plain = jspi_js(
        """using py = await rt.module(source);
        return [await caught(() => py.fail(() => Promise.reject(new Error("no")))),
            await caught(() => py.helper(async () => 1))];""",
        source=SOURCE,
    )
    assert (rejected["type"], plain["type"]) == ("JavaScriptError", "RuntimeError")


def test_a_call_from_a_callback_starts_at_once(js):
    assert js(
        """using py = await rt.module(source);
        await py.through(() => Promise.all([py.plain("a"), py.quick("b")]));
        return py.$get("log");""",
        source=SOURCE,
    ) == ["a", "b"]


def test_disposing_of_the_runtime_rejects_a_suspended_call(spare_tab):
    assert (
        spare_tab(
            """const rt = await load();
            const py = await rt.module(source);
            const failure = caught(() => py.at_once("a", () => sleep(5)));
            rt.dispose();
            await sleep(30);
            return (await failure).name;""",
            source=SOURCE,
        )
        == "DisposedError"
    )
