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


def main(kernels, *arguments):
    os.chdir("/suite")
    sys.path.insert(0, "/suite")
    import pytest

    if kernels == "with":
        import mstensor.kernels

        mstensor.kernels.install()
    recorder = Recorder()
    options = ["--capture=sys", "--assert=plain", "--tb=short", "-qq", "--show-capture=no"]
    plugins = ["-p", "no:faulthandler", "-p", "no:cacheprovider"]
    # NumPy's own CI fails a test on any warning that it does not expect. A few of its tests
    # overflow the default integer, which the kernels are meant to warn of.
    warnings = ["-o", "filterwarnings=error::RuntimeWarning\ndefault:.*default integer has 32 bits"]
    pytest.main([*options, *plugins, *warnings, *arguments], [recorder])
    Path(f"{kernels}.json").write_text(json.dumps(recorder.outcomes))
