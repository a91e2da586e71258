"""Runtimes are booted once and shared. Each test must leave no handle and no console error."""

import subprocess

import pytest

from tests.e2e.firefox import FirefoxTab, launched
from tests.e2e.tab import Tab
from tests.paths import ROOT
from tests.programs import chromium_options
from tests.site import Site

# Each kind of start: its function, and the earlier visit whose snapshot it restores.
STARTS = {
    "cold": ("load", None),
    "snapshot": ("load", "cold"),
    "worker": ("spawn", "cold"),
    "firefox": ("load", None),
    "firefox-worker": ("spawn", "firefox"),
}


@pytest.fixture(scope="session", autouse=True)
def fresh_build():
    subprocess.run(["make", "--silent", "build"], cwd=ROOT, check=True)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return browser_type_launch_args | chromium_options()


@pytest.fixture(scope="session")
def shared_site():
    with Site() as site:
        yield site


@pytest.fixture(scope="session")
def firefox_browser():
    with launched() as browser:
        yield browser


@pytest.fixture(scope="session")
def shared_tab(request, browser, shared_site):
    """Gives the tab whose `rt` had one of the kinds of start in STARTS."""
    context = browser.new_context()
    tabs = {}

    def get(kind):
        if kind not in tabs:
            start, first_visit = STARTS[kind]
            if first_visit:
                get(first_visit)("await snapshotStored()")
            if kind.startswith("firefox"):
                tab = FirefoxTab(request.getfixturevalue("firefox_browser"), shared_site.url)
            else:
                tab = Tab(context.new_page(), shared_site.url)
            restored = tab(
                f"""globalThis.rt = await {start}();
                globalThis.counter = await census(rt);
                return counter.was_restored();"""
            )
            assert restored == bool(first_visit)
            tabs[kind] = tab
        return tabs[kind]

    yield get
    context.close()


def checked(tab):
    before = tab("return counter.live()")
    yield tab
    after = tab("return counter.live()")
    tab.check_console()
    assert all(after[kind] <= before[kind] for kind in after), f"leaked: {before} -> {after}"


@pytest.fixture(params=["cold", "snapshot", "firefox"])
def js(request, shared_tab):
    """`rt` from load(), after each kind of start."""
    yield from checked(shared_tab(request.param))


@pytest.fixture(params=list(STARTS))
def any_js(request, shared_tab):
    """`rt` from load() and from spawn(), so the script awaits whatever runs Python."""
    yield from checked(shared_tab(request.param))


@pytest.fixture(params=["cold", "snapshot", "worker"])
def gc_js(request, shared_tab):
    """`any_js` in Chromium alone, which lets a script run the collector."""
    yield from checked(shared_tab(request.param))


@pytest.fixture
def page_js(shared_tab):
    """`rt` from load(), for what does not depend on the kind of start."""
    yield from checked(shared_tab("snapshot"))


@pytest.fixture
def worker_js(shared_tab):
    """`rt` from spawn()."""
    yield from checked(shared_tab("worker"))


@pytest.fixture
def spare_tab(shared_tab, shared_site):
    """A new tab with nothing loaded, whose runtimes start quickly and may be ruined."""
    page = shared_tab("snapshot").page.context.new_page()
    tab = Tab(page, shared_site.url)
    yield tab
    page.close()
    tab.check_console()


@pytest.fixture
def site():
    """A server of the test's own, and so an origin with empty storage."""
    with Site() as site:
        yield site


@pytest.fixture
def visit(context, site):
    """Opens a tab on `site`."""
    tabs = []

    def open_tab(path="/"):
        tabs.append(Tab(context.new_page(), site.url + path))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.check_console()
