"""NumPy's own tests in Pyodide: on our build with the kernels, or on the published wheel."""

import importlib
import json
import re
import shutil
import subprocess
import tempfile
import tomllib
import zipfile
from pathlib import Path

from tests.paths import NUMPY, PUBLISHED_NUMPY, ROOT

HERE = Path(__file__).parent
TOOLS = "pytest _pytest py pluggy iniconfig packaging pygments"
REASONS = tomllib.loads((HERE / "expected_failures.toml").read_text())["failures"]


def lay_out(folder, side):
    if side == "ours":
        shutil.copytree(NUMPY, folder, dirs_exist_ok=True)
        shutil.copytree(ROOT / "py_src" / "mstensor", folder / "mstensor")
        shutil.copy(ROOT / "build" / "kernels" / "_simd.so", folder / "mstensor" / "kernels")
    else:
        with zipfile.ZipFile(ROOT / PUBLISHED_NUMPY) as archive:
            archive.extractall(folder)
    for name in TOOLS.split():
        path = Path(importlib.import_module(name).__file__)
        if path.stem == "__init__":
            shutil.copytree(path.parent, folder / name)
        else:
            shutil.copy(path, folder)


def outcomes(side, *arguments):
    """Each test's outcome, and what a failure printed."""
    with tempfile.TemporaryDirectory() as folder:
        lay_out(Path(folder), side)
        command = ["node", HERE / "in_pyodide.mjs", folder, side, *arguments]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert done.returncode == 0, f"Pyodide crashed on {arguments}: {done.stdout[-3000:]}"
        return json.loads(Path(folder, "outcomes.json").read_text())


def regressions(ours):
    """The failures among our outcomes that pass on the published wheel."""
    failed = {name: report for name, (outcome, report) in ours.items() if outcome == "failed"}
    # A test's parameters may be named after a dtype, and so otherwise on the other side.
    tests = sorted({name.partition("[")[0] for name in failed})
    published = outcomes("published", *tests) if tests else {}
    return {
        name: report
        for name, report in failed.items()
        if published.get(name, published.get(name.partition("::")[0], ["passed"]))[0] == "passed"
    }


def reason_for(name):
    test = re.sub(r"^numpy/|tests/|\[.*", "", name)
    return next((each["reason"] for each in REASONS if test in each["tests"]), None)
