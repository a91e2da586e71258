"""A repeat visit, a worker, threads, a further model, a new shape, and `import onnxruntime`."""

import statistics

import numpy as np
from playwright.sync_api import sync_playwright

from tests.bench.bench_models import (
    CREATE,
    LOADS,
    MODELS,
    have_models,
    in_turns,
    make_models,
    visit,
)
from tests.ms_builder import Builder
from tests.paths import ROOT
from tests.programs import chromium_options
from tests.site import Site

VISITS, PREDICTIONS, SHAPES = 3, 15, 7
# Half of version 0.1.0's ratio to the same peer.
FROM_BUFFER = {"resnet18": 3.25, "mobilenet_v2": 2.05}
ISOLATED = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}
# A model, its input's shape, and how many runs are timed together.
FROM_PYTHON = {
    "MobileNetV2": ("/build/bench-models/mobilenet_v2.onnx", [1, 3, 224, 224], 1),
    "the digits example": ("/example/digits.onnx", [1, 28, 28, 1], 100),
}


def rows():
    if not (have_models() or make_models()):
        return
    with sync_playwright() as playwright, Site() as site, Site(headers=ISOLATED) as isolated:
        browser = playwright.chromium.launch(**chromium_options())
        for name, title in MODELS.items():
            yield repeat_visit(browser, site, name, title)
        yield stall(browser, site)
        for name, title in MODELS.items():
            with browser.new_context() as context:
                yield from further_model(visit(context, site), name, title)
        with browser.new_context() as context:
            call = visit(context, site)
            yield new_shape(call, site)
            yield from from_python(call, site)
        with browser.new_context() as context:
            call = visit(context, isolated)
            for name, title in MODELS.items():
                call("prepareThreads", name)
                yield f"{title}: `threadNum: 2`", "one thread", *predictions(call), "ms", 1 / 1.6


def predictions(call):
    # The work is the same each time, so the best is the one that was least disturbed.
    return in_turns(PREDICTIONS, lambda side: call("predict", side), pick=min)


def repeat_visit(browser, site, name, title):
    with browser.new_context() as context:

        def first_prediction(side):
            call = visit(context, site, with_python=False)
            milliseconds = call("firstPrediction", side, name)
            if side == "ours":
                call("waitUntilStored")
            context.pages[-1].close()
            return milliseconds

        in_turns(1, first_prediction)
        times = in_turns(VISITS, first_prediction)
    return f"{title}: a repeat visit's first prediction", "onnxruntime-web's", *times, "ms", 1.3


def stall(browser, site):
    def longest(side):
        with browser.new_context() as context:
            call = visit(context, site, with_python=False)
            return call("longestStall", side == "ours", "resnet18")

    measure = "ResNet-18: the page's longest stall in a first load and `predict`, `worker: true`"
    return measure, "without a worker", *in_turns(1, longest), "ms", None


def further_model(call, name, title):
    call("loadOnBothSides", name)
    measure = f"{title}: `loadModelFromBuffer`, a new model"
    ours, theirs = in_turns(LOADS, lambda side: call("loadNew", side))
    yield measure, CREATE, ours, theirs, "ms", FROM_BUFFER[name]
    copy = statistics.median(call("copyFile") for _ in range(LOADS))
    yield measure, "one copy of the file into fresh memory", ours, copy, "ms", None


def new_shape(call, site):
    builder, random = Builder(), np.random.RandomState(0)
    layer = builder.input(np.zeros((1, 1024), np.float32))
    for _ in range(8):
        layer = builder.node("MatMulFusion", layer, random.randn(1024, 1024).astype(np.float16))
    site.answers["/halves.ms"] = (200, "", builder.output("Abs", layer).to_bytes())
    times = in_turns(SHAPES, lambda side: call("newShape", side, "/halves.ms"))
    return "16 MB of float16: `predict` at a new shape", "loading it anew", *times, "ms", None


def from_python(call, site):
    site.mounts["/example/"] = next((ROOT / "examples" / "digits").rglob("digits.onnx")).parent
    for title, (url, shape, count) in FROM_PYTHON.items():
        call("preparePython", url, shape, count)
        times = [each / count for each in predictions(call)]
        yield f"{title}: Python's `session.run`", "onnxruntime-web's `run`", *times, "ms", 1.1
