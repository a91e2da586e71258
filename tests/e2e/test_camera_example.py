"""examples/camera, on Chromium's fake camera."""

from contextlib import closing

import numpy as np
from playwright.sync_api import expect

from tests.e2e.tab import Tab
from tests.paths import ROOT
from tests.programs import chromium_options

FAKE_CAMERA = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
# Waits until the canvas has shown that many different pictures, and gives the last one's pixels.
WATCH = """
const canvas = document.querySelector("canvas");
const [seen, read] = [new Set(), () => canvas.getContext("2d").getImageData(0, 0, 640, 480).data];
for (let round = 0; round < 1200 && seen.size < 4; round++) {
    await sleep(50);
    seen.add(canvas.toDataURL());
}
return [seen.size, canvas.width, canvas.height, hex(read())];
"""


def test_it_shows_the_camera_through_each_filter(browser, site):
    site.mounts["/examples/"] = ROOT / "examples"
    options = chromium_options()
    options["args"] += FAKE_CAMERA
    with closing(browser.browser_type.launch(**options)) as with_camera:
        tab = Tab(with_camera.new_page(), f"{site.url}/examples/camera/index.html")
        expect(tab.page.get_by_role("status")).to_have_text("Live.", timeout=120_000)
        usual = {}
        for name in ("edges", "invert"):
            tab.page.get_by_label("Filter", exact=False).first.select_option(name)
            *counts, pixels = tab(WATCH)
            assert counts == [4, 640, 480]
            image = np.frombuffer(bytes.fromhex(pixels), np.uint8).reshape(-1, 4)
            assert image[:, :3].std(axis=0).max() > 0
            usual[name] = np.median(image, axis=0).tolist()
        tab.check_console()
    # The fake picture is mostly a flat green.
    assert usual["edges"] == [0, 0, 0, 255]
    red, green, blue, _ = usual["invert"]
    assert min(red, blue) > 240 > green
