"""Time and bytes to the first NumPy result, beside stock Pyodide with the same NumPy wheel."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from tests.paths import DIST, PUBLISHED_NUMPY, ROOT
from tests.programs import chromium_options
from tests.site import MOUNTS, RemoteSite, Site, gzipped

ROUNDS = int(os.environ.get("ROUNDS", 3))
CACHEABLE = {"Cache-Control": "max-age=86400"}
PYDANTIC = ROOT / "build" / "pydantic"
STOCK_PEER = "stock `loadPyodide`, `loadPackage`, `import numpy`"
SOURCE = "import numpy as np\\ndef total(): return float(np.arange(10.0).sum())"
OURS = f"""
    const {{ load }} = await import("/dist/index.js");
    const result = (await (await load(options)).module("{SOURCE}")).total();"""
STOCK = f"""
    const {{ loadPyodide }} = await import("/node_modules/pyodide/pyodide.mjs");
    const pyodide = await loadPyodide();
    await pyodide.loadPackage(new URL(wheel, location).href);
    const result = pyodide.runPython("{SOURCE}\\ntotal()");"""
CANCEL = f"""
    const worker = await (await import("/dist/worker.js")).spawn();
    const py = await worker.module("{SOURCE}\\ndef spin():\\n    while True: pass");
    py.spin().catch(() => {{}});
    await new Promise((resolve) => setTimeout(resolve, 600));
    start = performance.now();
    worker.cancel();
    const result = await py.total();"""
# Every start links their module, so this times linking a copy of it.
KERNELS = f"""
    const rt = await (await import("/dist/index.js")).load({{ kernels: false, cache: false }});
    const result = (await rt.module("{SOURCE}")).total();
    const {{ FS, _api, runPython }} = rt.pyodide;
    FS.writeFile("/tmp/copy.so", FS.readFile("/opt/mstensor/mstensor/kernels/_simd.so"));
    start = performance.now();
    await _api.loadDynlib("/tmp/copy.so");
    runPython("import mstensor.kernels; mstensor.kernels.install()");"""
SNAPSHOT_STORED = "async () => { await (await import('/tests/e2e/helpers.js')).snapshotStored() }"
PACKAGES_STORED = "import('/tests/e2e/stored-packages.js').then((m) => m.packagesCompiled())"


def visit(playwright, site, profile, script, then=None, **options):
    """Starts a browser on `profile`; gives the seconds to the result, and the files waited for."""
    with playwright.chromium.launch_persistent_context(profile, **chromium_options()) as context:
        page = context.new_page()
        page.goto(site.url)
        # The browser's own start-up is no part of either figure.
        page.wait_for_timeout(1000)
        result, milliseconds, urls = page.evaluate(
            f"""async ([wheel, options]) => {{
                let start = performance.now();
                {script}
                const time = performance.now() - start;
                return [result, time, performance.getEntriesByType("resource").map((e) => e.name)];
            }}""",
            [f"/{PUBLISHED_NUMPY}", options],
        )
        assert result == 45
        if then:
            page.evaluate(then)
            # Lets the browser write its caches.
            page.wait_for_timeout(1000)
        return milliseconds / 1000, {urlsplit(url).path for url in urls}


def gzipped_megabytes(files):
    return sum(len(gzipped(file)) for file in files) / 1e6


def served(paths):
    return [
        Path(folder, path.removeprefix(prefix))
        for path in paths
        for prefix, folder in MOUNTS.items()
        if path.startswith(prefix)
    ]


def serve_pydantic(site):
    """Lists its wheels, and those that it needs, in an index on the site."""
    if not any(PYDANTIC.glob("*.whl")):
        target = ["--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"]
        download = [sys.executable, "-m", "pip", "download", "-q", "--only-binary=:all:"]
        subprocess.run([*download, *target, "-d", PYDANTIC, "pydantic==2.14.4"], check=True)
    for wheel in PYDANTIC.glob("*.whl"):
        name = wheel.name.partition("-")[0].replace("_", "-")
        link = f'<a href="{site.url}/build/pydantic/{wheel.name}">{wheel.name}</a>'
        site.answers[f"/simple/{name}/"] = (200, "text/html", link.encode())
    # With none of Pyodide's own builds on offer, they all come from that index.
    lock = json.loads((ROOT / "node_modules" / "pyodide" / "pyodide-lock.json").read_text())
    none = json.dumps(lock | {"packages": {}}).encode()
    site.answers["/none/pyodide-lock.json"] = (200, "application/json", none)
    return {"packages": ["pydantic"], "packageIndex": "/simple", "packageBaseUrl": "/none"}


def rows():
    times, fetched = defaultdict(list), {}
    with (
        Site(headers=CACHEABLE) as site,
        RemoteSite(20, 0.04, headers=CACHEABLE) as remote,
        sync_playwright() as playwright,
    ):
        pydantic = serve_pydantic(site)

        def measure(name, *arguments, **options):
            seconds, paths = visit(playwright, *arguments, **options)
            times[name].append(seconds)
            return paths

        for turn in range(ROUNDS):
            with tempfile.TemporaryDirectory() as profile:
                fetched[OURS] = measure("first", site, profile, OURS, SNAPSHOT_STORED)
                measure("repeat", site, profile, OURS)
                measure("cancel", site, profile, CANCEL)
                measure("kernels", site, profile, KERNELS)
                # Installing is slow, so one profile has all of these turns.
                if turn == 0:
                    visit(playwright, site, profile, OURS, PACKAGES_STORED, **pydantic)
                    for _ in range(ROUNDS):
                        measure("pydantic", site, profile, OURS, **pydantic)
            with tempfile.TemporaryDirectory() as profile:
                fetched[STOCK] = measure("stock first", site, profile, STOCK, "0")
                measure("stock repeat", site, profile, STOCK)
        megabytes = {script: gzipped_megabytes(served(fetched[script])) for script in fetched}
        # The link sets most of this time, so once is enough.
        for name, script in [("remote", OURS), ("stock remote", STOCK)]:
            with tempfile.TemporaryDirectory() as profile:
                measure(name, remote, profile, script)

    median = {name: statistics.median(each) for name, each in times.items()}
    ours, repeat = megabytes[OURS], median["repeat"]
    yield (
        "gzipped bytes that a first result waits for",
        "stock",
        ours,
        megabytes[STOCK],
        "MB",
        7.5 / megabytes[STOCK],
    )
    for measured, name, target in [
        ("first visit, to the first NumPy result", "first", 1 / 3.5),
        ("first visit at 20 Mbit/s with 40 ms of latency", "remote", 1 / 2),
        ("repeat visit, browser restarted", "repeat", 1 / 7),
    ]:
        yield measured, STOCK_PEER, median[name], median[f"stock {name}"], "s", target
    yield "from `cancel()` to the next result", "our repeat visit", median["cancel"], repeat, "s", 1
    added = median["pydantic"] - repeat
    yield "what pydantic adds to a repeat visit", "our repeat visit", added, repeat, "s", 0.5
    kernels = 1000 * median["kernels"]
    yield "linking and installing the kernels, with no snapshot", "the limit", kernels, 30, "ms", 1
    tfjs = ROOT / "node_modules" / "@tensorflow"
    for peer, files in {
        "onnxruntime-web, wasm backend": DIST.glob("onnxruntime-*"),
        "TF.js core and CPU backend": [
            tfjs / "tfjs-core" / "dist" / "tf-core.min.js",
            tfjs / "tfjs-backend-cpu" / "dist" / "tf-backend-cpu.min.js",
        ],
    }.items():
        yield "gzipped download, for context", peer, ours, gzipped_megabytes(files), "MB", None
