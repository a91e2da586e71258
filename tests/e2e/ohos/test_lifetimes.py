"""Memory stays flat though nothing is disposed, and models outlive Python."""

import numpy as np
import pytest

from tests.e2e.ohos.cases import CNN, MLP, arrays, feeds
from tests.ms_builder import Builder

MEGABYTE = 2**20


def test_memory_is_flat_over_200_loads_and_10000_predictions(spare_ohos):
    builder = Builder()
    weights = np.random.RandomState(0).rand(4, MEGABYTE // 16).astype(np.float32)
    builder.output("MatMulFusion", builder.input([[0.0, 0.0, 1.0, 0.0]]), weights)
    found = spare_ohos(
        """const wasmBytes = watchWasmMemory(), buffer = unhex(file);
        async function measured(count, step) {
          const sizes = [];
          for (let round = 0; round < count; round++) {
            await step(round);
            if (round !== count / 10 && round !== count - 1) continue;
            // The second collection waits until the first has freed its buffers.
            gc();
            gc();
            sizes.push([wasmBytes(), performance.memory.usedJSHeapSize]);
          }
          return sizes;
        }
        let model, last;
        const loads = await measured(200, async (round) => {
          model = await ms.loadModelFromBuffer(variant(buffer, round));
          await model.predict(model.getInputs());
        });
        const predictions = await measured(10000, async () => {
          [last] = await model.predict(fed(model, [input]));
        });
        return { loads, predictions, last: hex(last.getData()) };""",
        file=builder.to_bytes().hex(),
        input=builder.feeds[0].tobytes().hex(),
    )
    assert bytes.fromhex(found["last"]) == weights[2].tobytes()
    for early, late in (found["loads"], found["predictions"]):
        assert early[0] > 32 * MEGABYTE
        assert max(np.subtract(late, early)) < 16 * MEGABYTE


@pytest.fixture
def counted(ohos):
    """Runs a script on an engine whose sessions are in `counts`."""
    ohos("globalThis.engine = await countingEngine(); configure({ ort: engine.ort });")
    yield lambda body, **arguments: ohos(f"const {{ counts }} = engine; {body}", **arguments)
    ohos("configure({ ort: undefined }); delete globalThis.engine;")


def test_sessions_are_bounded_while_every_model_is_kept_and_all_still_run(counted):
    most_live, results = counted(
        """const buffer = await fetchBytes("/data/models/mlp_fp32.ms"), models = [];
        for (let n = 0; n < 20; n++) models.push(await ms.loadModelFromBuffer(variant(buffer, n)));
        return [counts.mostLive, await Promise.all(models.map((model) => run(model, feeds)))];""",
        feeds=feeds(MLP),
    )
    assert most_live == 4
    for outputs in results:
        MLP.check(arrays(outputs))


def test_the_pool_grows_to_the_models_that_a_program_uses_in_turn(counted):
    created = counted(
        """const buffer = await fetchBytes("/data/models/mlp_fp32.ms"), models = [], created = [];
        for (let n = 0; n < 9; n++) models.push(await ms.loadModelFromBuffer(variant(buffer, n)));
        for (let round = 0; round < 4; round++) {
          for (const model of models) await model.predict(model.getInputs());
          created.push(counts.created);
        }
        return created;"""
    )
    assert created[1] == created[3] <= 18


def test_equal_bytes_and_a_dynamic_batch_share_one_session(counted):
    assert counted(
        """const models = [];
        for (let batch = 1; batch < 6; batch++) {
          const model = await open("models/dynamic_fp32");
          model.resize(model.getInputs(), [[batch, 32]]);
          await model.predict(model.getInputs());
          models.push(model);
        }
        return [models.length, counts.created];"""
    ) == [5, 1]


def test_a_collected_model_gives_up_its_session(counted):
    counted("await open('models/table_int8')")
    assert counted("return [counts.created, await collectUntil(() => !counts.live)]") == [1, True]


@pytest.mark.parametrize(
    "ending",
    ["runtime.dispose()", "(await runtime.module('import os\\ndef end(): os.abort()')).end()"],
    ids=["disposed", "crashed"],
)
def test_models_outlive_python(spare_ohos, spare_tab, ending):
    spare_tab.expect_errors("(?i)fatal|abort|stack|file |^$")
    ended, without_python, refusal, resized, later = spare_ohos(
        f"""const model = await open("models/mlp_fp32"), runtime = await load();
        // These push the first model's session out.
        const buffer = await fetchBytes("/data/models/table_int8.ms");
        for (let n = 0; n < 5; n++) await ms.loadModelFromBuffer(variant(buffer, n));
        await caught(async () => {ending});
        return [
          (await caught(() => runtime.stats())).name,
          await run(model, mlp),
          model.resize(model.getInputs(), [[32]]),
          await run(model, {{ shapes: [[2, 32]], hexes: [mlp.hexes[0].repeat(2)] }}),
          await run(await open("models/cnn_fp32"), cnn),
        ];""",
        mlp=feeds(MLP),
        cnn=feeds(CNN),
    )
    assert ended == ("DisposedError" if "dispose" in ending else "RuntimeCrashedError")
    MLP.check(arrays(without_python))
    assert refusal is False
    MLP.check([arrays(resized)[0][1:]])
    CNN.check(arrays(later))


def test_failed_loads_leave_nothing_in_pythons_heap(ohos):
    early, late = ohos(
        """const damaged = new Uint8Array(8 * 2 ** 20), sizes = [];
        damaged.set(new Uint8Array(await fetchBytes("/data/models/mlp_fp32.ms"), 0, 8));
        for (let round = 0; round < 20; round++) {
          await caught(() => ms.loadModelFromBuffer(damaged));
          sizes.push(rt.stats().heapBytes);
        }
        return [sizes[1], sizes.at(-1)];"""
    )
    assert late == early
