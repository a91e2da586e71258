"""Unchanged NumPy calls in Chromium, beside stock Pyodide and one desktop core."""

import json
import os
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

from onnx import parser
from playwright.sync_api import sync_playwright

from tests.bench.numpy_programs import PROGRAMS
from tests.paths import PUBLISHED_NUMPY
from tests.programs import chromium_options
from tests.site import Site

HERE = Path(__file__).parent
TURNS = 5
# By the least gain over stock Pyodide. numpy_calls.py has the arrays.
CALLS = {
    9: [
        "A @ B",
        "np.dot(A, B.T)",
        "A.dot(B)",
        "np.tensordot(A, B, 1)",
        "np.inner(A, B)",
        "Odd.T @ Odd",
    ],
    4.5: ["A64 @ B64", "np.inner(A64, B64)"],
    3.5: ["np.cov(A)"],
    6: ["np.tanh(x)"],
    5: ["Queries @ Table.T", "Stack @ Stack.mT", "u8.max()"],
    4: ["np.maximum(x, y)", "np.minimum(x, 0)", "x.clip(0, 1)", "x.max()", "x.min()"],
    3: [
        *("np.linalg.norm(x)", "np.vdot(x, y)", "np.convolve(x, taps)", "np.correlate(x, taps)"),
        *("np.exp(x)", "np.log(y)", "np.sin(x)", "np.cos(x)", "x > y", "x > 0"),
    ],
    2: ["Table @ Queries[0]", "Rows.max(-1)", "x.argmax()", "x.argmin()", "np.sqrt(y)"],
    1.5: ["x + y", "x * 2"],
    1.3: ["np.exp(x64)", "np.log(y64)"],
    None: [
        *("x64 * y64", "i32 + i32", "x.sum()", "x ** 3", "u8.astype('f')", "np.sort(x)"),
        *("np.where(x > 0, x, y)", "np.einsum('ij,kj', A, B)", "np.linalg.solve(A64, B64)"),
        *("x64.astype('i')", "x[::2] + y[::2]", "x[::3] + y[::3]", "c128 * c128", "i32.cumsum()"),
        "f16 + f16",
    ],
}
SMALL_CALLS = ["four + four", "np.exp(four)", "four.max()", "four @ four", "np.dot(square, square)"]
MATMUL = """<ir_version: 9, opset_import: ["": 17]>
product (float[500, 500] a, float[500, 500] b) => (float[500, 500] c) { c = MatMul(a, b) }"""
DESKTOP = """import json, sys, numpy_calls as calls
print(json.dumps({call: min(map(calls.milliseconds, [call] * 5)) for call in sys.argv[1:]}))"""


def on_one_desktop_core(calls):
    # OpenBLAS picks its best code for the processor unless a variable tells it otherwise.
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    env |= {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
    return json.loads(
        subprocess.check_output([sys.executable, "-c", DESKTOP, *calls], cwd=HERE, env=env)
    )


def in_turns(turns, call, *sides):
    times = [
        [turns.evaluate("(js, [s, c]) => js.milliseconds(s, c)", [side, call]) for side in sides]
        for _ in range(TURNS)
    ]
    return [min(column) for column in zip(*times, strict=True)]


def rows():
    programs = [program.__name__ for program in PROGRAMS]
    gains = {call: gain for gain, calls in CALLS.items() for call in calls} | dict.fromkeys(
        programs
    )
    desktop = on_one_desktop_core(gains)
    files = {path.name: path.read_text() for path in HERE.glob("numpy_*.py")}
    model = list(parser.parse_model(MATMUL).SerializeToString())
    with Site() as site, sync_playwright() as playwright:
        page = playwright.chromium.launch(**chromium_options()).new_page()
        page.goto(site.url)
        turns = page.evaluate_handle("import('/tests/bench/numpy_turns.js')")
        turns.evaluate("(js, args) => js.start(...args)", [files, f"/{PUBLISHED_NUMPY}", model])
        timed = partial(in_turns, turns)

        times = {}
        for call, gain in gains.items():
            ours, stock = times[call] = timed(call, "ours", "stock")
            yield f"`{call}`", "stock Pyodide", ours, stock, "ms", gain and 1 / gain
            yield f"`{call}`", "one desktop core", ours, desktop[call], "ms", None
        means = map(
            statistics.geometric_mean, zip(*(times[name] for name in programs), strict=True)
        )
        yield "those programs' geometric mean", "stock Pyodide", *means, "ms", 1 / 1.5
        yield "`A @ B`", "onnxruntime-web's MatMul", *timed("A @ B", "ours", "onnxruntime"), "ms", 1
        for call in SMALL_CALLS:
            ours, stock = timed(call, "ours", "stock")
            yield f"`{call}`", "stock Pyodide", 1000 * ours, 1000 * stock, "µs", 1
