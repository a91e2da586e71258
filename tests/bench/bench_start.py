"""Time and bytes to the first NumPy result, beside stock Pyodide with the same NumPy wheel."""

import gzip
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.paths import DIST, ROOT
from tests.programs import chromium_options
from tests.site import MOUNTS, Site

ROUNDS = 5
STOCK_PEER = "stock `loadPyodide`, `loadPackage`, `import numpy`"
SOURCE = "import numpy as np\\ndef total(): return float(np.arange(10.0).sum())"
OURS = f"""
    const {{ load }} = await import("/dist/index.js");
    const result = (await (await load()).module("{SOURCE}")).total();"""
STOCK = f"""
    const {{ loadPyodide }} = await import("/node_modules/pyodide/pyodide.mjs");
    const pyodide = await loadPyodide();
    await pyodide.loadPackage(new URL(wheel, location).href);
    const result = pyodide.runPython("{SOURCE}\\ntotal()");"""
WAIT_FOR_SNAPSHOT = "async () => { await (await import('/tests/e2e/helpers.js')).snapshotStored() }"


def visit(playwright, site, profile, script, then=None):
    """Starts a browser on `profile`; gives the seconds to the result, and the files fetched."""
    wheel = next((ROOT / "build" / "wheels").glob("numpy-*.whl")).name
    with playwright.chromium.launch_persistent_context(profile, **chromium_options()) as context:
        page = context.new_page()
        page.goto(site.url)
        # The browser's own start-up is no part of either figure.
        page.wait_for_timeout(1500)
        site.requests.clear()
        result, milliseconds = page.evaluate(
            f"""async (wheel) => {{
                const start = performance.now();
                {script}
                return [result, performance.now() - start];
            }}""",
            f"/build/wheels/{wheel}",
        )
        assert result == 45
        if then:
            page.evaluate(then)
        # Lets the browser write its caches.
        page.wait_for_timeout(1500)
        return milliseconds / 1000, {path for path in site.requests if "/tests/" not in path}


def gzipped_megabytes(files):
    return sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) / 1e6


def served(paths):
    return [
        Path(folder, path.removeprefix(prefix))
        for path in paths
        for prefix, folder in MOUNTS.items()
        if path.startswith(prefix)
    ]


def rows():
    first, repeat, fetched = {OURS: [], STOCK: []}, {OURS: [], STOCK: []}, {}
    with Site(headers={"Cache-Control": "max-age=86400"}) as site, sync_playwright() as playwright:
        for _ in range(ROUNDS):
            for script, then in ((OURS, WAIT_FOR_SNAPSHOT), (STOCK, None)):
                with tempfile.TemporaryDirectory() as profile:
                    seconds, fetched[script] = visit(playwright, site, profile, script, then)
                    first[script].append(seconds)
                    repeat[script].append(visit(playwright, site, profile, script)[0])

    def medians(times):
        return statistics.median(times[OURS]), statistics.median(times[STOCK])

    ours, stock = (gzipped_megabytes(served(fetched[script])) for script in (OURS, STOCK))
    yield "first visit, to the first NumPy result", STOCK_PEER, *medians(first), "s", 1 / 3
    yield "repeat visit, browser restarted", "stock, likewise", *medians(repeat), "s", 1 / 5
    yield "gzipped download, first visit", "stock, likewise", ours, stock, "MB", 1
    tfjs = ROOT / "node_modules" / "@tensorflow"
    for peer, files in {
        "onnxruntime-web, wasm backend": DIST.glob("onnxruntime-*"),
        "TF.js core and CPU backend": [
            tfjs / "tfjs-core" / "dist" / "tf-core.min.js",
            tfjs / "tfjs-backend-cpu" / "dist" / "tf-backend-cpu.min.js",
        ],
    }.items():
        yield "gzipped download, for context", peer, ours, gzipped_megabytes(files), "MB", None
