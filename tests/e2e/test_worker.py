"""What is particular to `spawn`. The tests that take `any_js` run in a worker too."""

import pytest

SPIN = """
count = 0
def spin():
    while True: pass
def bump():
    global count
    count += 1
    return count
class Thing:
    def get(self): return 1
"""


def test_arguments_are_copied_when_the_call_is_made(worker_js):
    assert worker_js(
        """using py = await rt.module("def f(a, b): a += b; return a");
        const [x, data] = [rt.tensor({ shape: [1], data: [1] }), new Float32Array([10])];
        const pending = py.f(x, data);
        x.setData(new Float32Array([2]));
        data[0] = 20;
        return [values(await pending), values(x), data.length];"""
    ) == [[11], [2], 1]


def test_disposing_does_not_overtake_a_call(worker_js):
    assert worker_js(
        """const py = await rt.module("def f(): return True");
        const pending = py.f();
        py.$dispose();
        return pending;"""
    )


def test_a_refusal_is_a_rejection_and_never_a_throw(worker_js):
    assert (
        worker_js(
            """using py = await rt.module("def f(a): pass");
        const calls = [py.f(new Map()), rt.ops.rename(1, 2), rt.record({ typo: 1 }), rt.module(1)];
        return (await Promise.allSettled(calls)).map(({ status }) => status);"""
        )
        == ["rejected"] * 4
    )


def test_the_page_runs_while_python_spins_and_cancel_keeps_modules(spare_tab):
    assert spare_tab(
        """using rt = await spawn({ files: { "pkg/__init__.py": "def two(): return 2" } });
        const [py, pkg] = [await rt.module(source), await rt.import("pkg")];
        const thing = await py.Thing();
        const tensor = rt.tensor({ shape: [1], data: [4] });
        await py.bump();
        const pending = [caught(() => py.spin()), caught(() => py.bump())];
        await sleep(100);
        rt.cancel();
        // Rejected before any timer, and so long before the new worker is up.
        const names = await Promise.race([Promise.all(pending), sleep(0)]);
        rt.cancel();
        const fresh = await py.Thing();
        return [names.map(({ name }) => name), await py.bump(), await pkg.two(), await fresh.get(),
            (await caught(() => thing.get())).name, values(await rt.ops.astype(tensor,
                "int8"))];""",
        source=SPIN,
    ) == [["AbortError"] * 2, 1, 2, 1, "DisposedError", [4]]


def test_terminate(spare_tab):
    assert spare_tab(
        """const rt = await spawn();
        const py = await rt.module(source);
        const pending = caught(() => py.spin());
        rt.terminate();
        rt.terminate();
        py.$dispose();
        return [(await pending).name, (await caught(() => rt.module(""))).name];""",
        source=SPIN,
    ) == ["AbortError", "DisposedError"]


@pytest.mark.parametrize(
    "death", ["await py.close()", "await py.abort()", "worker.terminate(); await py.wait()"]
)
def test_no_call_is_left_pending_when_the_worker_dies(spare_tab, death):
    spare_tab.expect_errors("")
    assert spare_tab(
        f"""let worker;
        globalThis.Worker = class extends Worker {{
            constructor(...args) {{ super(...args); worker = this; }}
        }};
        using rt = await spawn();
        const py = await rt.module(`
            import asyncio, js, os
            async def wait(): await asyncio.Event().wait()
            async def close(): js.close(); await wait()
            def abort(): os.abort()
            def one(): return 1`);
        const bystander = caught(() => py.wait());
        const victim = await caught(async () => {{ {death} }});
        return [victim.name, (await bystander).name, await py.one()];"""
    ) == ["RuntimeCrashedError", "RuntimeCrashedError", 1]


def test_a_module_that_cannot_run_again_is_lost_alone(spare_tab):
    failed, hung, result = spare_tab(
        """using rt = await spawn();
        const good = await rt.module("import builtins\\ndef arm(): builtins.armed = 1; return 1");
        await good.arm();
        const failing = await rt.module("armed\\ndef f(): pass");
        const hanging = await rt.module(`
            import builtins, js
            if not hasattr(builtins, "armed"):
                js.BroadcastChannel.new("hanging").postMessage(1)
                while True: pass
            def f(): pass`);
        const channel = new BroadcastChannel("hanging");
        rt.cancel();
        await new Promise((resolve) => (channel.onmessage = resolve));
        rt.cancel();
        return [await caught(() => failing.f()), await caught(() => hanging.f()),
            await good.arm()];"""
    )
    assert (failed["name"], hung["name"], result) == ("DisposedError", "DisposedError", 1)
    assert "NameError" in failed["message"]


def test_cancelling_on_each_keystroke_loses_no_module(spare_tab):
    assert spare_tab(
        """using rt = await spawn();
        const py = await rt.module("import time; time.sleep(0.5)\\n" + source);
        const names = new Set();
        let restarted;
        for (let key = 0; key < 40; key++) {
            const call = caught(() => py.spin());
            await sleep(60);
            restarted = rt.cancel();
            names.add((await call).name);
        }
        await restarted;
        return [[...names], await py.bump()];""",
        source=SPIN,
    ) == [["AbortError"], 1]


@pytest.mark.parametrize("any_spare_tab", ["webkit"], indirect=True)
def test_a_spinning_worker_really_ends(any_spare_tab):
    # A worker holds a lock for as long as it lives.
    assert (
        any_spare_tab(
            """const rt = await spawn({ cache: false });
        const py = await rt.module(source);
        const workers = async () => (await navigator.locks.query()).held
            .filter(({ name }) => name.startsWith("mstensor-worker-")).length;
        const before = await workers();
        caught(() => py.spin());
        await sleep(300);
        rt.terminate();
        for (let round = 0; round < 600 && (await workers()) === before; round++) await sleep(100);
        return before - (await workers());""",
            source=SPIN,
        )
        == 1
    )
