"""The examples of docs/differences.md, on both sides."""

import importlib
import platform
import re

import pytest

from mstensor.check import causes
from mstensor.testing import assert_same
from tests.paths import ROOT

PAGE = (ROOT / "docs" / "differences.md").read_text()
ROWS = re.findall(r"\| `([^`]+)` \| `([^`]+)` \|$", PAGE, re.MULTILINE)
CAUSES = ["TIES", "ROUNDING", "SET_ORDER", "POINTER_SIZE", "LONG_DOUBLE", "FLOAT_ERRORS"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the page compares with x86-64")
@pytest.mark.parametrize(("row", "cause"), list(zip(ROWS, CAUSES, strict=True)), ids=CAUSES)
def test_an_example_differs_and_its_remedy_does_not(row, cause, project, difference):
    source = "import sys\nimport numpy as np\ndef example(): return {}\ndef remedy(): return {}"
    project({"page.py": source.format(*row)})
    page = importlib.import_module("page")
    assert getattr(causes, cause) in difference(page.example)
    assert_same(page.remedy)
