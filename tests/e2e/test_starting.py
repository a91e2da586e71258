"""What a start waits for, what comes after it, and what it survives."""

import hashlib
import json

import pytest

from tests.e2e.test_loading import FAULTS, WORKS, serve_wheel
from tests.paths import DIST

LATE = """
def late():
    import numpy as np, statistics
    from mstensor import tizen
    return statistics.mean(np.fft.rfft([1, 2]).real.tolist())
"""


def wait_for_background(tab):
    wanted = [path.name for path in DIST.glob("rest-*")]
    tab(
        """const fetched = () => performance.getEntriesByType("resource").map(({ name }) => name);
        while (!wanted.every((name) => fetched().join().includes(name))) await sleep(50);
        await sleep(1000);""",
        wanted=wanted,
    )


@pytest.mark.parametrize("start", ["load", "spawn"])
def test_the_rest_is_not_waited_for_and_is_tried_again_when_needed(visit, site, start):
    tab = visit()
    tab.expect_errors("404")
    site.answers = {"/rest-": FAULTS["missing"]}
    result, failure = tab(
        f"""const rt = await {start}({{ cache: false }});
        {WORKS}
        globalThis.late = await rt.module(source);
        await sleep(500);
        return [await py.f(), await caught(() => late.late())];""",
        source=LATE,
    )
    assert result == 6
    assert failure["type"] == "OSError"
    assert f"{site.url}/dist/rest-stdlib-" in failure["message"]
    assert "404" in failure["message"]
    site.answers = {}
    assert tab("return late.late()") == 1


@pytest.mark.parametrize("start", ["load", "spawn"])
def test_a_late_pack_with_wrong_bytes_is_an_error_that_can_be_tried_again(visit, site, start):
    tab = visit()
    packs = [*DIST.glob("rest-*"), *DIST.glob("timezones-*")]
    site.answers = {
        path.name: (200, "application/octet-stream", path.read_bytes()[::-1]) for path in packs
    }
    failures = tab(
        f"""const rt = await {start}({{ cache: false }});
        globalThis.late = await rt.module(source);
        return [await caught(() => late.late()), await caught(() => rt.import("tzdata"))];""",
        source=LATE,
    )
    for failure in failures:
        assert failure["type"] == "OSError"
        assert "its bytes have been changed" in failure["message"]
    site.answers = {}
    assert tab("return late.late()") == 1


def test_a_repeat_visit_needs_only_the_native_modules(visit, site):
    visit()("await load(); await snapshotStored()")
    site.headers["Cache-Control"] = "no-store"
    site.answers = dict.fromkeys(["/rest-", "/stdlib-", "/numpy-", "/mstensor-"], FAULTS["missing"])
    tab = visit()
    tab.expect_errors("404")
    tab.page.context.new_cdp_session(tab.page).send("Network.clearBrowserCache")
    assert tab(f"const rt = await load(); {WORKS} return py.f()") == 6


def test_pages_and_restarting_workers_need_no_server(visit, site):
    site.headers["Cache-Control"] = "no-cache"
    serve_wheel(site, "tool", "def f(): return 7")
    tab = visit()
    tab(
        """const options = { packages: ["tool"], packageIndex: "/simple", cache: false };
        globalThis.worker = await spawn(options);
        globalThis.modules = [await worker.module(source), await worker.import("tool"),
            await worker.import("mstensor.translate"), await worker.import("onnxruntime")];
        performance.clearResourceTimings();
        globalThis.here = await (await load({ cache: false })).module(source);""",
        source=LATE,
    )
    wait_for_background(tab)
    tab.expect_errors("Failed to load|MIME type")
    script = """await worker.cancel();
        const [late, tool, translate, ort] = modules;
        return [here.late(), await late.late(), await tool.f(), await translate.$get("__name__"),
            await ort.get_available_providers()];"""
    expected = [1, 1, 7, "mstensor.translate", ["CPUExecutionProvider"]]
    site.answers = {"/": FAULTS["a page"]}
    assert tab(script) == expected
    site.stop()
    assert tab(script) == expected


@pytest.mark.parametrize("fault", ["a page", "cut short"])
def test_cached_bad_responses_are_replaced(visit, site, fault):
    tab = visit()
    tab.expect_errors("")
    site.headers["Cache-Control"] = "max-age=3600"
    patterns = ["*.bin", "pyodide-*.js", "python-worker-*", "*/*.wasm"]
    paths = [f"/dist/{path.relative_to(DIST)}" for each in patterns for path in DIST.glob(each)]
    site.answers = dict.fromkeys(paths, FAULTS[fault])
    if fault == "cut short":
        scripts = [path for path in paths if path.endswith(".js")]
        site.answers |= dict.fromkeys(scripts, (200, "text/javascript", b"var a = {"))
        site.answers[paths[-1]] = (200, "application/wasm", FAULTS[fault][2])
    tab("for (const path of paths) await fetchBytes(path)", paths=paths)
    site.answers = {}
    script = "return (await (await {}({{ cache: false }})).module(source)).late()"
    assert tab(script.format("spawn" if fault == "a page" else "load"), source=LATE) == 1


def test_builds_keep_their_snapshots_and_storage_is_bounded(visit):
    tab = visit()
    kept = tab(
        """const cache = await caches.open("mstensor-snapshot");
        for (const build of "abcd") await cache.put(`/mstensor-snapshot/${build}`, new Response());
        await load();
        const names = async () => (await cache.keys()).map(({ url }) => url.split("/").pop());
        while (!(await names()).some((name) => name.length > 1)) await sleep(100);
        return names();"""
    )
    assert kept[:-1] == ["c", "d"]


@pytest.mark.parametrize("end", ["rt.dispose()", "await caught(() => py.crash())"])
def test_a_runtime_that_has_ended_is_freed(spare_tab, end):
    spare_tab.expect_errors("" if "crash" in end else "$^")
    assert spare_tab(
        f"""// The debugger would keep what Pyodide logs of a crash.
        console.error = () => {{}};
        const rt = await load();
        const py = await rt.module(`
            import asyncio, os
            async def wait(): await asyncio.sleep(1000)
            def crash(): os.abort()`);
        const heap = new WeakRef(rt.pyodide._module.HEAPU8.buffer);
        globalThis.kept = [rt, py, rt.tensor({{ shape: [1] }}), py.wait().catch((error) => error)];
        {end};
        return collectUntil(async () => {{
            const isGone = !heap.deref();
            await sleep(0);
            return isGone;
        }});"""
    )
    cdp = spare_tab.page.context.new_cdp_session(spare_tab.page)
    window = cdp.send("Runtime.evaluate", {"expression": "window"})["result"]["objectId"]
    listeners = cdp.send("DOMDebugger.getEventListeners", {"objectId": window})["listeners"]
    assert "message" not in [listener["type"] for listener in listeners]


def test_a_runtime_of_ones_own(spare_tab):
    assert spare_tab(
        f"""const [own, rt] = await Promise.all([load({{ shared: false }}), load()]);
        own.dispose();
        {WORKS}
        return [own !== rt, rt === (await load()), py.f()];"""
    ) == [True, True, 6]


PRINTS = r"""
import sys
def f():
    print("é", 1)
    print("50%", end="", flush=True)
    print("careful", file=sys.stderr)
"""


@pytest.mark.parametrize("start", ["load", "spawn"])
def test_output_goes_to_its_listeners(spare_tab, start):
    assert spare_tab(
        f"""const [out, err] = [[], []];
        const rt = await {start}({{ onStdout: (text) => out.push(text),
            onStderr: (text) => err.push(text) }});
        const py = await rt.module(source);
        await rt.cancel?.();
        await py.f();
        return [out, err];""",
        source=PRINTS,
    ) == [["é 1\n", "50%"], ["careful\n"]]


def test_flushed_output_reaches_the_console(page_js):
    assert page_js(
        """using py = await rt.module(source);
        const [lines, { log }] = [[], console];
        console.log = (line) => lines.push(line);
        py.f();
        console.log = log;
        return lines;""",
        source=PRINTS,
    ) == ["é 1", "50%"]


def test_packages_are_stored_until_their_index_or_wheel_changes(visit, site):
    site.headers["Cache-Control"] = "no-cache"
    serve_wheel(site, "helper", "V = 1")
    tool = serve_wheel(site, "tool", "from helper import V", "helper")
    tab = visit()
    script = """using rt = await load({ packages: [tool], packageIndex: "/simple" });
        return (await rt.module(`
            import os, sys, tool
            def f(): return tool.V, "micropip" in sys.modules, os.path.exists(tool.__cached__)
        `)).f();"""
    assert tab(script, tool=tool)[:2] == [1, True]
    tab('await (await import("/tests/e2e/stored-packages.js")).packagesCompiled()')
    assert tab(script, tool=tool) == [1, False, True]
    serve_wheel(site, "helper", "V = 2", version="2.0")
    assert tab(script, tool=tool)[:2] == [2, True]
    serve_wheel(site, "tool", "V = 3")
    assert tab(script, tool=tool)[:2] == [3, True]


@pytest.mark.parametrize("start", ["load", "spawn"])
def test_an_apps_own_copy_of_pyodides_packages(spare_tab, site, start):
    site.headers["Access-Control-Allow-Origin"] = "*"
    lock = json.loads((DIST.parent / "node_modules/pyodide/pyodide-lock.json").read_text())
    for name, source, needs in [
        ("scipy", "from six import f", ["numpy", "six"]),
        ("six", "def f(): return 7", []),
    ]:
        path = serve_wheel(site, name, source).removeprefix(site.url)
        lock["packages"][name] |= {
            "version": "1.0",
            "file_name": path.rpartition("/")[2],
            "sha256": hashlib.sha256(site.answers[path][2]).hexdigest(),
            "depends": needs,
        }
    site.answers["/wheels/pyodide-lock.json"] = (200, "application/json", json.dumps(lock).encode())
    spare_tab.expect_errors("404|integrity|Failed to load")
    script = f"""const rt = await {start}({{ packages: ["scipy"], packageBaseUrl }});
        return (await rt.import("scipy")).f();"""
    folder = f"{site.url}/wheels"
    six = site.answers.pop(path)
    failure = spare_tab(f"return caught(async () => {{ {script} }})", packageBaseUrl=folder)
    assert "loading six" in failure["message"]
    assert folder in failure["message"]
    site.answers[path] = six
    assert spare_tab(script, packageBaseUrl=folder) == 7
    assert not any("numpy" in path for path in site.requests)


# NumPy's own float32 `dot` adds in one scalar, and gives 9865 for this.
HAS_KERNELS = """
import numpy as np
def has_kernels():
    a = np.full(1_000_000, 0.1, np.float32)
    return abs(float(a @ a) - 10000) < 1
"""


def test_every_start_has_the_kernels(any_js):
    script = "using py = await rt.module(source); return await py.has_kernels()"
    assert any_js(script, source=HAS_KERNELS) is True


@pytest.mark.parametrize("start", ["load", "spawn"])
def test_the_kernels_can_be_turned_off(spare_tab, start):
    assert spare_tab(
        f"""const has = async (options) => {{
            const rt = await {start}(options);
            await rt.cancel?.();
            return (await rt.module(source)).has_kernels();
        }};
        return [await has({{ kernels: false }}), await has({{ kernels: false, cache: false }}),
            await has({{}}), (await caught(() => {start}({{ kernels: "no" }}))).name];""",
        source=HAS_KERNELS,
    ) == [False, False, True, "TypeError"]


def test_a_pages_own_pyodide_gets_the_kernels_on_request(visit):
    assert visit()(
        """const { loadPyodide } = await import("/node_modules/pyodide/pyodide.mjs");
        const pyodide = await loadPyodide();
        const has = async (options) => (await (await load(options)).module(source)).has_kernels();
        return [await has({ pyodide }), await has({ pyodide, kernels: true })];""",
        source=HAS_KERNELS,
    ) == [False, True]


def test_c_symbols_are_ready_on_their_first_use(js):
    assert js(
        """using py = await rt.module(`
            import ctypes
            def version():
                ctypes.pythonapi.Py_GetVersion.restype = ctypes.c_char_p
                return ctypes.pythonapi.Py_GetVersion().decode()[:4]`);
        return [py.version(), rt.pyodide._module._toupper(97)];"""
    ) == ["3.14", 65]
