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

RECIPES = ["in-worker.ts", "with-package.ts"]


@pytest.fixture(scope="module")
def project(app, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    shutil.copytree(app / "node_modules", folder / "node_modules", symlinks=True)
    for name in ("vite", ".bin/tsc"):
        (folder / "node_modules" / name).symlink_to(ROOT / "node_modules" / name)
    run("npm", "init", "--yes", cwd=folder)
    guide.write_files(folder, "pipeline.py", "index.html", "main.ts", *RECIPES)
    (folder / "my_package").mkdir()
    (folder / "my_package" / "__init__.py").write_text("from .parts import answer")
    (folder / "my_package" / "parts.py").write_text("def answer(): return 42")
    # A page tells Vite what the recipes import. Finding that out later would make it reload.
    scripts = [f'<script type="module" src="{name}"></script>' for name in RECIPES]
    (folder / "recipes.html").write_text("".join(scripts))
    return folder


def shell(commands, folder):
    """As if this checkout's Python package were installed."""
    path = os.pathsep.join([f"{sys.prefix}/bin", os.environ["PATH"]])
    script = f'mstensor() {{ python -m mstensor "$@"; }}\n{commands}'
    return run("sh", "-ec", script, cwd=folder, PATH=path, PYTHONPATH=str(ROOT / "py_src"))


def test_the_types_accept_the_page_and_catch_a_slip(project):
    shell(guide.commands("mstensor types") + guide.commands("tsc"), project)
    run(NODE_BIN / "tsc", "--noEmit", *RECIPES, cwd=project)
    slip = (project / "main.ts").read_text().replace("find_edges(", "find_edge(")
    (project / "slip.ts").write_text(slip)
    with pytest.raises(AssertionError, match="'find_edge' does not exist"):
        run(NODE_BIN / "tsc", "--noEmit", "slip.ts", cwd=project)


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
        tab = Tab(page, url)
        page.locator("input:enabled").set_input_files(photo, timeout=120_000)
        first = check_shown(0.05)
        # A reload of the whole page would lose the photo.
        pipeline.write_text(source.replace("= 0.05", "= 0.01"))
        second = check_shown(0.01)
        assert second > first + 0.05

        in_worker = """async () => (await import("/in-worker.ts"))
            .edgeShare(document.querySelector("input").files[0])"""
        assert page.evaluate(in_worker) == pytest.approx(second, abs=1e-3)
        assert page.evaluate("async () => (await import('/with-package.ts')).py.answer()") == 42
        tab.check_console()
