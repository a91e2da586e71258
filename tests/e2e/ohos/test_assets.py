"""What is fetched, when and from where; and `configure`."""

import pytest

from tests.e2e.ohos.cases import MLP, arrays, feeds, with_ohos
from tests.paths import DIST

HEAVY = ["onnxruntime-*.js", "onnxruntime-*.wasm", "translator-*"]
RUN = "return run(await open('models/mlp_fp32'), feeds)"


def dist_name(pattern):
    (path,) = DIST.glob(pattern)
    return path.name


def heavy(site):
    """The requests for the translator and the engine."""
    return sorted(path for path in site.requests if "translator-" in path or "onnxruntime-" in path)


def test_only_a_load_fetches_the_translator_and_the_engine_even_under_a_strict_policy(site, visit):
    site.headers["Content-Security-Policy"] = "script-src 'self' 'wasm-unsafe-eval'"
    tab = visit()
    ohos, printed = with_ohos(tab), []
    tab.page.on("console", lambda message: printed.append(message.text))
    ohos("await caught(() => ms.loadModelFromBuffer(null))")
    assert not any("pyodide" in path for path in site.requests)
    ohos("await load({ cache: false })")
    assert heavy(site) == []

    results = ohos(
        """const models = await Promise.all([open("models/mlp_fp32"), open("models/mlp_fp32")]);
        await open("models/cnn_fp32");
        return Promise.all(models.map((model) => run(model, feeds)));""",
        feeds=feeds(MLP),
    )

    for outputs in results:
        MLP.check(arrays(outputs))
    assert heavy(site) == sorted(f"/dist/{dist_name(name)}" for name in HEAVY)
    assert sum(path.endswith("pyodide.asm.wasm") for path in site.requests) == 1
    assert printed == []


def test_assets_move_and_a_missing_one_is_named_and_can_be_retried(site, visit):
    site.mounts["/moved/"] = DIST
    tab = visit()
    tab.expect_errors("404|MIME")
    ohos = with_ohos(tab)
    ohos("configure({ assets: '/moved' }); await load({ assets: '/moved', cache: false });")
    for name in [dist_name("onnxruntime-*.js"), dist_name("onnxruntime-*.wasm")]:
        site.answers = {name: (404, "text/plain", b"")}
        error = ohos("return caught(() => open('models/mlp_fp32'))")
        assert error["code"] == 1000002
        assert f"could not load {site.url}/moved/{name}" in error["message"]
    site.answers = {}

    MLP.check(arrays(ohos(RUN, feeds=feeds(MLP))))
    assert set(heavy(site)) == {f"/moved/{dist_name(name)}" for name in HEAVY}


def test_a_missing_translator_is_named_and_the_pages_own_engine_replaces_ours(
    spare_ohos, spare_tab
):
    requests = []
    spare_tab.expect_errors("404")
    spare_tab.page.on("request", lambda request: requests.append(request.url))
    # A download is tried twice.
    spare_tab.page.route("**/translator-*", lambda route: route.fulfill(status=404), times=2)
    error = spare_ohos(
        """const ort = await import("/node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs");
        configure({ ort, cache: false });
        return caught(() => open("models/mlp_fp32"));"""
    )
    assert f"/dist/{dist_name('translator-*')}: the server answered 404" in error["message"]
    MLP.check(arrays(spare_ohos(RUN, feeds=feeds(MLP))))
    assert not any("/dist/onnxruntime-" in url for url in requests)


def test_read_file_stands_in_for_the_devices_files(ohos):
    outputs, missing, wrong = ohos(
        """const files = { "/data/storage/a.ms": await fetchBytes("/data/models/mlp_fp32.ms") };
        configure({
          async readFile(path) {
            if (path === "gone.ms") throw new Error("no such entry");
            return files[path];
          },
        });
        try {
          return [
            await run(await ms.loadModelFromFile("/data/storage/a.ms"), feeds),
            await caught(() => ms.loadModelFromFile("gone.ms")),
            await caught(() => ms.loadModelFromFile("b.ms")),
          ];
        } finally {
          configure({ readFile: undefined });
        }""",
        feeds=feeds(MLP),
    )
    MLP.check(arrays(outputs))
    assert (missing["code"], missing["message"]) == (
        1000000,
        'cannot read "gone.ms": no such entry',
    )
    assert (wrong["code"], "got undefined" in wrong["message"]) == (1000000, True)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("", "expected an object"),
        ("{ asset: '/' }", 'got "asset"'),
        ("{ assets: 1 }", "assets: expected a URL"),
        ("{ assets: '/nowhere', ort: {} }", "ort: expected the onnxruntime-web module"),
        ("{ readFile: 'fs' }", "readFile: expected a function"),
        ("{ worker: 1 }", "worker: expected true or false"),
        ("{ pyodide: {} }", "pyodide: expected what loadPyodide resolves to"),
        ("{ executionProviders: 'webgpu' }", "executionProviders: expected a list"),
        ("{ executionProviders: ['webgpu'] }", "expected `ort` too"),
        ("{ worker: true, ort: { InferenceSession: {} } }", "cannot move to a worker"),
    ],
)
def test_bad_settings_change_nothing(ohos, settings, words):
    error = ohos(f"return caught(() => configure({settings}))")
    assert (error["name"], words in error["message"]) == ("TypeError", True)
    MLP.check(arrays(ohos(RUN, feeds=feeds(MLP))))
