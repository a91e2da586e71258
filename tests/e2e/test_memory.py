"""High addresses, a full heap and long runs."""


def test_high_addresses_and_a_full_heap(spare_tab):
    """One runtime serves for both, since filling a heap takes a while."""
    paths = spare_tab(
        """globalThis.rt = await load();
        globalThis.py = await rt.module(`
            import numpy as np
            from mstensor.bridge.host import address_of
            held = []
            def fill_low_memory():
                for size in (2**26, 2**20, 2**14, 2**10):
                    while address_of(block := np.empty(size, "u1")) < 2**31: held.append(block)
                    held.append(block)
            def is_high(a): return address_of(a) >= 2**31
            def add_one(a): return a + 1
            def boxed(a, _): return [a + 1]
            def as_bytes(a): return a.tobytes()
            def lend(a, f): return f(a).sum()
            def total(a): return len(a) if isinstance(a, bytes) else a.sum()
            def big(): return np.empty(5 * 2**20, "u1")`);
        py.fill_low_memory();
        const data = new Float32Array(4096).fill(2);
        globalThis.x = rt.tensor({ shape: [4096], data });
        const sum = (buffer) => new Float32Array(buffer).reduce((a, b) => a + b) / 4096;
        const target = new Float32Array(4096);
        x.copyTo(target);
        const results = [py.add_one(x), py.boxed(x, 0)[0], x.clone()];
        const [read] = await rt.read(await rt.write([x], "npy"));
        return [[x, read, data, ...results].every((each) => py.is_high(each)), x.equals(results[2]),
            ...[x, read, ...results].map((each) => sum(each.getData())), sum(target.buffer),
            sum(py.as_bytes(x)), py.total(data) / 4096, py.lend(x, (lent) => lent) / 4096];"""
    )
    assert paths == [True, True, 2, 2, 3, 3, 2, 2, 2, 2, 2]

    failures, live, kept, recovered = spare_tab(
        """const results = [];
        const failures = [await caught(async () => { for (;;) results.push(await py.big()); })];
        const large = new Uint8Array(2 ** 26);
        for (const attempt of [() => rt.tensor({ shape: [2 ** 24] }), () => py.total(large),
            () => py.total(large.buffer), () => rt.read(large, { shape: [2 ** 26],
                dtype: "uint8" })]) {
            failures.push(await caught(attempt));
        }
        const live = results.length;
        const kept = values(x).every((value) => value === 2);
        for (const result of results) result.dispose();
        return [failures, live, kept, py.total(large.buffer)];"""
    )
    assert live > 100
    assert [failure["type"] for failure in failures] == ["MemoryError"] * 5
    for failure in failures:
        count = int(failure["message"].split(" tensors are live")[0].split()[-1])
        assert live <= count < live + 10
        assert "dispose()" in failure["message"]
    assert (kept, recovered) == (True, 2**26)


def test_100_000_rounds_leave_handles_and_heap_flat(spare_tab):
    before, after = spare_tab(
        """const rt = await load();
        const counter = await census(rt);
        const py = await rt.module(`
            import sys
            def add(a, f): return {"sum": a + f()}
            def fail(a): raise ValueError(a.shape)
            def blocks(): return sys.getallocatedblocks()`);
        const run = (rounds) => {
            for (let round = 0; round < rounds; round++) {
                using x = rt.tensor({ shape: [256] });
                using _ = py.add(x, () => 1);
                try { py.fail(x); } catch {}
            }
            const references = rt.pyodide._module._hiwire_num_refs();
            return [counter.live(), rt.stats(), references, py.blocks()];
        };
        return [run(2000), run(100_000)];"""
    )
    assert after[:3] == before[:3]
    assert after[3] < before[3] + 1000


def test_the_collector_frees_what_nobody_disposed(gc_js):
    assert gc_js(
        """using py = await rt.module(`
            import numpy as np
            class Holder:
                def __init__(self, callback): self.callback = callback
            def make(callback): return [Holder(callback), np.ones(3)]`);
        const before = JSON.stringify(await counter.live());
        const weak = await (async () => {
            const callback = () => {};
            rt.tensor({ shape: [3] });
            await py.make(callback);
            return new WeakRef(callback);
        })();
        const leaked = JSON.stringify(await counter.live()) !== before;
        return [leaked, await collectUntil(async () => {
            await sleep(0);
            return JSON.stringify(await counter.live()) === before && !weak.deref();
        })];"""
    ) == [True, True]


def test_a_method_keeps_its_object_from_the_collector(page_js):
    assert page_js(
        """const before = counter.live().objects;
        const result = await (async () => {
            const { one } = await rt.module("def one(): return 1");
            for (let round = 0; round < 3; round++) await gc({ type: "major", execution: "async" });
            await sleep(20);
            return one();
        })();
        return [result, await collectUntil(() => counter.live().objects <= before)];"""
    ) == [1, True]


def test_reference_cycles_do_not_fill_the_heap(spare_tab):
    """Left to Python's own collector, each of these loops would need 6 GB."""
    heaps, failure = spare_tab(
        """const rt = await load();
        const py = await rt.module(`
            import numpy as np
            class Node:
                def __init__(self): self.me, self.data = self, np.empty(10**8, "u1")
            def drop(_): Node()
            async def hold(reject):
                data = np.empty(10**8, "u1")
                await reject()
            async def loop(pause):
                for _ in range(60):
                    drop(0)
                    await pause()
            def rest(): pass
            kept = []
            def hoard():
                while True: kept.append(np.empty(10**8, "u1"))`);
        using x = rt.tensor({ shape: [1] });
        const source = "import numpy as np\\ndata = np.empty(10**8, 'u1')\\ndef f(): return data";
        const rounds = [
            async () => (await rt.module(source)).$dispose(),
            () => caught(() => py.hold(() => Promise.reject(new Error()))),
            () => py.Node().$dispose(),
            () => py.drop(x),
        ];
        const heaps = [];
        for (const round of rounds) {
            for (let count = 0; count < 60; count++) await round();
            heaps.push(rt.stats().heapBytes);
        }
        await py.loop(async () => {});
        heaps.push(rt.stats().heapBytes);
        x.dispose();
        const failure = await caught(py.hoard);
        // The heap cannot grow now, and calls that leave nothing have made the collector patient.
        py.$set("kept", []);
        for (const start = Date.now(); Date.now() - start < 500; ) py.rest();
        for (let count = 0; count < 100; count++) py.drop(0);
        return [heaps, failure];"""
    )
    assert max(heaps) < 2**31, heaps
    assert failure["type"] == "MemoryError"
    assert "its own variables" in failure["message"]
    assert "tensors are live" not in failure["message"]
