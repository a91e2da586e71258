import sys

import pytest

from tests.paths import ROOT

# `make build` puts them there.
sys.path.append(str(ROOT / "build" / "cli-libraries"))


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files into a project, which is the working directory."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def write(files):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write


@pytest.fixture
def computer(tmp_path):
    """One with no settings, whose indexes can only be folders."""
    from mstensor.bundling.computer import Computer

    environ = {"PIP_CONFIG_FILE": "/dev/null", "UV_NO_CONFIG": "1"}
    environ["XDG_CONFIG_DIRS"] = str(tmp_path / "system")
    return Computer(environ, "linux", tmp_path / "home", tmp_path / "cache", str, None, print)
