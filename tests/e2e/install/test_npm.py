"""The npm package, from a tarball and from git."""

import json
import re
import shutil
import tarfile
from pathlib import Path

from tests.e2e.install.commands import NODE_BIN, run
from tests.e2e.install.job import TASK, check_results
from tests.paths import ROOT


def check_in_node(folder):
    check_results(json.loads(run("node", "node.js", cwd=folder, input=json.dumps(TASK))), "load")


def test_the_tarball_runs_in_node(app):
    check_in_node(app)


def test_the_tarball_holds_the_library_alone(tarball, app):
    with tarfile.open(tarball) as archive:
        paths = [Path(name).relative_to("package") for name in archive.getnames()]
    assert {path.parts[0] for path in paths} == {
        *("dist", "package.json", "README.md", "LICENSE", "NOTICE")
    }
    assert [path for path in paths if "workbench" in path.parts or path.name[0] == "."] == []
    assert [each.name for each in (app / "node_modules").glob("[!.]*")] == ["mstensor"]


def test_the_tarball_has_a_licence_for_all_that_it_bundles(app):
    dist = app / "node_modules" / "mstensor" / "dist"
    # esbuild heads each module with its path.
    code = "".join(script.read_text() for script in dist.glob("*.js"))
    bundled = set(re.findall(r"^// node_modules/((?:@[^/]+/)?[^/]+)", code, re.MULTILINE))
    wheels = re.findall(r"^(\w+)==", (ROOT / "requirements" / "wasm.txt").read_text(), re.MULTILINE)
    assert "comlink" in bundled
    assert "micropip" in wheels

    licences = (dist / "THIRD-PARTY-LICENSES.txt").read_text()
    sections = dict(re.findall(r"={80}\n(.+)\n={80}\n\n\s*(.+)", licences))
    notice = (dist / "NOTICE").read_text().lower()
    for name in (*bundled, *wheels, "numpy", "pyodide", "cpython", "onnxruntime"):
        assert any(re.match(rf"{name}\b", title) for title in sections), name
        assert name in notice
    assert "Mozilla Public License Version 2.0" in sections["pyodide: LICENSE"]


def test_publint_has_nothing_to_say(tarball):
    assert "All good" in run(NODE_BIN / "publint", "--strict", tarball, cwd=tarball.parent)


def test_the_types_are_not_wrong(tarball):
    run(NODE_BIN / "attw", "--profile=esm-only", tarball, cwd=tarball.parent)


def test_typescript_with_using_compiles_and_runs(app):
    run(NODE_BIN / "tsc", cwd=app)
    assert run("node", "compiled/typed.js", cwd=app).splitlines() == [
        "-1,1; 2 tensors",
        "0 tensors",
    ]


def test_the_adapters_fit_the_libraries_own_types(app, tmp_path):
    shutil.copy(app / "libraries.ts", tmp_path)
    modules = tmp_path / "node_modules"
    modules.mkdir()
    for name, project in (("mstensor", app), ("onnxruntime-web", ROOT), ("@tensorflow", ROOT)):
        (modules / name).symlink_to(project / "node_modules" / name)
    options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "preserve"]
    run(NODE_BIN / "tsc", *options, "libraries.ts", cwd=tmp_path)


def test_an_install_from_git_builds_itself_and_runs_in_node(app_from_git):
    check_in_node(app_from_git)
