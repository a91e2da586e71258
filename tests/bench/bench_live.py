"""What signals, `latest`, a pool and frames cost in Chromium; live_jobs.js has the rows."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.programs import chromium_options
from tests.site import Site


@contextmanager
def live_jobs():
    with Site() as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(**chromium_options())
        page = browser.new_page()
        page.goto(site.url)
        yield browser, page.evaluate_handle("import('/tests/bench/live_jobs.js')")


def rows():
    with live_jobs() as (_, jobs):
        for name in ("signal", "overload", "pool", "frame", "write"):
            yield from jobs.evaluate(f"(jobs) => jobs.{name}Rows()")
