"""Runs inside Pyodide: see in_pyodide.mjs."""

import json
import os
import sys
from pathlib import Path


class Recorder:
    def __init__(self):
        self.outcomes = {}

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            reason = report.longreprtext[-1500:] if report.failed else ""
            # Some tests that NumPy expects to fail in wasm pass once it can warn.
            outcome = "may fail" if hasattr(report, "wasxfail") else report.outcome
            self.outcomes[report.nodeid] = [outcome, reason]

    def pytest_collectreport(self, report):
        if report.failed:
            self.outcomes[report.nodeid] = ["failed", report.longreprtext[-1500:]]


def main(side, *arguments):
    os.chdir("/suite")
    sys.path.insert(0, "/suite")
    import pytest

    if side == "ours":
        import mstensor.kernels

        mstensor.kernels.install()
    recorder = Recorder()
    options = ["--capture=sys", "--assert=plain", "--tb=short", "-qq", "--show-capture=no"]
    plugins = ["-p", "no:faulthandler", "-p", "no:cacheprovider"]
    # NumPy's own CI fails a test on any warning that it does not expect.
    warnings = ["-o", "filterwarnings=error::RuntimeWarning", "--continue-on-collection-errors"]
    pytest.main([*options, *plugins, *warnings, *arguments], [recorder])
    Path("outcomes.json").write_text(json.dumps(recorder.outcomes))
