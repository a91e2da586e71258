"""Each image kernel gives the bytes of its NumPy twin, in every browser and on the desktop."""

import pytest

from tests.e2e.starts import ONE_FOR_EACH_BROWSER

CASES = """
import hashlib
import numpy as np
from mstensor import Tensor, kernels, ops
from mstensor.ops.rgba import from_rgba

def results():
    random = np.random.default_rng(0)
    pick = lambda *choices: choices[random.integers(len(choices))]
    side = lambda: pick(1, 2, 3, 16, 150, *random.integers(1, 50, 6).tolist())
    for case in range(300):
        height, width = side(), side()
        options = {
            "size": (pick(side(), side(), width), pick(side(), side(), height)),
            "resample": pick("nearest", "bilinear", "bicubic"),
            "antialias": pick(True, False),
            "fit": pick("fill", "fill", "contain", "cover"),
            "pad": 114,
        }
        format = pick("NCHW", "NHWC")
        pixels = random.integers(0, 256, (height, width, 33), np.uint8)
        if case % 2:
            pixels = (pixels >> 7) * 255
        if case % 3 == 0:
            options |= {"channels": pick("RGB", "BGR", "RGBA", "L"), "mean": pick(None, 0.4)}
            options |= {"std": 0.3, "crop": pick(None, None, {"width": 1, "height": 1})}
            if pick(False, False, True):
                del options["size"], options["fit"], options["pad"]
            yield from_rgba(pixels[..., :4].copy(), format=format, **options)
            continue
        dtype = pick("uint8", "uint8", "float32")
        if options["resample"] == "nearest":
            dtype = pick(dtype, "int16", "int64")
        is_picture = dtype == "uint8" and options["antialias"]
        channels = pick(1, 3, 4) if is_picture else pick(1, 2, 3, 4, 5, 33)
        batch = np.stack([pixels, ~pixels])[..., :channels].astype(dtype)
        image = Tensor(batch.transpose(0, 3, 1, 2) if format == "NCHW" else batch, format=format)
        yield ops.resize(image, **options)
        if is_picture:
            yield ops.to_tensor(image, pick("NCHW", "NHWC"))

def digests():
    return [hashlib.sha256(each.numpy().tobytes()).hexdigest()[:8] for each in results()]

def digests_of_kernels():
    assert kernels.routine("resize_bytes")
    return digests()

def digests_of_twins():
    kernels.uninstall()
    try:
        return digests()
    finally:
        kernels.install()
"""


@pytest.fixture(scope="module")
def desktop():
    names = {}
    exec(CASES, names)
    return names["digests"]()


def digests(tab, function):
    script = "using py = await rt.module(source); return py[name]();"
    return tab(script, source=CASES, name=function)


@pytest.mark.parametrize("js", ONE_FOR_EACH_BROWSER, indirect=True)
def test_kernels_give_the_desktops_bytes(js, desktop):
    assert digests(js, "digests_of_kernels") == desktop


def test_twins_give_them_in_wasm_too(page_js, desktop):
    assert digests(page_js, "digests_of_twins") == desktop
