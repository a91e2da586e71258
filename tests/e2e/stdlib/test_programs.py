"""Pools, asyncio.run, time zones and memory maps give the desktop's results. The rest say why."""

import json
import sys
from pathlib import Path

import pytest

from tests.e2e.install.commands import run

PROGRAMS = Path(__file__).with_name("programs.py")


@pytest.fixture(scope="module")
def desktop():
    return json.loads(run(sys.executable, PROGRAMS, cwd=PROGRAMS.parent))


def test_results_are_the_desktops(any_js, desktop):
    found = any_js(
        """using py = await rt.module(source);
        const found = {};
        for (const name of names) found[name] = JSON.parse(await py.run(name));
        return found;""",
        source=PROGRAMS.read_text(),
        names=list(desktop),
    )
    assert len(found) > 10
    assert found == desktop


def test_asyncio_run_works_under_an_async_function_and_leaves_the_browsers_loop(any_js):
    source = """
import asyncio, time
from concurrent.futures import ProcessPoolExecutor
async def twice(x):
    await asyncio.sleep(0.001)
    time.sleep(0.001)
    return 2 * x
def plain(): return asyncio.run(twice(1)) + asyncio.get_event_loop().run_until_complete(twice(2))
async def outer(ask):
    task, items = asyncio.current_task(), [1]
    with ProcessPoolExecutor() as pool:
        await asyncio.get_running_loop().run_in_executor(pool, list.clear, items)
    with asyncio.Runner() as runner:
        items.append(runner.run(twice(2)))
    return [plain(), await ask(), asyncio.current_task() is task, items]
"""
    assert any_js(
        """using py = await rt.module(source);
        return [await py.plain(), await py.outer(async () => (await sleep(1), 3))];""",
        source=source,
    ) == [6, [6, 3, True, [1, 4]]]


@pytest.mark.parametrize("work", ["asyncio.run(asyncio.sleep(60))", "pool.submit(spin)"])
def test_an_abort_ends_the_whole_call(worker_js, work):
    source = f"""
import asyncio
from concurrent.futures import ProcessPoolExecutor
pool, steps = ProcessPoolExecutor(), []
def spin():
    while True: pass
def work(started):
    try:
        started()
        {work}
        steps.append("went on")
    finally:
        steps.append("ended")
async def later(): return await asyncio.sleep(0.001, steps)
"""
    assert worker_js(
        """using py = await rt.module(source);
        const stop = new AbortController();
        const started = () => void setTimeout(() => stop.abort(), 200);
        const failure = await caught(() => py.$with({ signal: stop.signal }).work(started));
        return [failure.name, await py.later()];""",
        source=source,
    ) == ["AbortError", ["ended"]]


@pytest.mark.parametrize("slow", ["random.getstate", "load"])
def test_an_abort_leaves_a_pool_and_its_module_whole(worker_js, slow):
    source = f"""
import random, time
from concurrent.futures import ProcessPoolExecutor
gain, delays = 1, iter([1])
def slowly(function):
    def slow():
        end = time.monotonic() + next(delays, 0)
        while time.monotonic() < end: pass
        return function()
    return slow
def load(): return 3
{slow} = slowly({slow})
def prepare():
    global gain
    gain = load()
def read(): return gain
def spin():
    while True: pass
pool, kept = ProcessPoolExecutor(initializer=prepare), []
identity = id(kept)
def work(started):
    started()
    pool.submit(spin)
def after(): return [pool.submit(read).result(), gain, id(kept) == identity]
"""
    assert worker_js(
        """using py = await rt.module(source);
        const stop = new AbortController();
        const started = () => void setTimeout(() => stop.abort(), 100);
        await caught(() => py.$with({ signal: stop.signal }).work(started));
        return await py.after();""",
        source=source,
    ) == [3, 1, True]


REFUSALS = {
    "threading.Thread(target=print).start()": "spawn()",
    "threading.Timer(1, print).start()": "ThreadPoolExecutor",
    "threading.Event().wait()": "would wait for ever",
    "ThreadPoolExecutor().submit(queue.Queue().get)": "would wait for ever",
    "queue.SimpleQueue().get()": "would wait for ever",
    "subprocess.run(['true'])": "does not support processes. Call a Python function",
    "os.system('true')": "does not support processes",
    "os.popen('true')": "does not support processes",
    "multiprocessing.Process(target=print).start()": "multiprocessing.Pool",
    "multiprocessing.Manager()": "return its output",
    "multiprocessing.get_context('spawn').Queue()": "return its output",
    "socket.socket().listen()": "urlopen",
    "http.client.HTTPConnection('127.0.0.1', PORT).request('GET', '/')": "urlopen",
    "input()": "Take the value as an argument",
    "sys.stdin.read()": "Take the value as an argument",
    "__import__('getpass').getpass()": "Take the value as an argument",
    "__import__('multiprocessing.shared_memory')": "does not support processes",
    "breakpoint()": "run it on a desktop",
    "asyncio.run(waits())": "an `async def`",
    "asyncio.new_event_loop().run_until_complete(asyncio.Future())": "give that to asyncio.run",
    "asyncio.run(asyncio.create_subprocess_exec('true'))": "does not support processes",
    "mmap.mmap(-1, 1).resize(2)": "map it again",
}


def test_what_cannot_work_says_so_at_once(any_js, shared_site):
    source = f"""
import asyncio, http.client, mmap, multiprocessing, os, queue, socket, subprocess, sys, threading
from concurrent.futures import ThreadPoolExecutor
PORT = {shared_site.url.rpartition(":")[2]}
def attempt(code, ask):
    async def waits(): await ask()
    eval(code, globals() | locals())
"""
    failures = any_js(
        """using py = await rt.module(source);
        const failures = [];
        const ask = async () => {};
        for (const code of codes) failures.push(await caught(() => py.attempt(code, ask)));
        return failures;""",
        source=source,
        codes=list(REFUSALS),
    )
    for (code, words), failure in zip(REFUSALS.items(), failures, strict=True):
        assert words in (failure or {}).get("message", ""), (code, failure)


def test_maps_leave_no_memory_and_no_descriptor(page_js):
    source = """
import os, tempfile
import numpy as np
def cycle(count):
    with tempfile.NamedTemporaryFile() as file:
        for _ in range(count):
            maps = [np.memmap(file.name, "u1", "w+", shape=2**23), np.memmap(file.name, shape=9)]
            del maps[0], maps[0]
        with open(file.name) as last:
            return last.fileno()
"""
    first, last, growth = page_js(
        """using py = await rt.module(source);
        const [first, before] = [py.cycle(2), rt.stats().heapBytes];
        return [first, py.cycle(20), rt.stats().heapBytes - before];""",
        source=source,
    )
    assert (last, growth) == (first, 0)


def test_a_start_loads_none_of_it_and_the_page_can_give_input(visit, site):
    loaded, line = visit()(
        """const rt = await load({ cache: false });
        const py = await rt.module("import sys; loaded = [*sys.modules]; ask = lambda: input()");
        rt.pyodide.setStdin({ stdin: () => "typed" });
        await sleep(500);
        return [py.$get("loaded"), py.ask()];"""
    )
    lazy = ("mstensor.bridge.stdlib.", "multiprocessing", "urllib.request", "zoneinfo", "mmap")
    assert [name for name in loaded if name.startswith(lazy)] == []
    assert [path for path in site.requests if "timezones" in path] == []
    assert line == "typed"
