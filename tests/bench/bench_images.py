"""What turning a 1080p frame into a model's input costs in Chromium."""

import statistics
import time
from functools import partial

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from tests.paths import ROOT
from tests.programs import chromium_options
from tests.site import Site

TURNS = 31
WARM_UP = 5


def in_turns(*sides):
    """The median of the milliseconds that each side reports."""
    turns = [[side() for side in sides] for _ in range(WARM_UP + TURNS)]
    return [statistics.median(times) for times in zip(*turns[WARM_UP:], strict=True)]


def shrunk(frame):
    return frame.resize((224, 224), Image.Resampling.BILINEAR)


def time_pillow(frame):
    start = time.perf_counter()
    shrunk(frame)
    return (time.perf_counter() - start) * 1000


def rows():
    frame = Image.open(ROOT / "web" / "samples" / "photo.jpg").resize((1920, 1080))
    with Site() as site, sync_playwright() as playwright:
        site.answers["frame.rgba"] = (
            200,
            "application/octet-stream",
            frame.convert("RGBA").tobytes(),
        )
        page = playwright.chromium.launch(**chromium_options()).new_page()
        page.goto(site.url)
        jobs = page.evaluate_handle("import('/tests/bench/image_jobs.js')")
        assert jobs.evaluate("(jobs) => jobs.largestDifference()") < 1e-6
        assert jobs.evaluate("(jobs) => jobs.resizedBytes()") == np.ravel(shrunk(frame)).tolist()

        def job(name):
            return partial(jobs.evaluate, "(jobs, name) => jobs.time(name)", name)

        ours, loop, reusing = in_turns(job("normalise"), job("loop"), job("loopReusing"))
        measure = "1080p RGBA to normalised NCHW float32"
        yield measure, "a JavaScript loop", ours, loop, "ms", 1
        yield measure, "that loop, reusing its output array", ours, reusing, "ms", None
        ours, pillow = in_turns(job("resize"), partial(time_pillow, frame))
        yield "bilinear 1080p to 224 x 224", "desktop Pillow", ours, pillow, "ms", 10
