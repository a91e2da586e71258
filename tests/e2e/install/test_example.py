"""examples/digits, built against the tarball, and the same pipeline on the desktop."""

import json
import shutil
import sys

import pytest

from tests.e2e.install.commands import NODE_BIN, run
from tests.e2e.tab import Tab
from tests.paths import ROOT
from tests.site import Site

EXAMPLE = ROOT / "examples" / "digits"
PHOTO = EXAMPLE / "public" / "sample.png"
WRITTEN = "2740"


@pytest.fixture
def built(app, tmp_path):
    shutil.copytree(
        EXAMPLE, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("node_modules")
    )
    modules = tmp_path / "node_modules"
    modules.mkdir()
    for name, project in (("mstensor", app), ("onnxruntime-web", ROOT)):
        (modules / name).symlink_to(project / "node_modules" / name)
    run(NODE_BIN / "vite", "build", cwd=tmp_path)
    return tmp_path / "dist"


def test_the_page_reads_what_the_desktop_reads(built, page):
    command = [sys.executable, "-m", "digit_reader", "public/digits.onnx", PHOTO]
    desktop = json.loads(run(*command, cwd=EXAMPLE, PYTHONPATH=str(ROOT / "py_src")))
    assert "".join(str(each["digit"]) for each in desktop) == WRITTEN

    with Site({"/digits/": built}) as site:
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
