"""NumPy's own tests, which its wheel holds, run in Pyodide with the kernels and without."""

import importlib
import json
import shutil
import subprocess
import zipfile
from pathlib import Path

from tests.paths import ROOT

PYTEST = ["pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments"]


def lay_out(folder):
    (wheel,) = (ROOT / "build" / "wheels").glob("numpy-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    shutil.copytree(ROOT / "py_src" / "mstensor", folder / "mstensor")
    shutil.copy(ROOT / "build" / "kernels" / "_simd.so", folder / "mstensor" / "kernels")
    for name in PYTEST:
        path = Path(importlib.import_module(name).__file__)
        if path.stem == "__init__":
            shutil.copytree(path.parent, folder / name)
        else:
            shutil.copy(path, folder)


def both_ways(folder, *arguments):
    """Each test's outcome and the reason for a failure: without the kernels, and with them."""
    lay_out(folder)
    script, ways = Path(__file__).with_name("in_pyodide.mjs"), ["without", "with"]
    runs = [
        subprocess.Popen(["node", script, folder, way, *arguments], stdout=subprocess.DEVNULL)
        for way in ways
    ]
    assert [run.wait() for run in runs] == [0, 0], "Pyodide crashed"
    return [json.loads((folder / f"{way}.json").read_text()) for way in ways]


def differences(stock, ours):
    assert stock.keys() == ours.keys()
    return {
        name: f"{stock[name][0]} without the kernels, {outcome} with them\n{reason}"
        for name, (outcome, reason) in ours.items()
        if outcome != stock[name][0]
    }
