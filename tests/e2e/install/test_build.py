"""`npx mstensor build` and the Vite plugin, from the tarball, in pages that reach only the app."""

import base64
import hashlib
import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

from tests.e2e.install.commands import NODE_BIN, run
from tests.e2e.tab import Tab
from tests.paths import ROOT
from tests.site import Site
from tests.wheels import wheel

SUB_PATH = "/apps/demo/"
ONLY_THE_APP = {"Content-Security-Policy": "default-src 'self' 'wasm-unsafe-eval'; img-src data:"}
HEIGHTS = np.float32([[0, 0, 0, 0], [0, 4, 1, 0], [0, 2, 3, 0], [0, 0, 0, 0]])


@pytest.fixture(scope="module")
def project(app, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    shutil.copytree(Path(__file__).with_name("shipped"), folder, dirs_exist_ok=True)
    shutil.copytree(app / "node_modules", folder / "node_modules", symlinks=True)
    (folder / "node_modules" / "vite").symlink_to(ROOT / "node_modules" / "vite")
    shutil.copy(ROOT / "examples/digits/digit_reader/digits.onnx", folder / "model")
    return folder


@pytest.fixture(scope="module")
def vite_site(project):
    run(NODE_BIN / "vite", "build", f"--base={SUB_PATH}", cwd=project)
    with Site({SUB_PATH: project / "dist"}, ONLY_THE_APP) as site:
        yield site


def opened(page, site):
    page.goto(site.url + SUB_PATH)
    return lambda body, **names: page.evaluate(f"async (given) => {{ {body} }}", names)


@pytest.fixture(scope="module")
def desktop(project, vite_site):
    """The same code on the locked versions, which pip installs for this computer."""
    lock = tomllib.loads((project / "pylock.toml").read_text())
    pins = [f"{each['name']}=={each['version']}" for each in lock["packages"]]
    folder = ROOT / "build" / f"desktop-{hashlib.sha256(str(pins).encode()).hexdigest()[:10]}"
    if not folder.exists():
        options = ["-q", "--no-deps", "--no-compile", "--target", folder]
        run(sys.executable, "-m", "pip", "install", *options, *pins, cwd=project)
    script = f"print(json.dumps(terrain.survey(np.float32({HEIGHTS.tolist()}).ravel())))"
    script = f"import json, numpy as np, terrain; {script}"
    return json.loads(run(sys.executable, "-c", script, cwd=project, PYTHONPATH=str(folder)))


def test_real_packages_give_the_desktops_result(project, vite_site, desktop, page):
    lock = tomllib.loads((project / "pylock.toml").read_text())
    files = {each["name"]: each["wheels"][0]["name"] for each in lock["packages"]}
    assert files.keys() - {"packaging", "typing-extensions"} == {"contourpy", "networkx", "nibabel"}
    assert files["contourpy"].endswith("_wasm32.whl")
    names = " ".join(path.name for path in (project / "dist" / "assets").iterdir())
    assert [name in names for name in ("onnxruntime", "translator", "micropip")] == [1, 0, 0]

    tab = Tab(page, "about:blank")
    js = opened(page, vite_site)
    assert not any(path.endswith((".bin", ".wasm")) for path in vite_site.requests)
    surveyed, stale, progress = js(
        """const [heights, progress] = [new Float32Array(given.heights), []];
        app.configure({ onProgress: (each) => progress.push(each) });
        const stop = new AbortController();
        const aborted = app.terrain.$with({ signal: stop.signal }).survey(heights);
        const newest = () => app.terrain.$with({ latest: true }).survey(heights);
        const [replaced, surveyed] = [newest().catch((error) => error.name), newest()];
        // Python has yet to start, and the call must not see this.
        heights.fill(9);
        stop.abort("stale");
        const stale = [await aborted.catch((reason) => reason), await replaced];
        return [await surveyed, stale, progress];""",
        heights=HEIGHTS.ravel().tolist(),
    )
    assert (surveyed, stale) == (desktop, ["stale", "AbortError"])
    waited = {path for path in vite_site.requests if path.endswith((".bin", ".wasm"))}
    sizes = [(project / "dist" / path.removeprefix(SUB_PATH)).stat().st_size for path in waited]
    assert {each["total"] for each in progress} == {progress[-1]["loaded"]} == {sum(sizes)}
    assert not any("onnxruntime" in path or "micropip" in path for path in vite_site.requests)

    # A module that comes later shares the worker, brings the engine, and survives a restart.
    assert js(
        """const { default: reader, start } = await app.later();
        const shared = [await reader.surveys(), await reader.classes()];
        const runtime = await start();
        await runtime.cancel();
        const restarted = [await reader.surveys(), await reader.classes()];
        const failure = await reader.fail().catch((error) => error);
        const late = await start({ kernels: false }).catch((error) => error.message);
        return [shared, restarted, runtime === (await app.start()), late.includes("too late"),
            failure instanceof app.PythonError, failure.traceback.includes("1 / 0")];"""
    ) == [[1, 10], [0, 10], True, True, True, True]
    tab.check_console()


@pytest.fixture
def mirror():
    """An index that wants a login, and a stand-in for Pyodide's CDN with a package of its own."""
    with Site({}) as site:
        filename, pure = wheel("pure", "1.0", "from scipy import WHO", ["scipy"])
        site.answers["/simple/pure/"] = (200, "text/html", f'<a href="/f/{filename}">'.encode())
        site.answers[f"/f/{filename}"] = (200, "application/zip", pure)
        filename, built = wheel("scipy", "1.0", "WHO = 'pyodide'")
        entry = {"file_name": filename, "version": "1.0", "depends": ["numpy"]}
        lock = {"packages": {"scipy": entry | {"sha256": hashlib.sha256(built).hexdigest()}}}
        site.answers["/full/pyodide-lock.json"] = (200, "text/plain", json.dumps(lock).encode())
        site.answers[f"/full/{filename}"] = (200, "application/zip", built)
        yield site


def test_the_command_with_webpack_a_pool_and_no_python(app, mirror, page, tmp_path):
    (tmp_path / "node_modules").symlink_to(app / "node_modules")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "node").symlink_to(shutil.which("node"))
    block = '# /// script\n# dependencies = ["pure"]\n# ///\n'
    for folder, source in [
        ("a", f"{block}import pure, utils\ndef who() -> str: return pure.WHO"),
        ("b", "import utils"),
    ]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / f"from_{folder}.py").write_text(source)
        (tmp_path / folder / "utils.py").touch()
    variables = {
        "PATH": str(tmp_path / "bin"),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "PIP_CONFIG_FILE": "/dev/null",
        "UV_NO_CONFIG": "1",
        "PIP_INDEX_URL": mirror.url.replace("//", "//me:p%40ss@") + "/simple/",
        "MSTENSOR_PACKAGE_BASE_URL": f"{mirror.url}/full",
    }

    def build(*arguments):
        command = [app / "node_modules/.bin/mstensor", "build", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)

    done = build("a/from_a.py", "b/from_b.py", "--out", "python")
    assert (done.returncode, "pure 1.0, scipy 1.0" in done.stdout) == (0, True), done.stderr
    assert mirror.logins == {f"Basic {base64.b64encode(b'me:p@ss').decode()}"}
    assert "me:" not in (tmp_path / "a" / "pylock.toml").read_text()

    # The lock and the cache are enough from now on, and a file of the user's is never replaced.
    mirror.requests.clear()
    (tmp_path / "a" / "from_a.js").write_text("mine")
    done = build("a/from_a.py", "--out", "a")
    assert (done.returncode, "from_a.js was not written by mstensor" in done.stderr) == (1, True)
    assert (mirror.requests, (tmp_path / "a" / "from_a.js").read_text()) == ([], "mine")

    (tmp_path / "page.js").write_text(
        """import { PythonError } from "mstensor";
        import a, { start } from "./python/from_a.js";
        import b from "./python/from_b.js";
        globalThis.app = { a, b, start, PythonError };"""
    )
    output = ["--output-path=site", "--output-filename=page.js"]
    run(NODE_BIN / "webpack", "./page.js", "--mode=production", *output, cwd=tmp_path)
    (tmp_path / "site" / "index.html").write_text('<script defer src="page.js"></script>')
    assert sum(file.stat().st_size for file in (tmp_path / "site").iterdir()) < 25e6
    with Site({SUB_PATH: tmp_path / "site"}, ONLY_THE_APP) as site:
        site.answers[".bin"] = (503, "text/plain", b"")
        js = opened(page, site)
        assert "503" in js("return app.a.who().catch((error) => error.message)")
        site.answers.clear()
        results, clash = js(
            """await app.start({ workers: 2 });
            const results = await Promise.all([app.a.who(), app.a.who()]);
            return [results, await app.b.f().catch((error) => error.message)];"""
        )
    assert results == ["pyodide", "pyodide"]
    assert "each has its own module utils" in clash
