"""The guide's first pipeline, with its files and commands as they are printed."""

import os
import shutil
import sys

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.e2e.install import guide
from tests.e2e.install.commands import NODE_BIN, run, vite_dev_server
from tests.e2e.tab import Tab
from tests.paths import ROOT
from tests.site import Site

RENAMED = """
from helper import THRESHOLD
def find_edges(grey) -> object: return renamed(grey, THRESHOLD)"""


@pytest.fixture(scope="module")
def project(app, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    shutil.copytree(app / "node_modules", folder / "node_modules", symlinks=True)
    for name in ("vite", ".bin/tsc"):
        (folder / "node_modules" / name).symlink_to(ROOT / "node_modules" / name)
    run("npm", "init", "--yes", cwd=folder)
    guide.write_files(folder, "vite.config.mts", "pipeline.py", "index.html", "main.ts")
    return folder


def shell(commands, folder):
    """As if this checkout's Python package were installed."""
    path = os.pathsep.join([f"{sys.prefix}/bin", os.environ["PATH"]])
    script = f'mstensor() {{ python -m mstensor "$@"; }}\n{commands}'
    return run("sh", "-ec", script, cwd=folder, PATH=path, PYTHONPATH=str(ROOT / "py_src"))


def test_the_readmes_example(project, page):
    folder = project / "readme"
    guide.write_files(folder, "pipeline.py", "main.ts", page=ROOT / "README.md")
    guide.write_files(folder, "vite.config.mts", "index.html")
    run(NODE_BIN / "vite", "build", cwd=folder)
    with Site({"/": folder / "dist"}) as site:
        logged = page.expect_console_message(lambda each: each.type == "log", timeout=120_000)
        with logged as message:
            page.goto(site.url)
    assert message.value.text == "0.5,0.5"


def test_the_example_of_the_page_on_types(project):
    page, folder = ROOT / "docs" / "types.md", project / "types"
    guide.write_files(folder, "pipeline.py", "main.ts", page=page)
    shell(guide.commands("mstensor types", page), folder)
    run(NODE_BIN / "tsc", "--noEmit", "--types", "vite/client", "main.ts", cwd=folder)
    run(NODE_BIN / "vite", "build", "--ssr=main.ts", cwd=folder)
    # Its last line is the slip that the types catch.
    with pytest.raises(AssertionError, match=r"py\.typo\(1, 2, 3\)"):
        run("node", *(folder / "dist").glob("main.*js"), cwd=folder)


def test_the_check_passes(project):
    report = shell(guide.commands("mstensor check"), project)
    assert "the same result" in report
    assert "picture" in report


def test_the_page_finds_the_desktops_edges_and_reloads_its_python(project, page):
    photo, pipeline = project / "photo.png", project / "pipeline.py"
    grey = Image.open(ROOT / "web" / "samples" / "photo.jpg").convert("L").reduce(4)
    grey.save(photo)
    source, desktop = pipeline.read_text(), {}
    exec(source, desktop)

    def check_shown(threshold):
        share = desktop["find_edges"](np.float32(grey) * np.float32(1 / 255), threshold).share
        expect(page.locator("output")).to_have_text(f"{share:.0%} edges", timeout=120_000)
        return share

    (project / "favicon.ico").touch()
    with vite_dev_server(project) as url:
        # The types are there before any page has asked for the module.
        shell(guide.commands("tsc"), project)
        tab = Tab(page, url)
        page.locator("input").set_input_files(photo)
        first = check_shown(0.05)
        # A reload of the whole page would lose the photo.
        pipeline.write_text(source.replace("= 0.05", "= 0.01"))
        assert check_shown(0.01) > first + 0.05
        tab.check_console()

        tab.expect_errors("500|Failed to reload|not valid Python")
        pipeline.write_text(f"{source}\ndef broken(")
        expect(page.locator("vite-error-overlay")).to_contain_text(
            "not valid Python", timeout=60_000
        )
        # The module that the next save imports does not exist until after it.
        pipeline.write_text(source.replace("def find_edges", "def renamed") + RENAMED)
        (project / "helper.py").write_text("THRESHOLD = 0.1")
        check_shown(0.1)
        (project / "helper.py").write_text("THRESHOLD = 0.02")
        check_shown(0.02)
        tab.check_console()
    with pytest.raises(AssertionError, match="'share' does not exist on type"):
        run(NODE_BIN / "tsc", "--noEmit", "main.ts", cwd=project)
    pipeline.write_text(source)
