"""examples/digits, built against the tarball, and the same pipeline on the desktop."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.e2e.install.commands import NODE_BIN, run
from tests.e2e.tab import Tab
from tests.paths import ROOT
from tests.site import Site

EXAMPLE = ROOT / "examples" / "digits"
PHOTO = EXAMPLE / "public" / "sample.png"
WRITTEN = "2740"


@pytest.fixture
def installed(app, tmp_path):
    shutil.copytree(
        EXAMPLE, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("node_modules")
    )
    modules = tmp_path / "node_modules"
    modules.mkdir()
    (modules / "mstensor").symlink_to(app / "node_modules" / "mstensor")
    return tmp_path


def test_it_passes_the_check(installed):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    report = run("npm", "run", "check", cwd=installed, PATH=path, PYTHONPATH=str(ROOT / "py_src"))
    assert "the same result" in report
    assert f"result[{len(WRITTEN) - 1}].probability" in report


def test_the_page_reads_what_the_desktop_reads(installed, page):
    run(NODE_BIN / "vite", "build", cwd=installed)
    command = [sys.executable, "-m", "digit_reader", PHOTO]
    desktop = json.loads(run(*command, cwd=EXAMPLE, PYTHONPATH=str(ROOT / "py_src")))
    assert "".join(str(each["digit"]) for each in desktop) == WRITTEN

    with Site({"/digits/": installed / "dist"}) as site:
        tab = Tab(page, f"{site.url}/digits/")

        def shown(role):
            page.locator("main[aria-busy=false]").wait_for(timeout=300_000)
            return page.get_by_role(role).text_content()

        assert shown("status") == WRITTEN
        page.get_by_label("Photo").set_input_files(EXAMPLE / "package.json")
        assert 'can decode, got "package.json"' in shown("status")
        page.get_by_label("Photo").set_input_files(PHOTO)
        in_page = json.loads(shown("code"))
        tab.check_console()

    # NumPy's steps agree exactly. ONNX Runtime's wasm and native kernels round differently.
    assert in_page == [
        each | {"probability": pytest.approx(each["probability"], abs=1e-5)} for each in desktop
    ]
