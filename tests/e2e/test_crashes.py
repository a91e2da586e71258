"""Pyodide's fatal errors, and runtimes that end or meet."""

import json
import subprocess

import pytest

from tests.paths import DIST

FATAL = """
import asyncio, json, os
def deep(): json.loads("[" * 100_000)
def abort(): os.abort()
def leave(): os._exit(3)
def call(f): return f()
async def wait(): await asyncio.Event().wait()
async def later():
    await asyncio.sleep(0.01)
    os.abort()
"""


@pytest.mark.parametrize(
    "crash",
    [
        "py.deep()",
        "py.leave()",
        "py.later()",
        "py.call(() => { try { py.abort(); } catch {} return 1; })",
    ],
)
def test_a_crash_is_loud_then_and_afterwards_and_the_next_load_works(spare_tab, crash):
    spare_tab.expect_errors("")
    assert spare_tab(
        f"""const rt = await load();
        const py = await rt.module(source);
        const x = rt.tensor({{ shape: [1] }});
        const bystander = caught(() => py.wait());
        const failures = [await caught(() => {crash}), await bystander];
        for (const use of [() => py.call(() => 1), () => x.getData(), () =>
            rt.tensor({{ shape: [1] }}),
            () => rt.module(""), () => rt.stats()]) failures.push(await caught(use));
        x.dispose();
        rt.dispose();
        const next = await load();
        return [failures.map((each) => each?.name), (await next.module(source)).call(() => 5)];""",
        source=FATAL,
    ) == [["RuntimeCrashedError"] * 7, 5]


def test_a_disposed_runtime(spare_tab):
    assert spare_tab(
        """const rt = await load();
        const py = await rt.module(source);
        const x = rt.tensor({ shape: [1] });
        const pending = caught(() => py.wait());
        const failures = [await caught(() => py.call(() => rt.dispose())), await pending,
            await caught(() => x.getData()), await caught(() => rt.stats())];
        x.dispose();
        await sleep(20);
        return [failures.map((each) => each?.name), (await load()) !== rt];""",
        source=FATAL,
    ) == [["DisposedError"] * 4, True]


def test_a_tensor_from_elsewhere_is_copied_in_and_back(spare_tab):
    assert spare_tab(
        """const [rt, other, worker] = await Promise.all([
            load(), load({ assets: location.origin + "/dist/./../dist//" }), spawn()]);
        const source = `
            def add(a, b): a += 1; return bool((a == b).all())
            async def slowly(a, pause): a += 1; await pause()
            def anything(x): pass`;
        const [py, foreign] = [await rt.module(source), await other.module(source)];
        const rows = [rt !== other];
        for (const home of [other, worker]) {
            const x = home.tensor({ shape: [1], data: [1] });
            rows.push(py.add(x, x), values(x)[0]);
            await py.slowly(x, () => sleep(1));
            rows.push(values(x)[0]);
            // What JavaScript writes meanwhile is not undone.
            await py.slowly(x, async () => x.setData(new Float32Array([9])));
            rows.push(values(x)[0]);
        }
        worker.terminate();
        return [...rows, (await caught(() => py.anything(foreign))).name];"""
    ) == [True, *[True, 2, 3, 9] * 2, "TypeError"]


def test_copying_back_undoes_no_other_calls_writes(page_js):
    assert page_js(
        """const { fromOrt } = await import("/dist/interop.js");
        const x = fromOrt({ type: "float32", dims: [1], data: new Float32Array([1]),
            location: "cpu" });
        using py = await rt.module(`
            async def peek(a, pause): await pause()
            async def bump(a, pause): await pause(); a += 10`);
        await Promise.all([py.peek(x, () => sleep(30)), py.bump(x, () => sleep(1))]);
        await Promise.all([py.peek(x, () => sleep(1)), py.bump(x, () => sleep(30))]);
        return values(x);"""
    ) == [21]


def test_sys_exit_in_a_task_is_an_ordinary_exception(any_js):
    failure = any_js(
        """using py = await rt.module(`
            import asyncio, sys
            async def leave(): await asyncio.sleep(0); sys.exit(1)
            async def f(): await asyncio.gather(leave())`);
        return caught(() => py.f());"""
    )
    assert failure["type"] == "SystemExit"


def test_node_survives_a_crash_in_a_task_and_exits_after_dispose():
    script = f"""import {{ load }} from {json.dumps((DIST / "index.js").as_uri())};
        const crashing = await (await load()).module({json.dumps(FATAL)});
        console.log(await crashing.later().catch((error) => error.name));
        const rt = await load();
        await rt.module(`
            import asyncio
            async def tick():
                while True: await asyncio.sleep(0.01)
            task = asyncio.ensure_future(tick())`);
        rt.dispose();
        console.log("disposed");"""
    command = ["node", "--input-type=module", "-e", script]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stdout.split()[-2:]) == (
        0,
        ["RuntimeCrashedError", "disposed"],
    )
