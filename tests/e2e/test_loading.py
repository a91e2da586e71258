"""The options of `load` and `spawn`, and assets that are not as they should be."""

import json

import pytest

from tests.paths import DIST, PUBLISHED_NUMPY
from tests.wheels import wheel

WORKS = """const py = await rt.module("import numpy as np\\ndef f(): return np.arange(4).sum()");"""
HTML = (200, "text/html", b"<!doctype html><title>My app</title>")
FAULTS = {
    "missing": (404, "text/plain", b"no"),
    "a page": HTML,
    "cut short": (200, "application/octet-stream", b"\0asm\1\0\0\0"),
}


def test_calls_share_one_runtime_and_progress_counts_bytes(visit, site):
    same, reports = visit()(
        """const reports = [];
        const options = { cache: false, onProgress: (each) => reports.push(each) };
        const [a, b] = await Promise.all([load(options), load({ assets: "/dist" })]);
        await sleep(700);
        return [a === b && b === (await load()) && (await caches.keys()).length === 0, reports];"""
    )
    fetched = [path for path in site.requests if path.endswith((".bin", ".wasm"))]
    waited_for = [path for path in fetched if "/rest-" not in path]
    total = sum((DIST / path.removeprefix("/dist/")).stat().st_size for path in waited_for)
    loaded = [report["loaded"] for report in reports]
    assert same
    assert len(fetched) == len(set(fetched))
    assert total < 13.5e6
    assert loaded == sorted(loaded)
    assert {report["total"] for report in reports} == {total} == {loaded[-1]}


@pytest.mark.parametrize("start", ["load", "spawn"])
def test_a_bad_asset_names_its_url_and_the_load_can_be_retried(visit, site, start):
    tab = visit()
    tab.expect_errors("Failed to load|MIME type")
    site.headers["Cache-Control"] = "no-store"
    # The script comes first, since a page keeps a module that it has once imported.
    parts = [next(DIST.glob("pyodide-*.js")).name, "/stdlib-", "/numpy-", "/mstensor-", ".asm.wasm"]
    cases = [(part, fault) for part in parts for fault in ("missing", "a page")]
    cases += [("/numpy-", "cut short"), (".asm.wasm", "cut short")]
    if start == "spawn":
        cases += [("/python-worker-", "missing"), ("/python-worker-", "a page")]
    for part, fault in cases:
        site.answers = {part: FAULTS[fault]}
        message = tab(f"return caught(() => {start}({{ cache: false }}))")["message"]
        assert f"could not load {site.url}/dist/" in message, (part, fault)
        assert part in message
        assert "`assets`" in message
    site.answers = {}
    assert tab(f"const rt = await {start}({{ cache: false }}); {WORKS} return py.f()") == 6


@pytest.mark.parametrize("start", ["load", "spawn"])
def test_a_signal_aborts(spare_tab, start):
    assert spare_tab(
        f"""const controller = new AbortController();
        const options = {{ signal: controller.signal, onProgress: () => controller.abort() }};
        const names = [await caught(() => {start}(options)), await caught(() => {start}(options))];
        const rt = await {start}();
        {WORKS}
        const keptSnapshot = await (await census(rt)).was_restored();
        return [names.map((each) => each.name), await py.f(), keptSnapshot];"""
    ) == [["AbortError"] * 2, 6, True]


def test_one_callers_abort_does_not_stop_anothers_load(spare_tab):
    assert spare_tab(
        f"""const controller = new AbortController();
        const aborted = caught(() => load({{ signal: controller.signal, onProgress: () =>
            controller.abort() }}));
        const rt = await load();
        {WORKS}
        return [(await aborted).name, py.f()];"""
    ) == ["AbortError", 6]


def test_bad_options(page_js):
    assert (
        page_js(
            """const options = [{ asset: "" }, { assets: 1 }, { packages: "a" },
                { pyodide: {} }, { files: [] }, null];
        return Promise.all(options.map(async (each) => (await caught(() => load(each))).name));"""
        )
        == ["TypeError"] * 6
    )


def test_files(spare_tab):
    assert spare_tab(
        r"""const files = {
            "pkg/__init__.py": "\ufefffrom .deep.word import WORD\r\n" +
                "def f(): return WORD, open('data/é.bin', 'rb').read()\r\n",
            "pkg\\deep\\word.py": "WORD = 'one'",
            "data/é.bin": new Uint8Array([9, 1, 2]).subarray(1),
        };
        const rt = await load({ files });
        const [first, data] = (await rt.import("pkg")).f();
        const escape = await caught(() => load({ files: { "pkg/deep/word.py": "",
            "../up.py": "" } }));
        await load({ files: { "pkg/deep/word.py": "WORD = 'two'" } });
        return [first, hex(data), escape.type, (await rt.import("pkg")).f()[0]];"""
    ) == ["one", "0102", "ValueError", "two"]


@pytest.mark.parametrize("start", ["load", "spawn"])
def test_a_strict_content_security_policy(visit, site, start):
    site.headers["Content-Security-Policy"] = (
        "default-src 'self' data:; script-src 'self' 'wasm-unsafe-eval'"
    )
    assert (
        visit()(
            f"""const rt = await {start}();
        const py = await rt.module(
            "import numpy as np\\ndef f(): return np.fft.rfft([1, 2])[0].real");
        await snapshotStored();
        return py.f();"""
        )
        == 3
    )


def test_a_policy_that_forbids_wasm_is_an_error_and_not_a_hang(visit, site):
    site.headers["Content-Security-Policy"] = "script-src 'self'"
    tab = visit()
    tab.expect_errors("Content Security")
    assert "Content Security" in tab("return caught(() => load())")["message"]


def test_assets_on_another_origin(spare_tab, site):
    site.headers["Access-Control-Allow-Origin"] = "*"
    script = f"using rt = await spawn({{ assets }}); {WORKS} return await py.f()"
    assert spare_tab(script, assets=f"{site.url}/dist/") == 6
    assert any("numpy" in path for path in site.requests)


@pytest.mark.parametrize("has_numpy", [True, False])
def test_a_pages_own_pyodide(visit, site, has_numpy):
    assert visit()(
        f"""const {{ loadPyodide }} = await import("/node_modules/pyodide/pyodide.mjs");
        const pyodide = await loadPyodide();
        if (wheel) {{
            await pyodide.loadPackage(location.origin + "/" + wheel);
            pyodide.runPython("import numpy; numpy.the_pages = True");
        }}
        const globals = () => pyodide.runPython("str(sorted(globals()))");
        const before = globals();
        (await load({{ pyodide }})).dispose();
        const rt = await load({{ pyodide }});
        {WORKS}
        const numpy = await rt.module(
            "import numpy\\ndef kept(): return hasattr(numpy, 'the_pages')");
        return [rt.pyodide === pyodide, py.f(), numpy.kept(), globals() === before];""",
        wheel=PUBLISHED_NUMPY if has_numpy else None,
    ) == [True, 6, has_numpy, True]
    assert any("/dist/numpy-" in path for path in site.requests) != has_numpy
    assert not any("/dist/pyodide-" in path for path in site.requests)


def serve_wheel(site, name, source, *requires, version="1.0"):
    """Puts a wheel on the site, and lists it in the site's package index."""
    filename, content = wheel(name, version, source, requires)
    files = [{"filename": filename, "url": f"{site.url}/wheels/{filename}", "hashes": {}}]
    listing = json.dumps({"meta": {"api-version": "1.0"}, "name": name, "files": files}).encode()
    site.answers[f"/wheels/{filename}"] = (200, "application/octet-stream", content)
    site.answers[f"/simple/{name}/"] = (200, "application/vnd.pypi.simple.v1+json", listing)
    return f"{site.url}/wheels/{filename}"


@pytest.mark.parametrize("start", ["load", "spawn"])
def test_packages_come_with_their_dependencies_and_keep_our_numpy(spare_tab, site, start):
    site.headers["Access-Control-Allow-Origin"] = "*"
    serve_wheel(site, "helper", "import numpy\nVERSION = numpy.__version__", "numpy>=1.20")
    tool = serve_wheel(
        site, "tool", "import helper\ndef f(): return helper.VERSION", "helper", "numpy"
    )
    old = serve_wheel(site, "old", "", "numpy<2")
    version, refused = spare_tab(
        f"""const rt = await {start}({{ packages: [tool], packageIndex }});
        const py = await rt.import("tool");
        await rt.cancel?.();
        return [await py.f(), await caught(() => {start}({{ packages: [old], packageIndex }}))];""",
        tool=tool,
        old=old,
        packageIndex=f"{site.url}/simple",
    )
    assert f"numpy-{version}-" in PUBLISHED_NUMPY
    assert "numpy<2" in refused["message"]
    assert not any("numpy" in path for path in site.requests)


def test_the_translator_is_fetched_when_python_first_needs_it(any_js):
    assert (
        any_js(
            """using mstensor = await rt.import("mstensor");
        const onnx = await mstensor.to_onnx(await fetchBytes("/data/models/mlp_fp32.ms"));
        return new TextDecoder().decode(onnx).includes("Softmax") || onnx.byteLength;"""
        )
        is True
    )


def test_files_without_an_init_are_read_again_and_impossible_files_change_nothing(spare_tab):
    assert spare_tab(
        """const rt = await load({ files: { "pkg/m.py": "V = 1" } });
        const py = await rt.module(`
            import os
            def v():
                from pkg import m
                return m.V, os.path.exists("q.py")`);
        py.v();
        await load({ files: { "pkg/m.py": "V = 2" } });
        const refused = [];
        for (const other of ["q.py/z", "pkg", "signal.py", "json/__init__.py"]) {
            refused.push((await caught(() => load({ files: { "q.py": "", [other]: "" } }))).type);
        }
        return [py.v(), refused];"""
    ) == [[2, False], ["ValueError"] * 4]


def test_a_wheel_that_is_not_there_names_its_url(page_js, shared_site):
    page_js.expect_errors("404")
    failure = page_js("return caught(() => load({ packages: ['/a-1-py3-none-any.whl'] }))")
    assert f"{shared_site.url}/a-1-py3-none-any.whl: the server answered 404" in failure["message"]


def test_a_second_runtime_on_one_pyodide_takes_nothing_with_it(spare_tab):
    assert spare_tab(
        """const rt = await load();
        (await load({ pyodide: rt.pyodide })).dispose();
        return Object.keys(await rt.import("mstensor.translate"));"""
    ) == ["to_onnx"]
