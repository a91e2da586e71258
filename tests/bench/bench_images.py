"""What resizing, and turning a frame into a model's input, cost in Chromium."""

import statistics
import subprocess
import time
from functools import partial

import cv2
import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from tests.paths import ROOT
from tests.programs import chromium_options
from tests.site import Site

TURNS = 31
WARM_UP = 5
FLAGS = {"nearest": cv2.INTER_NEAREST, "bilinear": cv2.INTER_LINEAR, "bicubic": cv2.INTER_CUBIC}
# A source's shape and dtype, the new size, and the methods.
RESIZES = [
    ((1080, 1920, 3), "uint8", (640, 640), FLAGS),
    ((1080, 1920, 3), "uint8", (224, 224), FLAGS),
    ((480, 640, 3), "uint8", (1280, 960), ["bilinear"]),
    ((1080, 1920), "uint8", (640, 640), ["bilinear"]),
    ((160, 160), "float32", (640, 640), ["bilinear"]),
    ((160, 160, 32), "float32", (320, 320), ["bilinear", "bicubic"]),
    ((160, 160), "int32", (640, 640), ["nearest"]),
]
# Both sides run this. A page's clock is coarse, so a turn is several calls.
TIMER = """
import time
import numpy as np
from mstensor import ops

def resize(image, size, method):
    return ops.resize(image, size, method, antialias=False)

def prepare(shape, dtype):
    global image
    image = np.random.default_rng(0).integers(0, 256, shape).astype(dtype)

def turn(size, method):
    start = time.perf_counter()
    for _ in range(5):
        resize(image, size, method)
    return (time.perf_counter() - start) * 200
"""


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


def opencv_rows(jobs):
    cv2.setNumThreads(1)
    desktop = {}
    exec(TIMER, desktop)
    desktop["resize"] = lambda image, size, method: cv2.resize(
        image, size, interpolation=FLAGS[method]
    )
    py = jobs.evaluate_handle("(jobs, source) => jobs.module(source)", TIMER)
    for shape, dtype, size, methods in RESIZES:
        desktop["prepare"](shape, dtype)
        py.evaluate("(py, args) => py.prepare(...args)", [shape, dtype])
        for method in methods:
            ours, theirs = in_turns(
                partial(py.evaluate, "(py, args) => py.turn(...args)", [size, method]),
                partial(desktop["turn"], size, method),
            )
            measure = f"{method}, no antialiasing: {dtype} {list(shape)} to {size[0]} x {size[1]}"
            yield measure, "desktop OpenCV, one thread", ours, theirs, "ms", 3


def memory_row(browser, jobs, frames="letterboxed 720p frames"):
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    command = ["ps", "-o", "rss=", "-p", ",".join(str(each["id"]) for each in processes)]
    megabytes = []
    for _ in range(100):
        jobs.evaluate("(jobs) => jobs.play(100)")
        megabytes.append(sum(map(int, subprocess.check_output(command).split())) / 1024)
    first, last = statistics.median(megabytes[:10]), statistics.median(megabytes[-10:])
    measure = f"the browser's memory in the last 1,000 of 10,000 {frames}"
    return measure, "in the first 1,000", last, first, "MB", 1.1


def rows():
    frame = Image.open(ROOT / "web" / "samples" / "photo.jpg").resize((1920, 1080))
    with Site() as site, sync_playwright() as playwright:
        site.answers["frame.rgba"] = (
            200,
            "application/octet-stream",
            frame.convert("RGBA").tobytes(),
        )
        browser = playwright.chromium.launch(**chromium_options())
        page = browser.new_page()
        page.goto(site.url)
        jobs = page.evaluate_handle("import('/tests/bench/image_jobs.js')")
        assert jobs.evaluate("(jobs) => jobs.largestDifference()") < 1e-6
        assert jobs.evaluate("(jobs) => jobs.resizedBytes()") == np.ravel(shrunk(frame)).tolist()

        def job(*args):
            return partial(jobs.evaluate, "(jobs, args) => jobs.time(...args)", args)

        ours, loop, reusing = in_turns(job("normalise"), job("loop"), job("loopReusing"))
        measure = "1080p RGBA to normalised NCHW float32"
        yield measure, "a JavaScript loop", ours, loop, "ms", 1
        yield measure, "that loop, reusing its output array", ours, reusing, "ms", 0.6
        ours, pillow = in_turns(job("resize"), partial(time_pillow, frame))
        yield "bilinear 1080p to 224 x 224", "desktop Pillow", ours, pillow, "ms", 1.5
        for format in ("I420", "RGBA", "canvas"):
            measure = f"720p {format} VideoFrame to a normalised 640 x 640 letterbox"
            smooth, plain, drawn = in_turns(
                job("letterbox", format, True), job("letterbox", format, False), job("draw", format)
            )
            yield measure, "drawImage and getImageData", smooth, drawn, "ms", 3
            yield f"{measure}, no antialiasing", "drawImage and getImageData", plain, drawn, "ms", 3
        yield from opencv_rows(jobs)
        yield memory_row(browser, jobs)
