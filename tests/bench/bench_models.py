"""ResNet-18 and MobileNetV2 on mstensor/ohos, beside onnxruntime-web on the source ONNX and beside
native MindSpore Lite. Every engine has one thread.
"""

import statistics
import subprocess
import sys

import numpy as np
from playwright.sync_api import sync_playwright

from tests.model_cases import Case
from tests.oracles.lite import Lite
from tests.oracles.make_bench_models import FOLDER
from tests.paths import ROOT
from tests.programs import chromium_options
from tests.site import Site

MODELS = {"resnet18": "ResNet-18", "mobilenet_v2": "MobileNetV2"}
PREDICTIONS, LOADS, VISITS = 60, 11, 3
CREATE = "`InferenceSession.create`"
SIDES = ("ours", "theirs")


def make_models():
    """Gives the Python that has MindSpore Lite; None, with a reason, if there are no models."""
    found = subprocess.run(["scripts/find_lite.sh"], cwd=ROOT, stdout=subprocess.PIPE, text=True)
    if found.returncode:
        print(
            "Skipped the model benchmarks: their models come from MindSpore Lite 2.0.0's "
            "converter, which could not be installed. It needs Linux and Python 3.7.",
            file=sys.stderr,
        )
        return None
    python = found.stdout.strip()
    if not have_models():
        command = [sys.executable, "-m", "tests.oracles.make_bench_models", python]
        subprocess.run(command, cwd=ROOT, check=True)
    return python


def have_models():
    # That file is written last.
    return (FOLDER / "native.json").exists()


def rows():
    if not (python := make_models()):
        return
    with sync_playwright() as playwright, Site() as site, Lite(python) as lite:
        browser = playwright.chromium.launch(**chromium_options())
        for name, title in MODELS.items():
            with browser.new_context() as context:
                call = visit(context, site)
                yield from prediction_rows(call, lite, name, title)
                yield from loading_rows(call, site, name, title)
            ours, theirs = in_turns(VISITS, first_load, browser, site, name)
            measure = f"{title}: a page's first load, with fetching and starting the engine"
            yield measure, f"`import` and {CREATE}", ours, theirs, "ms", 2


def visit(context, site, with_python=True):
    """Opens a page, and gives a caller for the functions of model_turns.js."""
    page = context.new_page()
    page.goto(site.url)
    script = "async ([name, args]) => (await import('/tests/bench/model_turns.js'))[name](...args)"

    def call(name, *arguments):
        return page.evaluate(script, [name, list(arguments)])

    if with_python:
        call("startPython")
    return call


def in_turns(rounds, measure, *arguments, pick=statistics.median):
    """One time for each side. Who goes first alternates."""
    times = {side: [] for side in SIDES}
    for turn in range(rounds):
        for side in SIDES[:: -1 if turn % 2 else 1]:
            times[side].append(measure(side, *arguments))
    return [pick(each) for each in times.values()]


def prediction_rows(call, lite, name, title):
    path = FOLDER / f"{name}.ms"
    image, recorded = np.load(FOLDER / f"{name}.in0.npy"), np.load(FOLDER / f"{name}.out0.npy")
    nhwc, nchw = image.tobytes().hex(), image.transpose(0, 3, 1, 2).tobytes().hex()
    for scores in call("prepare", name, nhwc, nchw):
        Case(name, path, [image], [recorded]).check([np.float32([scores])])

    def predict(side):
        return call("predict", side)

    def native():
        return 1000 * lite.timed_run(path.read_bytes(), [image], PREDICTIONS)[1].min()

    before = native()
    # The work is the same each time, so the best is the one that was least disturbed.
    ours, theirs = in_turns(PREDICTIONS, predict, pick=min)
    yield f"{title}: `predict`", "onnxruntime-web's `run`", ours, theirs, "ms", 1.1
    yield f"{title}: `predict`", "native MindSpore Lite", ours, min(before, native()), "ms", None


def loading_rows(call, site, name, title):
    files = {"ours": FOLDER / f"{name}.ms", "theirs": FOLDER / f"{name}.onnx"}
    files = {side: path.read_bytes() for side, path in files.items()}

    def from_url(side):
        # A longer file is a new model, which no earlier load can stand in for.
        files[side] += bytes(side == "ours")
        site.answers["/served-model"] = (200, "application/octet-stream", files[side])
        return call("loadUrl", side, "/served-model")

    measures = {
        "`loadModelFromBuffer`, the same bytes again": lambda side: call("loadAgain", side),
        "`loadModelFromFile`, a new model": from_url,
    }
    for measure, action in measures.items():
        yield f"{title}: {measure}", CREATE, *in_turns(LOADS, action), "ms", 2


def first_load(side, browser, site, name):
    extension = "ms" if side == "ours" else "onnx"
    with browser.new_context() as context:
        return visit(context, site)("loadUrl", side, f"/build/bench-models/{name}.{extension}")
