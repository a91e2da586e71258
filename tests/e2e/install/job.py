"""What each installed copy is given, and what it must give back; app/job.js is the other side."""

import numpy as np
from PIL import Image

from tests.e2e.tab import Tab
from tests.e2e.test_main_job import EDGES
from tests.paths import DATA, ROOT

PIXELS = np.asarray(Image.open(ROOT / "web" / "samples" / "photo.jpg").convert("RGBA").reduce(20))
MODEL = DATA / "models" / "mlp_fp32.ms"
TASK = {
    "source": EDGES,
    "shape": list(PIXELS.shape),
    "pixels": PIXELS.ravel().tolist(),
    "model": list(MODEL.read_bytes()),
    "input": np.load(MODEL.with_suffix(".in0.npy")).ravel().tolist(),
}


def check_edges(values):
    desktop = {}
    exec(EDGES, desktop)
    assert values == desktop["edges"](PIXELS).ravel().tolist()


def check_results(results, *runtimes):
    for runtime in runtimes:
        check_edges(results[runtime])
    assert results["tizen"] == [3, 2, 1, 1]
    recorded = np.load(MODEL.with_suffix(".out0.npy")).ravel()
    np.testing.assert_allclose(results["ohos"], recorded, rtol=1e-4, atol=1e-6)


def check_page(page, url):
    tab = Tab(page, url)
    page.wait_for_function("'run' in globalThis", timeout=120_000)
    check_results(page.evaluate("(task) => run(task)", TASK), "load", "spawn")
    tab.check_console()
