"""The Python package, on the oldest Python at hand and with no Node to be found."""

import json
import shutil
import subprocess
import sys

import onnx
import pytest

from tests.e2e.install.commands import run
from tests.e2e.install.job import MODEL, TASK, check_edges
from tests.paths import ROOT

MAIN_JOB = """
import json, sys
import numpy as np
from mstensor import Tensor

task = json.load(sys.stdin)
photo = Tensor.zeros(task["shape"], "uint8")
photo.set_data(bytes(task["pixels"]))
exec(task["source"])
result = Tensor(edges(photo.numpy()))
print(json.dumps(np.frombuffer(result.get_data(), np.float32).tolist()))
"""


def oldest_python():
    for minor in (11, 12, 13):
        if found := shutil.which(f"python3.{minor}"):
            # A version manager's shim may have no Python behind it.
            command = [found, "-c", "import sys, ensurepip; print(sys.executable)"]
            if path := subprocess.run(command, capture_output=True, text=True).stdout.strip():
                return path
    return sys.executable


@pytest.fixture(scope="module")
def in_venv(tmp_path_factory):
    """Runs a command with only a new virtual environment's programs and git on PATH."""
    folder = tmp_path_factory.mktemp("python")
    run(oldest_python(), "-m", "venv", "venv", cwd=folder)
    programs = folder / "venv" / "bin"
    (programs / "git").symlink_to(shutil.which("git"))
    return lambda *command, **options: run(*command, cwd=folder, PATH=str(programs), **options)


@pytest.fixture
def wheel(tmp_path):
    """Built from the sdist, so that one is tested too."""
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, cwd=ROOT)
    return next(tmp_path.glob("mstensor-*-py3-none-any.whl"))


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_pip_installs_the_library_and_its_command(in_venv, source, request, tmp_path):
    in_venv("pip", "install", "--no-compile", request.getfixturevalue(source))
    try:
        check_edges(json.loads(in_venv("python", "-c", MAIN_JOB, input=json.dumps(TASK))))
        assert "float32" in in_venv("mstensor", "inspect", MODEL)
        in_venv("mstensor", "convert", MODEL, tmp_path / "model.onnx")
        onnx.checker.check_model(tmp_path / "model.onnx")
    finally:
        in_venv("pip", "uninstall", "--yes", "mstensor")
