"""Places other than a plain page of the app's own origin."""

import pytest

from tests.e2e.test_loading import WORKS
from tests.paths import DIST

IN_FRAME = """
const frame = document.createElement("iframe");
frame.sandbox = "allow-scripts";
frame.src = "/frame.html";
document.body.append(frame);
return new Promise((resolve) => (onmessage = ({ data }) => resolve(data)));
"""


def test_spawn_imported_from_a_second_origin_that_once_sent_a_short_script(spare_tab, site):
    site.headers |= {"Access-Control-Allow-Origin": "*", "Cache-Control": "max-age=3600"}
    path = f"/dist/{next(DIST.glob('python-worker-*')).name}"
    site.answers = {path: (200, "text/javascript", b"var a = {")}
    spare_tab("await fetchBytes(url)", url=site.url + path)
    site.answers = {}
    script = f"""const rt = await (await import(url)).spawn();
        {WORKS}
        await rt.cancel();
        return py.f();"""
    assert spare_tab(script, url=f"{site.url}/dist/worker.js") == 6


def test_load_beside_electrons_process(context, visit):
    context.add_init_script(
        """globalThis.process = { type: "renderer", platform: "linux", argv: [], env: {},
            versions: { node: "22.0.0", electron: "33.0.0" } };"""
    )
    assert visit()(f"const rt = await load({{ cache: false }}); {WORKS} return py.f()") == 6


@pytest.mark.parametrize("start", ["load", "spawn"])
def test_a_sandboxed_frame(visit, site, start):
    site.headers["Access-Control-Allow-Origin"] = "*"
    page = f"""<script type="module">
        import {{ {start} }} from "/tests/e2e/helpers.js";
        const run = async () => {{ const rt = await {start}(); {WORKS} return py.f(); }};
        parent.postMessage(await run().catch(String), "*");
        </script>"""
    site.answers["/frame.html"] = (200, "text/html", page.encode())
    tab = visit()
    tab.expect_errors("blob:null")
    assert tab(IN_FRAME) == 6


@pytest.mark.parametrize("allowed", ["mstensor", "another"])
def test_trusted_types(visit, site, allowed):
    site.headers["Content-Security-Policy"] = (
        f"require-trusted-types-for 'script'; trusted-types {allowed}"
    )
    tab = visit()
    tab.expect_errors("Trusted")
    script = f"const rt = await spawn({{ cache: false }}); {WORKS} return py.f()"
    if allowed == "mstensor":
        assert tab(script) == 6
    else:
        assert 'Add "mstensor" to the `trusted-types`' in tab("return caught(spawn)")["message"]


def test_a_service_worker_is_told_the_true_cause(visit, site):
    script = b"""import { load } from "/dist/index.js";
        import { spawn } from "/dist/worker.js";
        onmessage = async ({ source }) =>
            source.postMessage([await load().catch(String), await spawn().catch(String)]);"""
    site.answers["/service.js"] = (200, "text/javascript", script)
    messages = visit()(
        """const { serviceWorker } = navigator;
        await serviceWorker.register("/service.js", { type: "module" });
        (await serviceWorker.ready).active.postMessage(0);
        return new Promise((resolve) => (serviceWorker.onmessage = ({ data }) => resolve(data)));"""
    )
    assert all("service worker" in message and "a page" in message for message in messages)
