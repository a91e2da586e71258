"""The examples in docstrings give what they print."""

import doctest
import importlib

import numpy as np
import pytest

import mstensor
from tests.paths import ROOT

SOURCE = ROOT / "py_src"
MODULES = [
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((SOURCE / "mstensor").rglob("*.py"))
    # The bridge's modules need a browser.
    if ">>> " in path.read_text() and "bridge" not in path.relative_to(SOURCE).parts
]


@pytest.mark.parametrize("name", MODULES)
def test_examples(name):
    in_scope = {"np": np, "mstensor": mstensor, "ops": mstensor.ops, "Tensor": mstensor.Tensor}
    failed, attempted = doctest.testmod(importlib.import_module(name), extraglobs=in_scope)
    assert attempted
    assert not failed
