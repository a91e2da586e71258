"""A repeat visit predicts from stored translations, with no Python."""

import pytest

from tests.e2e.ohos.cases import CASES, CNN, MLP, arrays, feeds, with_ohos
from tests.e2e.starts import ONE_FOR_EACH_BROWSER

RESIZES = [
    ("models/mlp_fp32", [[4, 32]], True),
    ("models/mlp_fp32", [[4, 33]], False),
    ("models/cnn_fp32", [[2, 32, 24, 3]], True),
    ("models/cnn_fp32", [[1, 16, 20, 4]], False),
    ("models/multi_fp32", [[2, 8], [2, 9], [1]], True),
    ("models/multi_fp32", [[2, 8], [2, 5], [5]], True),
    ("models/dynamic_fp32", [[2, 31]], False),
]
RESIZE_ALL = """return resizes.map(([name, shapes]) =>
  [name, shapes, models[name].resize(models[name].getInputs(), shapes)]);"""
STORED = [CASES[f"models/{name}"] for name in ("cnn_fp16", "multi_fp32", "dynamic_fp32")]
STORED += [MLP, CNN]
TWICE = {"shapes": [[2, 32]], "hexes": [feeds(MLP)["hexes"][0] * 2]}
RUN_ALL = """globalThis.models = {};
const results = [];
for (const { name, ...feeds } of cases) {
  models[name] = await open(name);
  results.push(await run(models[name], feeds));
}
return [results, await run(models["models/mlp_fp32"], twice)];"""


def python_requests(site):
    return [path for path in site.requests if "pyodide" in path or path.endswith(".bin")]


def run_all(ohos):
    cases = [{"name": case.name, **feeds(case)} for case in STORED]
    results, resized = ohos(RUN_ALL, cases=cases, twice=TWICE)
    for case, outputs in zip(STORED, results, strict=True):
        case.check(arrays(outputs))
    MLP.check([arrays(resized)[0][1:]])
    assert ohos(RESIZE_ALL, resizes=RESIZES) == list(map(list, RESIZES))


def test_a_repeat_visit_needs_no_python_and_a_bad_entry_is_a_miss(site, visit):
    first = with_ohos(visit())
    first("await load({ cache: false })")
    run_all(first)
    first("await translationsStored(6)")

    for settings in ({}, {"worker": True}):
        site.requests.clear()
        again = with_ohos(visit())
        again("configure(settings)", settings=settings)
        run_all(again)
        assert python_requests(site) == []

    # Each entry gets another's bytes and seal, or loses a bit; and one is of another build.
    first(
        """const cache = await caches.open("mstensor-models"), keys = await cache.keys();
        const entries = await Promise.all(keys.map((key) => cache.match(key)));
        const bytes = new Uint8Array(await entries[0].clone().arrayBuffer());
        bytes[bytes.length >> 1] ^= 1;
        await cache.put(keys[0], new Response(bytes, { headers: entries[0].headers }));
        for (let n = 1; n < keys.length; n++) await cache.put(keys[n], entries[n - 1]);
        await cache.put("/mstensor-models/older/0", new Response("old"));"""
    )
    last = with_ohos(visit())
    last("await load({ cache: false })")
    assert last("return (await open('models/multi_fp32')).getInputs().length") == 3
    run_all(last)
    last("await translationsStored(6)")
    # Two builds on one origin do not evict each other.
    assert last("return !!(await caches.match('/mstensor-models/older/0'))")

    site.requests.clear()
    run_all(with_ohos(visit()))
    assert python_requests(site) == []


@pytest.mark.parametrize("kind", ONE_FOR_EACH_BROWSER[1:])
def test_a_repeat_visit_in_the_other_browsers(new_tab, site, kind):
    tabs = []
    for in_worker in (False, True):
        site.requests.clear()
        tabs.append(new_tab(kind, site.url))
        outputs = with_ohos(tabs[-1])(
            """configure({ worker });
            const outputs = await run(await open("models/mlp_fp32"), feeds);
            // A driven WebKit empties a cache that no page holds open.
            globalThis.held = await caches.open("mstensor-models");
            await translationsStored(1);
            return outputs;""",
            worker=in_worker,
            feeds=feeds(MLP),
        )
        MLP.check(arrays(outputs))
    assert python_requests(site) == []
    for tab in tabs:
        tab.close()
        tab.check_console()


def test_models_that_come_in_a_row_are_all_stored(visit):
    with_ohos(visit())(
        """await load({ cache: false });
        const buffer = await fetchBytes("/data/models/mlp_fp32.ms");
        globalThis.kept = [];
        for (let n = 0; n < 12; n++) kept.push(await ms.loadModelFromBuffer(variant(buffer, n)));
        // This one is dropped before its turn.
        await ms.loadModelFromBuffer(buffer).then(() => {});
        gc();
        await translationsStored(13);"""
    )


def test_storing_can_be_turned_off_and_pyodide_can_be_the_pages_own(site, visit):
    outputs, stored = with_ohos(visit())(
        """const { loadPyodide } = await import("/node_modules/pyodide/pyodide.mjs");
        configure({ cache: false, pyodide: await loadPyodide() });
        const outputs = await run(await open("models/mlp_fp32"), feeds);
        await sleep(600);
        return [outputs, await caches.keys()];""",
        feeds=feeds(MLP),
    )
    MLP.check(arrays(outputs))
    assert stored == []
    assert [path for path in site.requests if path.startswith("/dist/pyodide")] == []


@pytest.mark.parametrize("member", ["open", "has", "match"])
def test_denied_storage_is_only_a_miss(spare_ohos, member):
    outputs = spare_ohos(
        """await load();
        await caches.open("mstensor-models");
        caches[member] = () => Promise.reject(new DOMException("denied", "SecurityError"));
        return run(await open("models/mlp_fp32"), feeds);""",
        member=member,
        feeds=feeds(MLP),
    )
    MLP.check(arrays(outputs))
