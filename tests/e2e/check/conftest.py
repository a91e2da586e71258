import sys
import textwrap

import pytest

from mstensor.check import command
from mstensor.cli import main
from mstensor.testing import _runtime, assert_same
from tests.paths import DIST


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """An empty working directory, whose modules are forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MSTENSOR_ASSETS", str(DIST))
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    yield write
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def check(capsys, monkeypatch):
    """`mstensor check`, on the runtime that `assert_same` shares, since a start takes seconds."""

    class Shared:
        def __getattr__(self, name):
            return (lambda: None) if name == "close" else getattr(_runtime, name)

    monkeypatch.setattr(command, "NodeRuntime", lambda *_: Shared())

    def run(*arguments):
        return main(["check", *map(str, arguments)]), "".join(capsys.readouterr())

    return run


@pytest.fixture
def difference():
    def report(function, *args, **kwargs):
        with pytest.raises(AssertionError) as caught:
            assert_same(function, *args, **kwargs)
        return str(caught.value)

    return report
