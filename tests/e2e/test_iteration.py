"""Python's iterables in JavaScript's loops."""

import pytest

SOURCE = """
import asyncio, collections, io
import numpy as np
log = []
def count():
    try:
        yield from range(5)
    finally:
        log.append("closed")
async def count_later():
    try:
        for each in range(5):
            await asyncio.sleep(0)
            yield each
    finally:
        await asyncio.sleep(0)
        log.append("closed")
def fail():
    yield 0
    raise KeyError("late")
async def fail_later():
    yield 0
    raise KeyError("late")
def frames():
    frame = np.zeros(1, "i4")
    for _ in range(3):
        frame += 1
        yield frame
class Dataset:
    def __len__(self): return 2
    def __getitem__(self, index): return [7, 8][index]
def make(text): return eval(text)
"""

ITERABLES = {
    "(x for x in [None, [], 0])": [None, [], 0],
    "range(1, 7, 2)": [1, 3, 5],
    "{4}": [4],
    "frozenset()": [],
    "{'a': 1}.items()": [["a", 1]],
    "collections.deque('ab')": ["a", "b"],
    "zip([1], [2])": [[1, 2]],
    "Dataset()": [7, 8],
}


def test_every_iterable_works_with_for_await(any_js):
    assert any_js(
        """using py = await rt.module(source);
        const found = [];
        for (const text of texts) {
            using iterable = await py.make(text);
            found.push([]);
            for await (const item of iterable) found.at(-1).push(item);
        }
        return found;""",
        source=SOURCE,
        texts=list(ITERABLES),
    ) == list(ITERABLES.values())


def test_on_this_thread_they_are_plain_iterables(js):
    assert js(
        """using py = await rt.module(source);
        using range = py.make("range(2)");
        const found = texts.map((text) => { using it = py.make(text); return Array.from(it); });
        return [found, [...range, ...range]];""",
        source=SOURCE,
        texts=list(ITERABLES),
    ) == [list(ITERABLES.values()), [0, 1, 0, 1]]


@pytest.mark.parametrize("leave", ["break", "throw new Error()"])
@pytest.mark.parametrize("name", ["count", "count_later"])
def test_leaving_for_await_closes_the_generator(any_js, name, leave):
    assert any_js(
        f"""using py = await rt.module(source);
        using numbers = await py.{name}();
        await caught(async () => {{ for await (const n of numbers) if (n === 1) {leave}; }});
        return await py.$get("log");""",
        source=SOURCE,
    ) == ["closed"]


def test_leaving_a_plain_loop_closes_a_generator_but_no_file(js):
    assert js(
        """using py = await rt.module(source);
        using numbers = py.count();
        using file = py.make("io.StringIO('a\\\\nb')");
        const [first] = numbers;
        const [line] = file;
        return [first, py.$get("log"), line, file.read()];""",
        source=SOURCE,
    ) == [0, ["closed"], "a\n", "b"]


@pytest.mark.parametrize("name", ["fail", "fail_later"])
def test_an_exception_ends_the_loop(any_js, name):
    failure = any_js(
        f"""using py = await rt.module(source);
        using items = await py.{name}();
        return await caught(async () => {{ for await (const _ of items); }});""",
        source=SOURCE,
    )
    assert failure["type"] == "KeyError"


def test_a_reused_array_does_not_change_earlier_items(any_js):
    assert any_js(
        """using py = await rt.module(source);
        using frames = await py.frames();
        const kept = [];
        for await (const frame of frames) kept.push(frame);
        return kept.map((frame) => { using _ = frame; return values(frame)[0]; });""",
        source=SOURCE,
    ) == [1, 2, 3]


def test_what_comes_later_refuses_a_plain_loop(page_js, worker_js):
    script = """using py = await rt.module(source);
        using items = await py[name]();
        return await caught(() => Array.from(items));"""
    for tab, name in [(page_js, "count_later"), (worker_js, "count")]:
        assert "for await" in tab(script, source=SOURCE, name=name)["message"]


def test_cancelling_a_worker_ends_the_loop_with_its_own_error(spare_tab):
    assert (
        spare_tab(
            """using worker = await spawn();
        const py = await worker.module("def f():\\n yield 1\\n while True: pass");
        const failure = await caught(async () => {
            for await (const _ of await py.f()) setTimeout(() => worker.cancel(), 20);
        });
        return failure.name;"""
        )
        == "AbortError"
    )
