"""The examples of docs/differences.md, on both sides."""

import importlib
import platform
import re

import numpy as np
import pytest

from mstensor.check import causes
from mstensor.testing import assert_same
from tests.paths import ROOT

PAGE = (ROOT / "docs" / "differences.md").read_text()
SOURCE = "\n\n".join(re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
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


def test_a_float_error_that_one_side_reports_is_named(difference):
    def strict_cast():
        with np.errstate(all="raise"):
            return np.array([1e300]).astype(np.float32)

    report = difference(strict_cast)
    assert "raises FloatingPointError" in report
    assert causes.FLOAT_ERRORS in report
