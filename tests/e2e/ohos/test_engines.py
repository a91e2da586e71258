"""In a worker, on threads, and on the page's own WebGPU build."""

import numpy as np
import pytest

from tests.e2e.ohos.cases import CASES, CNN, MLP, arrays, feeds, with_ohos
from tests.e2e.tab import Tab
from tests.ms_builder import Builder
from tests.programs import chromium_options

ISOLATED = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}
WEBGPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"]
WEBGPU += ["--enable-unsafe-swiftshader"]


def test_with_a_worker_the_page_runs_no_wasm(any_spare_tab):
    outputs, answers, resized, error, memory = with_ohos(any_spare_tab)(
        """const wasmBytes = watchWasmMemory();
        configure({ worker: true });
        const buffer = variant(await fetchBytes("/data/models/mlp_fp32.ms"), 77);
        const model = await ms.loadModelFromBuffer(buffer);
        return [
          await run(model, feeds),
          [[[2, 33]], [[2, 32]]].map((shapes) => model.resize(model.getInputs(), shapes)),
          packed(await model.predict(fed(model, [feeds.hexes[0].repeat(2)]))),
          await caught(() => ms.loadModelFromBuffer(buffer.slice(0, 900))),
          wasmBytes(),
        ];""",
        feeds=feeds(MLP),
    )
    MLP.check(arrays(outputs))
    MLP.check([arrays(resized)[0][1:]])
    assert (answers, error["code"], memory) == ([False, True], 1000005, 0)


def test_a_signal_stops_one_models_run_and_spares_the_others(spare_ohos):
    builder = Builder()
    square = builder.input([[0.0]], shape=(4096, 4096))
    # Minutes of work.
    product = square
    for _ in range(30):
        product = builder.node("MatMulFusion", product, square)
    builder.output("Abs", product)
    errors, outputs = spare_ohos(
        """configure({ worker: true });
        const stop = new AbortController(), { signal } = stop;
        const other = await open("models/mlp_fp32");
        const slow = await ms.loadModelFromBuffer(unhex(file), { signal });
        const running = caught(() => slow.predict(slow.getInputs()));
        const waiting = run(other, feeds);
        await sleep(500);
        stop.abort();
        const later = caught(() => slow.predict(slow.getInputs()));
        const loading = caught(() => ms.loadModelFromBuffer(unhex(file), { signal }));
        return [await Promise.all([running, later, loading]), await waiting];""",
        file=builder.to_bytes().hex(),
        feeds=feeds(MLP),
    )
    assert [error["name"] for error in errors] == ["AbortError"] * 3
    MLP.check(arrays(outputs))


def test_workers_start_from_a_second_origin_and_restart_without_it(spare_ohos, spare_tab, site):
    site.headers.update({"Access-Control-Allow-Origin": "*", "Cache-Control": "no-store"})
    spare_tab.expect_errors("ERR_CONNECTION_REFUSED")
    builder = Builder()
    square = builder.input([[0.0]], shape=(4096, 4096))
    builder.output("MatMulFusion", square, square)
    spare_ohos(
        """const { default: remote, configure: set } = await import(url);
        set({ worker: true, cache: false });
        globalThis.stopper = new AbortController();
        globalThis.quick = await remote.loadModelFromFile("/data/models/mlp_fp32.ms");
        globalThis.slow = await remote.loadModelFromBuffer(unhex(file), stopper);""",
        url=f"{site.url}/dist/ohos.js",
        file=builder.to_bytes().hex(),
    )
    site.stop()
    error, outputs = spare_ohos(
        """const running = caught(() => slow.predict(slow.getInputs()));
        await sleep(500);
        stopper.abort();
        return [await running, await run(quick, feeds)];""",
        feeds=feeds(MLP),
    )
    assert error["name"] == "AbortError"
    MLP.check(arrays(outputs))


@pytest.mark.parametrize("in_worker", [False, True])
def test_threads_on_an_isolated_page(site, visit, in_worker):
    site.headers.update(ISOLATED)
    tab = visit()
    ohos, workers = with_ohos(tab), []
    tab.page.on("worker", lambda worker: workers.append(worker.url))
    script = """configure({ worker, cache: false });
        const context = { cpu: { threadNum } };
        return run(await ms.loadModelFromFile("/data/models/cnn_fp32.ms", context), feeds);"""

    CNN.check(arrays(ohos(script, worker=in_worker, threadNum=2, feeds=feeds(CNN))))

    threads = min(2, tab("return navigator.hardwareConcurrency"))
    assert sum("/onnxruntime-" in url for url in workers) == threads - 1 + in_worker


def test_threads_that_cannot_be_had_are_done_without(site, visit):
    site.headers.update(ISOLATED | {"Content-Security-Policy": "worker-src 'none'"})
    script = """const model = await ms.loadModelFromFile("/data/models/cnn_fp32.ms", context);
        const outputs = await run(model, feeds);
        await translationsStored(1);
        return outputs;"""
    # The second is WebKitGTK's case: isolated, and yet without shared memory.
    for change in ("", "delete globalThis.SharedArrayBuffer;"):
        tab = visit()
        if not change:
            tab.expect_errors("(?i)worker|event")
        context = {"cpu": {"threadNum": 2}}
        CNN.check(arrays(with_ohos(tab)(change + script, context=context, feeds=feeds(CNN))))


def test_on_the_pages_own_webgpu_build(browser_type, shared_site):
    options = chromium_options()
    browser = browser_type.launch(**options | {"args": options["args"] + WEBGPU})
    tab = Tab(browser.new_page(), shared_site.url)
    cases = [MLP, CNN, CASES["models/cnn_fp16"], CASES["models/multi_fp32"]]
    try:
        if not tab("return !!(await navigator.gpu?.requestAdapter())"):
            pytest.skip("this Chromium has no software adapter for WebGPU")
        results, submitted = with_ohos(tab)(
            """const ort = await import(url);
            const { submit } = GPUQueue.prototype;
            let submitted = 0;
            GPUQueue.prototype.submit = function (...args) {
              submitted++;
              return submit.apply(this, args);
            };
            configure({ ort, executionProviders: ["webgpu"], cache: false });
            const running = cases.map(async ({ name, ...feeds }) => run(await open(name), feeds));
            return [await Promise.all(running), submitted];""",
            cases=[{"name": case.name, **feeds(case)} for case in cases],
            url="/node_modules/onnxruntime-web/dist/ort.webgpu.bundle.min.mjs",
        )
    finally:
        browser.close()
    assert submitted >= len(cases)
    for case, outputs in zip(cases, results, strict=True):
        case.check(arrays(outputs))


def test_a_new_shape_decodes_no_weight_again(ohos):
    builder = Builder()
    weights = np.random.RandomState(0).randn(64, 256).astype(np.float16)
    builder.output("MatMulFusion", builder.input(np.ones((1, 64), np.float32)), weights)
    counts, total = ohos(
        """using spy = await rt.module(`
            from mstensor.formats import weights
            real, calls = weights.decode, []
            weights.decode = lambda *args: calls.append(1) or real(*args)
            def count(): return len(calls)
            def end(): weights.decode = real`);
        const model = await ms.loadModelFromBuffer(unhex(file)), counts = [spy.count()];
        let output;
        for (let batch = 2; batch < 9; batch++) {
          model.resize(model.getInputs(), [[batch, 64]]);
          const ones = new Float32Array(batch * 64).fill(1);
          [output] = await model.predict([{ getData: () => ones.buffer }]);
        }
        counts.push(spy.count());
        spy.end();
        return [counts, values(output).at(-1)];""",
        file=builder.to_bytes().hex(),
    )
    assert counts == [1, 1]
    assert total == pytest.approx(weights[:, -1].sum(dtype=np.float64), abs=1e-4)
