"""Runs the node tests that a desktop passes in the runtime, and judges them by ONNX's outputs."""

import pickle
import pkgutil
import re
import subprocess
import tempfile
import tomllib
import warnings
from importlib import import_module
from pathlib import Path

import numpy as np
import onnx
from onnx.backend.test.case import node

from tests.onnx_suite import sessions

HERE = Path(__file__).parent
KNOWN = tomllib.loads((HERE / "known_failures.toml").read_text())["failures"]


def collect(modules=()):
    """The tests in these modules of onnx.backend.test.case.node, or in all."""
    everything = pkgutil.walk_packages(node.__path__, f"{node.__name__}.")
    names = [f"{node.__name__}.{name}" for name in modules] or [each.name for each in everything]
    with warnings.catch_warnings(action="ignore"):
        for name in names:
            # Importing a module adds its tests to the list below.
            import_module(name)
    return list(node._NodeTestCases)


def outcomes(tests):
    """For each test that a desktop passes, why it fails in the runtime, or None."""
    jobs = [(test, (test.model.SerializeToString(), _feeds(test))) for test in tests]
    jobs = [(test, job) for test, job in jobs if not _fault(test, sessions.run(*job))]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cases.pickle").write_bytes(pickle.dumps([job for _, job in jobs]))
        subprocess.run(["node", HERE / "in_runtime.mjs"], cwd=folder, check=True)
        results = pickle.loads(Path(folder, "results.pickle").read_bytes())
    return {test.name: _fault(test, found) for (test, _), found in zip(jobs, results, strict=True)}


def surprises(faults):
    """Each test whose outcome is not the one in known_failures.toml, with what happened."""
    expected = {
        f"test_{name}": group["error"] for group in KNOWN for name in group["tests"].split()
    }
    return {
        name: fault or "passes now"
        for name, fault in faults.items()
        if not (re.search(expected[name], fault or "") if name in expected else fault is None)
    }


def _value(value):
    if isinstance(value, onnx.TensorProto):
        return onnx.numpy_helper.to_array(value)
    return np.asarray(value) if isinstance(value, np.generic) else value


def _feeds(test):
    names = [port.name for port in test.model.graph.input]
    feeds = [dict(zip(names, map(_value, inputs), strict=False)) for inputs, _ in test.data_sets]
    return pickle.dumps(feeds)


def _fault(test, results):
    if isinstance(results, str):
        return results
    try:
        _check(results, [list(outputs) for _, outputs in test.data_sets], test)
    except (AssertionError, TypeError, ValueError) as error:
        return f"wrong result: {error}"
    return None


def _check(found, expected, test):
    expected = _value(expected)
    if isinstance(expected, list):
        assert isinstance(found, list), "expected a list"
        for pair in zip(found, expected, strict=True):
            _check(*pair, test)
    elif expected is None:
        assert found is None, "expected None"
    elif expected.dtype.kind in "fc":
        np.testing.assert_allclose(found, expected, test.rtol, test.atol, strict=True)
    else:
        np.testing.assert_array_equal(found, expected, strict=expected.dtype.kind != "U")
