"""A photograph goes in with setData, through NumPy, and comes out as it does on a desktop."""

import numpy as np
from PIL import Image

from tests.paths import ROOT

EDGES = """
import numpy as np

def edges(rgba):
    grey = (rgba[..., :3] * np.float32([0.299, 0.587, 0.114])).sum(axis=-1)
    dy, dx = np.gradient(grey)
    return np.sqrt(dx * dx + dy * dy)
"""


def test_a_photo_gives_the_desktops_bytes(any_js):
    pixels = np.asarray(Image.open(ROOT / "web" / "samples" / "photo.jpg").convert("RGBA"))
    desktop = {}
    exec(EDGES, desktop)
    expected = desktop["edges"](pixels)

    shape, dtype, data = any_js(
        """using photo = rt.tensor({ name: "photo", shape, dtype: "uint8" });
        photo.setData(unhex(pixels));
        using py = await rt.module(source);
        using result = await py.edges(photo);
        return [result.shape, dtypeName(result), hex(result.getData())];""",
        shape=list(pixels.shape),
        pixels=pixels.tobytes().hex(),
        source=EDGES,
    )

    assert (tuple(shape), dtype) == (expected.shape, "float32")
    assert expected.max() > 50
    assert bytes.fromhex(data) == expected.tobytes()
