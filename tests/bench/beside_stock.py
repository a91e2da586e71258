"""Times unchanged NumPy calls in Chromium, beside stock Pyodide and one desktop core.

A table lists calls by their least gain over stock, or under None. A call is an expression in the
arrays of numpy_calls.py, or the name of a program in numpy_programs.py.
"""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import sync_playwright

from tests.paths import PUBLISHED_NUMPY
from tests.programs import chromium_options
from tests.site import Site

HERE = Path(__file__).parent
TURNS = 4
DESKTOP = f"""import json, sys, numpy_calls as calls
print(json.dumps([min(map(calls.milliseconds, [call] * {TURNS})) for call in sys.argv[1:]]))"""


class Times(NamedTuple):
    ours: float
    stock: float
    desktop: float


# Two benchmarks may share a call.
_measured = {}


def calls_in(table):
    return [call for calls in table.values() for call in calls]


def on_one_desktop_core(calls):
    # OpenBLAS picks its best code for the processor unless a variable tells it otherwise.
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    env |= {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
    return json.loads(
        subprocess.check_output([sys.executable, "-c", DESKTOP, *calls], cwd=HERE, env=env)
    )


@contextmanager
def in_chromium():
    """Gives numpy_turns.js, started."""
    files = {path.name: path.read_text() for path in HERE.glob("numpy_*.py")}
    with Site() as site, sync_playwright() as playwright:
        page = playwright.chromium.launch(**chromium_options()).new_page()
        page.goto(site.url)
        turns = page.evaluate_handle("import('/tests/bench/numpy_turns.js')")
        turns.evaluate("(js, args) => js.start(...args)", [files, f"/{PUBLISHED_NUMPY}"])
        yield turns


def in_turns(turns, call, *sides):
    times = [
        [turns.evaluate("(js, [s, c]) => js.milliseconds(s, c)", [side, call]) for side in sides]
        for _ in range(TURNS)
    ]
    return [min(column) for column in zip(*times, strict=True)]


def measure(calls):
    """The Times of each call, in milliseconds."""
    if new := [call for call in calls if call not in _measured]:
        desktop = on_one_desktop_core(new)
        with in_chromium() as turns:
            for call, time in zip(new, desktop, strict=True):
                _measured[call] = Times(*in_turns(turns, call, "ours", "stock"), time)
    return [_measured[call] for call in calls]


def rows_of(table, most_of_desktop=None):
    """No call may be slower than stock, so None is a gain of 1."""
    measure(calls_in(table))
    for gain, calls in table.items():
        for call, times in zip(calls, measure(calls), strict=True):
            scale, unit = (1000, "µs") if times.stock < 0.1 else (1, "ms")
            ours, stock, desktop = (scale * time for time in times)
            yield f"`{call}`", "stock Pyodide", ours, stock, unit, 1 / (gain or 1)
            yield f"`{call}`", "one desktop core", ours, desktop, unit, most_of_desktop
