"""The tarball in Next.js and React, with the guide's recipes and no configuration file."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.e2e.install import guide
from tests.e2e.install.commands import npm_install, run, server, vite_dev_server
from tests.e2e.install.job import check_page
from tests.e2e.tab import Tab

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def project(tarball, tmp_path_factory):
    folder = tmp_path_factory.mktemp("frameworks")
    shutil.copytree(HERE / "frameworks", folder, dirs_exist_ok=True)
    for name in ("job.js", "page.js"):
        shutil.copy(HERE / "app" / name, folder)
    guide.write_files(folder, "stats.py", "median.jsx")
    npm_install(tarball, folder)
    run("sh", "-ec", guide.commands("mstensor build"), cwd=folder)
    yield folder
    shutil.rmtree(folder)


def check_median(page, url):
    tab = Tab(page, url)
    expect(page.locator("output")).to_have_text("The median is 2", timeout=120_000)
    tab.check_console()


@pytest.mark.parametrize("bundler", ["turbopack", "webpack"])
def test_next_in_production(project, bundler, page):
    program = project / "node_modules" / ".bin" / "next"
    run(program, "build", f"--{bundler}", cwd=project)
    with server(program, "start", "--hostname=127.0.0.1", cwd=project) as url:
        check_page(page, f"{url}job")
        check_median(page, url)


def test_strict_mode_mounts_twice(project, page):
    with vite_dev_server(project) as url:
        check_median(page, url)
        assert page.evaluate("mounts") == 2
