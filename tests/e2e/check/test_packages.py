"""Packages run at the desktop's versions, or the report says that they could not."""

import subprocess
import sys

from mstensor.check.packages import pinned
from mstensor.cli import main
from tests.paths import DIST


def install(project, name, version, *needs):
    """Only its metadata, in the working directory."""
    lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {each}" for each in needs)]
    project({f"{name}-{version}.dist-info/METADATA": "\n".join(lines)})


def test_what_is_asked_for(project):
    install(project, "My_Tool", "1.0", "helper>=1", "numpy", "pytest; extra == 'test'")
    install(project, "helper", "2.0", "my.tool")
    assert pinned(["my-tool"]) == ["helper==2.0", "my-tool==1.0"]
    assert pinned(["my_tool[fast]>=0.5", "absent"]) == ["helper==2.0", "my_tool[fast]>=0.5,==1.0"]
    assert pinned(["my-tool==0.9", "a/helper-3-py3-none-any.whl"]) == [
        "a/helper-3-py3-none-any.whl",
        "my-tool==0.9",
    ]


def test_an_old_release_and_one_that_the_index_lacks(project, capsys, tmp_path, monkeypatch):
    libraries = tmp_path / "site-packages"
    command = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", libraries]
    subprocess.run([*command, "six==1.15.0"], check=True)
    monkeypatch.syspath_prepend(libraries)
    install(project, "mdurl", "0.0.0.1")
    project({"uses.py": "import six\ndef f():\n    return six.__version__"})
    status = main(["check", "uses.py:f", "--package", "six", "--package", "mdurl"])
    text = "".join(capsys.readouterr())
    assert status == 0, text
    assert "could not run the desktop's mdurl 0.0.0.1, and has " in text
    assert "desktop's six" not in text


def test_an_apps_lock_gives_the_packages(project, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    source = """
        # /// script
        # dependencies = ["idna==3.6"]
        # ///
        import idna
        def f():
            return idna.encode("bücher.example")
    """
    project({"app.py": source})
    subprocess.run(["node", DIST / "cli.js", "build", "app.py", "--out", "out"], check=True)
    status = main(["check", "app.py:f"])
    text = "".join(capsys.readouterr())
    assert (status, "and has 3.6" in text) == (0, True), text
