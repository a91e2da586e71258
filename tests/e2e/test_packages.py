"""The options `packages` and `files`, where they fetch."""

import base64
import hashlib
import json

import pytest

from tests.e2e.test_loading import serve_wheel

WHO = "def who(): return {!r}".format


def serve_pyodides_own(site, name):
    """Gives the folder of a stand-in for Pyodide's packages, which builds `name`."""
    path = serve_wheel(site, name, WHO("pyodide"), version="0.5").removeprefix(site.url)
    entry = {
        "name": name,
        "version": "0.5",
        "file_name": path.rpartition("/")[2],
        "sha256": hashlib.sha256(site.answers[path][2]).hexdigest(),
        "depends": [],
        "imports": [name],
        "install_dir": "site",
        "package_type": "package",
    }
    info = {"abi_version": "2026_0", "arch": "wasm32", "platform": "emscripten", "python": "3.14"}
    lock = json.dumps({"info": info, "packages": {name: entry}}).encode()
    site.answers["/wheels/pyodide-lock.json"] = (200, "application/json", lock)
    return f"{site.url}/wheels", path


def test_pyodides_build_comes_before_an_index_unless_it_is_out_of_reach(spare_tab, site):
    site.headers["Access-Control-Allow-Origin"] = "*"
    folder, built = serve_pyodides_own(site, "both")
    serve_wheel(site, "both", WHO("index"))
    serve_wheel(site, "other", WHO("index"))
    script = """const packages = ["both", "other"];
        using rt = await load({ packages, packageIndex, packageBaseUrl, shared: false });
        return [(await rt.import("both")).who(), (await rt.import("other")).who()];"""

    def sources(index):
        return spare_tab(script, packageIndex=site.url + index, packageBaseUrl=folder)

    assert sources("/simple/") == ["pyodide", "index"]
    spare_tab.expect_errors("404|integrity|Failed to load")
    site.answers[built] = (404, "text/plain", b"")
    assert sources("/simple/{package_name}/?template") == ["index", "index"]


def test_a_wheel_may_have_any_name_that_a_bundler_gives_it(spare_tab, site):
    site.headers["Access-Control-Allow-Origin"] = "*"
    names = ["by_vite", "by_webpack", "inlined"]
    vite, webpack, inlined = (
        site.answers[serve_wheel(site, name, WHO(name)).removeprefix(site.url)] for name in names
    )
    site.answers["/assets/by_vite-1.0-py3-none-any-B-1x_2Yz.whl"] = vite
    site.answers["/assets/0f3a9c.whl"] = webpack
    packages = [site.url + path for path in site.answers if path.startswith("/assets/")]
    packages.append(f"data:application/octet-stream;base64,{base64.b64encode(inlined[2]).decode()}")
    script = """using rt = await load({ packages, shared: false });
        return await Promise.all(names.map(async (name) => (await rt.import(name)).who()));"""
    assert spare_tab(script, packages=packages, names=names) == names


def test_the_search_for_the_engine_reads_only_packages_that_may_lead_to_it(spare_tab, site):
    site.headers["Access-Control-Allow-Origin"] = "*"
    packages = [
        serve_wheel(site, "plain", "import json"),
        serve_wheel(site, "front", "def f():\n    import back\n    return back.DEVICE"),
        serve_wheel(site, "back", "import onnxruntime\nDEVICE = onnxruntime.get_device()"),
    ]
    script = """using rt = await load({ packages, shared: false });
        const spy = await rt.module(`
            import sys
            opened = []
            sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
            def sources(): return [path for path in opened if path.endswith(".py")]`);
        await rt.module("def f():\\n    import plain");
        const read = spy.sources();
        return [read, (await rt.module("from front import f")).f()];"""
    assert spare_tab(script, packages=packages) == [[], "CPU"]


@pytest.mark.parametrize("start", ["load", "spawn"])
def test_a_url_in_files_is_fetched_with_progress(spare_tab, site, start):
    site.headers["Access-Control-Allow-Origin"] = "*"
    model = bytes(range(256)) * 40_000
    site.answers["/model.bin"] = (200, "application/octet-stream", model)
    site.answers["/fallback"] = (200, "text/html", b"<!doctype html>")
    digest, alone, heard, refused = spare_tab(
        f"""const [alone, heard] = [[], []];
        using bare = await {start}({{ onProgress: (each) => alone.push(each) }});
        bare.dispose();
        const files = {{ "models/m.bin": new URL(`${{url}}/model.bin`) }};
        using rt = await {start}({{ files, onProgress: (each) => heard.push(each) }});
        const py = await rt.module(`
            import hashlib
            def f(): return hashlib.sha256(open("models/m.bin", "rb").read()).hexdigest()`);
        await rt.cancel?.();
        const missing = {{ "m.onnx": new URL(`${{url}}/fallback`) }};
        const refused = await caught(() => {start}({{ files: missing }}));
        return [await py.f(), alone.at(-1), heard, refused];""",
        url=site.url,
    )
    assert digest == hashlib.sha256(model).hexdigest()
    assert site.requests.count("/model.bin") == 1
    total = alone["total"] + len(model)
    assert {each["total"] for each in heard} == {total}
    assert [each["loaded"] for each in heard] == sorted(each["loaded"] for each in heard)
    assert heard[0]["loaded"] < heard[-1]["loaded"] == total
    assert f'"m.onnx" from {site.url}/fallback: the server sent an HTML page' in refused["message"]
