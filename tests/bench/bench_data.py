"""What getters, copies and calls cost in Chromium; data_moves.js has the rows."""

from playwright.sync_api import sync_playwright

from tests.paths import PUBLISHED_NUMPY
from tests.programs import chromium_options
from tests.site import Site

TFJS = ["tfjs-core/dist/tf-core.min.js", "tfjs-backend-cpu/dist/tf-backend-cpu.min.js"]


def rows():
    with Site() as site, sync_playwright() as playwright:
        page = playwright.chromium.launch(**chromium_options()).new_page()
        page.goto(site.url)
        for script in TFJS:
            page.add_script_tag(url=f"/node_modules/@tensorflow/{script}")
        return page.evaluate(
            "async (wheel) => (await import('/tests/bench/data_moves.js')).rows(wheel)",
            f"/{PUBLISHED_NUMPY}",
        )
