"""The examples of docs/differences.md, on both sides."""

import importlib
import platform
import re
import threading

import pytest

from mstensor.check import causes
from mstensor.testing import assert_same
from tests.paths import ROOT

PAGE = (ROOT / "docs" / "differences.md").read_text()
SOURCE = "\n\n".join(re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
SILENT = re.findall(r"^\| `([^`]+)` \| `([^`]+)` \| `([^`]+)` \|", PAGE, re.MULTILINE)
CAUSES = {
    "total": causes.OVERFLOW,
    "size": causes.WIDTH,
    "pick": causes.INDEX,
    "sums": causes.NARROW_INDICES,
    "pixels": causes.CAST_OUT_OF_RANGE,
    "whole": causes.CAST_OF_NAN,
    "order": causes.TIES,
    "residue": causes.ROUNDING,
    "first": causes.SET_ORDER,
    "digits": causes.LONG_DOUBLE,
}


@pytest.fixture
def examples(project):
    project({"page.py": SOURCE})
    return importlib.import_module("page")


def test_each_example_is_listed():
    assert re.findall(r"^def (\w+)_mended", SOURCE, re.MULTILINE) == list(CAUSES)
    assert len(SILENT) == PAGE.partition("## What stays silent")[2].count("\n| `") > 0


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the page shows x86-64's values")
@pytest.mark.parametrize("name", CAUSES)
def test_it_differs_as_the_page_says(name, examples, difference):
    report = difference(getattr(examples, name))
    assert f"Likely cause: {CAUSES[name]}" in report
    stated = re.search(rf"def {name}\(\):\n.*# desktop: (.*), runtime: (.*)", SOURCE)
    for side, value in zip(("desktop", "runtime"), stated.groups() if stated else (), strict=False):
        assert f"    {side}: {value}" in report.split("The values first part")[0]


@pytest.mark.parametrize("name", CAUSES)
def test_its_remedy_works(name, examples, capsys):
    assert_same(getattr(examples, f"{name}_mended"))
    assert "the same result" in capsys.readouterr().out


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the page shows x86-64's values")
@pytest.mark.parametrize(("code", "desktop", "runtime"), SILENT)
def test_it_stays_silent_as_the_page_says(code, desktop, runtime, project, difference):
    project({"silent.py": f"import numpy as np\ndef f():\n    return {code}"})
    report = difference(importlib.import_module("silent").f)
    for side, value in (("desktop", desktop), ("runtime", runtime)):
        assert re.search(rf"{side}: (raises )?{re.escape(value)}", report)
    assert "runtime warns" not in report
    assert "Likely cause" in report


def test_unseeded_random_numbers_are_named(project, difference):
    source = """
        import time
        import numpy as np

        def noise():
            started = time.time_ns()
            return np.random.default_rng().random(3)
    """
    project({"noise.py": source})
    report = difference(importlib.import_module("noise").noise)
    assert "noise.py:6\n" in report
    assert causes.UNSTEADY in report


def test_hashes_and_threads_are_named(difference):
    assert causes.HASH in difference(lambda: hash(2**40))
    assert causes.THREADS in difference(lambda: threading.Thread().start())
