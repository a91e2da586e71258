"""Runtimes are booted once and shared. Each test must leave no handle and no console error."""

import fcntl
import subprocess
from contextlib import closing, contextmanager

import pytest

from tests.e2e import firefox, webkit
from tests.e2e.starts import ONE_FOR_EACH_BROWSER, STARTS, kind_for, kinds
from tests.e2e.tab import Tab
from tests.paths import ROOT
from tests.programs import chromium_options
from tests.site import Site

# Any test may have been there before. And a driven WebKit empties a cache that no page has open.
FIRST_VISIT = """await caches.delete("mstensor-snapshot");
    globalThis.snapshotCache = await caches.open("mstensor-snapshot");"""


@pytest.fixture(scope="session", autouse=True)
def fresh_build():
    with (ROOT / "Makefile").open() as makefile:
        # Of pytest-xdist's workers, one builds. The others wait, and find nothing left to do.
        fcntl.flock(makefile, fcntl.LOCK_EX)
        subprocess.run(["make", "--silent", "build"], cwd=ROOT, check=True)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return browser_type_launch_args | chromium_options()


@pytest.fixture(scope="session")
def shared_site():
    with Site() as site:
        yield site


@pytest.fixture(scope="session")
def chromium_tabs(browser):
    context = browser.new_context()
    yield lambda url: Tab(context.new_page(), url)
    context.close()


@pytest.fixture(scope="session")
def firefox_tabs():
    with firefox.launched() as browser:
        yield lambda url: firefox.FirefoxTab(browser, url)


@pytest.fixture(scope="session")
def webkit_tabs():
    with webkit.launched() as browser:
        yield lambda url: webkit.WebKitTab(browser, url)


@pytest.fixture(scope="session")
def new_tab(request, browser_name):
    """Opens a URL in the browser of a kind of start. A browser starts when it is first needed.

    Asking for `browser_name` makes Playwright's `browser` the one that other tests use too.
    """
    return lambda kind, url: request.getfixturevalue(f"{STARTS[kind].browser}_tabs")(url)


@pytest.fixture(scope="session")
def shared_tab(new_tab, shared_site):
    """Gives the tab whose `rt` had one of the kinds of start in STARTS."""
    tabs = {}

    def get(kind):
        if kind not in tabs:
            start = STARTS[kind]
            if start.first_visit:
                get(start.first_visit)("await snapshotStored()")
            tab = new_tab(kind, shared_site.url)
            if not start.first_visit:
                tab(FIRST_VISIT)
            restored = tab(
                f"""globalThis.rt = await {start.function}();
                globalThis.counter = await census(rt);
                return counter.was_restored();"""
            )
            assert restored == bool(start.first_visit)
            tabs[kind] = tab
        return tabs[kind]

    return get


def checked(tab):
    before = tab("return counter.live()")
    yield tab
    after = tab("return counter.live()")
    tab.check_console()
    assert all(after[kind] <= before[kind] for kind in after), f"leaked: {before} -> {after}"


@pytest.fixture(params=kinds(function="load"))
def js(request, shared_tab):
    """`rt` from load(), after each kind of start."""
    yield from checked(shared_tab(request.param))


@pytest.fixture(params=list(STARTS))
def any_js(request, shared_tab):
    """`rt` from load() and from spawn(), so the script awaits whatever runs Python."""
    yield from checked(shared_tab(request.param))


@pytest.fixture(params=kinds(browser="chromium"))
def gc_js(request, shared_tab):
    """`any_js` in Chromium alone, which lets a script run the collector."""
    yield from checked(shared_tab(request.param))


@pytest.fixture
def page_js(shared_tab, pytestconfig):
    """`rt` from load(), for what does not depend on the kind of start."""
    yield from checked(shared_tab(kind_for("page_js", pytestconfig)))


@pytest.fixture
def worker_js(shared_tab, pytestconfig):
    """`rt` from spawn()."""
    yield from checked(shared_tab(kind_for("worker_js", pytestconfig)))


@pytest.fixture(scope="session")
def repeat_visit(shared_tab, new_tab, shared_site):
    """Opens a tab with nothing loaded, whose runtimes start quickly and may be ruined."""

    @contextmanager
    def opened(kind, path="/"):
        shared_tab(kind)("await snapshotStored()")
        with closing(new_tab(kind, shared_site.url + path)) as tab:
            yield tab
        tab.check_console()

    return opened


@pytest.fixture
def spare_tab(repeat_visit, pytestconfig):
    with repeat_visit(kind_for("spare_tab", pytestconfig)) as tab:
        yield tab


@pytest.fixture(params=ONE_FOR_EACH_BROWSER)
def any_spare_tab(request, repeat_visit):
    """`spare_tab` in each browser."""
    with repeat_visit(request.param) as tab:
        yield tab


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
