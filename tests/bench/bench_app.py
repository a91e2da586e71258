"""A built app's repeat visit, and what the search for onnxruntime costs an app with no build."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict

from playwright.sync_api import sync_playwright

from tests.bench.bench_start import CACHEABLE, PACKAGES_STORED, ROUNDS, SNAPSHOT_STORED
from tests.paths import DIST, ROOT
from tests.programs import chromium_options
from tests.site import BLANK, Site

FOLDER = ROOT / "build" / "bench-app"
FILES = {
    "pyproject.toml": '[project]\ndependencies = ["sympy==1.14.0", "networkx==3.7"]',
    "algebra.py": """import networkx, sympy
def result(): return int(sympy.binomial(10, 2)) == networkx.complete_graph(10).size()""",
    # The imports alone: all that they read is in memory before the clock starts.
    "imports.py": """import pathlib, site, time
def seconds():
    for path in pathlib.Path(site.getsitepackages()[0]).rglob("*.pyc"):
        path.read_bytes()
    start = time.perf_counter()
    import networkx, sympy
    return time.perf_counter() - start""",
}
IMPORT_MAP = b'<script type="importmap">{"imports": {"mstensor/app": "/dist/app.js"}}</script>'
APP = """const { default: algebra, configure } = await import("/build/bench-app/out/algebra.js");
    configure({ onProgress() {} });
    if (!(await algebra.result())) throw new Error("a wrong result");"""
BARE = """const worker = await (await import("/dist/worker.js")).spawn();
    await (await worker.module("def f(): return 1")).f();"""
IMPORTS = 'return (await import("/build/bench-app/out/imports.js")).default.seconds();'
SEARCH = """const rt = await (await import("/dist/index.js")).load({ packages: [wheel] });
    const started = performance.now();
    await rt.module("def f():\\n    import trimesh");
    return [(performance.now() - started) / 1000, (started - start) / 1000];"""


def prepare():
    """Gives the path of trimesh's wheel."""
    FOLDER.mkdir(exist_ok=True)
    for name, text in FILES.items():
        (FOLDER / name).write_text(text)
    build = ["node", DIST / "cli.js", "build", "algebra.py", "imports.py", "--out=out"]
    cache = {"XDG_CACHE_HOME": str(ROOT / "build" / "cache")}
    subprocess.run(build, cwd=FOLDER, env=os.environ | cache, check=True, stdout=sys.stderr)
    if not any(FOLDER.glob("*.whl")):
        download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "trimesh"]
        subprocess.run(download, cwd=FOLDER, check=True)
    return f"/build/bench-app/{next(FOLDER.glob('*.whl')).name}"


def rows():
    wheel, results = prepare(), defaultdict(list)
    with (
        Site(headers=CACHEABLE) as site,
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as profile,
    ):
        site.answers["/app.html"] = (200, "text/html", BLANK + IMPORT_MAP)

        def visit(script, then=None):
            """Restarts the browser. Gives what `script` returns, or else its seconds."""
            launch = playwright.chromium.launch_persistent_context
            with launch(profile, **chromium_options()) as context:
                page = context.new_page()
                page.goto(f"{site.url}/app.html")
                page.wait_for_timeout(500)
                result = page.evaluate(
                    f"""async (wheel) => {{
                        const start = performance.now();
                        {script}
                        return (performance.now() - start) / 1000;
                    }}""",
                    wheel,
                )
                if then:
                    page.evaluate(then)
                    # Lets the browser write its caches.
                    page.wait_for_timeout(1000)
                return result

        visit(APP, SNAPSHOT_STORED)
        visit(BARE + SEARCH.replace("return", "void"), PACKAGES_STORED)
        for _ in range(ROUNDS):
            for script in (APP, BARE, IMPORTS, SEARCH):
                results[script].append(visit(script))

    # A busy host doubles these, and not all three at once.
    app, bare, imports = (min(results[each]) for each in (APP, BARE, IMPORTS))
    measure = "repeat visit of a built app with sympy and networkx, to its first result"
    yield measure, "a bare `spawn`, plus those imports", app, bare + imports, "s", 1.3
    search, start = map(statistics.median, zip(*results[SEARCH], strict=True))
    yield "`module()` of a function that imports trimesh", "its start", search, start, "s", 0.05
