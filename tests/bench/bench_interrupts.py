"""What it costs a worker in WebKit that Python checks an interrupt buffer, so that it can end."""

from tests.e2e import webkit
from tests.site import Site

SOURCE = """
import statistics, time, js, numpy as np, pyodide_js

def loop():
    total = 0
    for number in range(500_000):
        total += number % 7

def small_calls(a=np.ones(4)):
    for _ in range(50_000):
        a + a

def medians(name):
    times = {True: [], False: []}
    for is_checked in [True, False] * 15:
        pyodide_js.setInterruptBuffer(js.Int32Array.new(1) if is_checked else None)
        start = time.perf_counter()
        globals()[name]()
        times[is_checked].append(1000 * (time.perf_counter() - start))
    # The engine is still optimising during the first turns.
    return [statistics.median(each[6:]) for each in times.values()]
"""


def rows():
    with Site() as site, webkit.launched() as browser:
        tab = webkit.WebKitTab(browser, site.url)
        tab("globalThis.py = await (await spawn({ cache: false })).module(source)", source=SOURCE)
        for name, work in [("loop", "a Python loop"), ("small_calls", "small NumPy calls")]:
            times = tab("return py.medians(name)", name=name)
            yield f"{work} in WebKit's worker", "no interrupt buffer", *times, "ms", None
