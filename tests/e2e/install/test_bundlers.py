"""The tarball in bundled apps, none of which has a configuration file."""

from tests.e2e.install.commands import NODE_BIN, run, vite_dev_server
from tests.e2e.install.job import check_page
from tests.site import Site

SUB_PATH = "/apps/demo/"


def check_under_sub_path(page, folder):
    with Site({SUB_PATH: folder}) as site:
        check_page(page, site.url + SUB_PATH)


def test_vite_in_development(app, page):
    with vite_dev_server(app) as url:
        check_page(page, url)


def test_files_that_an_older_vite_has_left_behind_name_its_remedy(visit):
    tab = visit()
    tab.expect_errors("404")
    error = tab('return caught(() => load({ assets: "/node_modules/.vite/deps/" }))')
    assert 'optimizeDeps: { exclude: ["mstensor"] }' in error["message"]


def test_vite_in_production(app, page, tmp_path):
    run(NODE_BIN / "vite", "build", f"--base={SUB_PATH}", f"--outDir={tmp_path}", cwd=app)
    check_under_sub_path(page, tmp_path)


def test_webpack_in_production(app, page, tmp_path):
    output = [f"--output-path={tmp_path}", "--output-filename=page.js"]
    run(NODE_BIN / "webpack", "./page.js", "--mode=production", *output, cwd=app)
    html = (app / "index.html").read_text().replace('type="module"', "defer")
    (tmp_path / "index.html").write_text(html)
    check_under_sub_path(page, tmp_path)
