"""The engine is fetched for code that imports it, and for no other."""

import pytest

from tests.e2e.test_loading import serve_wheel

LATE = "def f():\n    import onnxruntime as ort\n    return ort.get_device()"


def engine_requests(site):
    return [path for path in site.requests if "/onnxruntime-" in path]


@pytest.mark.parametrize("start", ["load", "spawn"])
def test_only_code_that_imports_it_fetches_it_and_a_failure_can_be_retried(site, visit, start):
    files = {
        "app/__init__.py": "",
        "app/plain.py": "# import onnxruntime\ndef f(): return 'onnxruntime'",
        "app/main.py": "from .deep import model\nf = model.f",
        "app/deep/model.py": LATE,
    }
    site.headers["Content-Security-Policy"] = "script-src 'self' 'wasm-unsafe-eval'"
    tab = visit()
    tab.expect_errors("404")
    hidden = tab(
        f"""globalThis.rt = await {start}({{ files, cache: false }});
        await (await rt.import("app.plain")).f();
        return caught(() => rt.module("exec('import onnx' + 'runtime')"));""",
        files=files,
    )
    assert engine_requests(site) == []
    assert (hidden["type"], 'rt.import("onnxruntime")' in hidden["message"]) == (
        "ImportError",
        True,
    )

    site.answers["/onnxruntime-"] = (404, "text/plain", b"")
    assert "/dist/onnxruntime-" in tab("return caught(() => rt.import('app.main'))")["message"]
    site.answers.clear()
    script = """const py = await rt.import("app.main");
        await rt.cancel?.();
        return py.f();"""
    assert tab(script) == "CPU"


def test_a_users_own_module_of_that_name_needs_no_engine(site, visit):
    files = {"onnxruntime.py": "def get_device(): return 'mine'"}
    script = "return (await (await load({ files, cache: false })).module(source)).f()"
    assert visit()(script, files=files, source=LATE) == "mine"
    assert engine_requests(site) == []


def test_a_wheel_may_need_it(spare_tab, site):
    site.headers["Access-Control-Allow-Origin"] = "*"
    wheel = serve_wheel(site, "detector", LATE, "onnxruntime>=1.17")
    script = """const runtime = await load({ packages: [wheel], packageIndex });
        return (await runtime.module("from detector import f")).f();"""
    assert spare_tab(script, wheel=wheel, packageIndex=f"{site.url}/simple") == "CPU"
