"""One workbench serves most tests, and is tidied after each. It is served under a sub-path."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.e2e.tab import Tab
from tests.e2e.workbench.driver import MODELS, Workbench
from tests.paths import DIST, ROOT
from tests.site import Site

PATIENCE_MS = 120_000


@pytest.fixture(scope="package")
def own_folder(tmp_path_factory):
    """The files beside a user's own page."""
    folder = tmp_path_factory.mktemp("own")
    (folder / "index.html").write_text('<!doctype html><link rel="icon" href="data:,">')
    for path in [ROOT / "web/samples/photo.jpg", ROOT / "web/samples/digits.ms", *MODELS.glob("*")]:
        shutil.copy(path, folder)
    return folder


@pytest.fixture(scope="package")
def host(own_folder):
    with Site({"/some/path/": DIST, "/own/": own_folder}) as site:
        yield site


@pytest.fixture(scope="package")
def profile(browser):
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(PATIENCE_MS)
    expect.set_options(timeout=PATIENCE_MS)
    yield context
    expect.set_options(timeout=None)
    context.close()


@pytest.fixture(scope="package")
def shared_workbench(profile, host):
    workbench = Workbench(profile.new_page(), f"{host.url}/some/path/workbench/")
    workbench.settle()
    workbench.tidy()
    return workbench


@pytest.fixture
def workbench(shared_workbench):
    # Chromium gives a tab in the background one frame a second.
    shared_workbench.page.bring_to_front()
    yield shared_workbench
    shared_workbench.tidy()
    shared_workbench.check_console()


@pytest.fixture
def phone(workbench):
    desktop = workbench.page.viewport_size
    workbench.page.set_viewport_size({"width": 390, "height": 750})
    yield workbench
    workbench.page.set_viewport_size(desktop)


@pytest.fixture
def laptop(workbench):
    desktop = workbench.page.viewport_size
    workbench.page.set_viewport_size({"width": 1280, "height": 720})
    yield workbench
    workbench.page.set_viewport_size(desktop)


@pytest.fixture
def newcomer(profile, host):
    """Opens a workbench with no stored code, and returns while it starts."""
    page, opened = profile.new_page(), []
    page.goto(f"{host.url}/own/")
    page.evaluate("localStorage.clear()")

    def arrive():
        opened.append(Workbench(page, f"{host.url}/some/path/workbench/"))
        return opened[-1]

    arrive.page = page
    yield arrive
    page.close()
    for each in opened:
        each.check_console()


@pytest.fixture(scope="package")
def own_page(profile, host):
    """Runs a snippet as a module of another page, and returns the value of an expression."""
    tab = Tab(profile.new_page(), f"{host.url}/own/")

    def run(snippet, expression):
        for name, entry in (("mstensor", "index"), ("mstensor/ohos", "ohos")):
            snippet = snippet.replace(f'from "{name}"', f'from "{host.url}/some/path/{entry}.js"')
        value = tab.page.evaluate(
            """async (source) => {
                const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
                return (await import(url)).default;
            }""",
            f"{snippet}\nexport default {expression};",
        )
        tab.check_console()
        return value

    return run
