"""`$with({ latest: true })`: a new call replaces the one that waits."""

import pytest

SOURCE = """
import asyncio
log = []
def logged(): return log[:]
def plain(value): log.append(value); return value
def other(value): return plain(value)
async def later(value, pause=None):
    await (pause() if pause else asyncio.sleep(0.01))
    return plain(value)
async def total(a): return await later(int(a.sum()))
"""
PRELUDE = """
using py = await rt.module(source);
const live = py.$with({ latest: true });
const outcomes = (calls) => Promise.all(calls.map((call) => call.catch(({ name }) => name)));
"""
DROPPED = "AbortError"


@pytest.mark.parametrize("view", ["live", "py.$with({ latest: true })"])
@pytest.mark.parametrize("name", ["plain", "later"])
def test_only_the_running_call_and_the_newest_run(worker_js, view, name):
    assert worker_js(
        f"""{PRELUDE}
        return [await outcomes([0, 1, 2, 3].map((n) => {view}.{name}(n))), await py.logged()];""",
        source=SOURCE,
    ) == [[0, DROPPED, DROPPED, 3], [0, 3]]


def test_other_calls_stay_and_keep_their_order(worker_js):
    assert worker_js(
        f"""{PRELUDE}
        const second = py.$with({{ latest: true }});
        await outcomes([py.plain("busy"), live.plain("old"), py.plain("usual"), live.other("other"),
            second.plain("second"), live.plain("new"), py.plain("last")]);
        return await py.logged();""",
        source=SOURCE,
    ) == ["busy", "usual", "other", "second", "new", "last"]


def test_a_waiting_call_has_its_arguments_as_they_were(any_js):
    assert any_js(
        f"""{PRELUDE}
        const data = new Int32Array(1);
        const x = rt.tensor({{ shape: [1], data: new Int32Array([5]) }});
        const calls = [1, 2, 3].map((value) => live.total(data.fill(value)));
        data.fill(4);
        const first = await outcomes(calls);
        const more = [live.total(data), live.total(x)];
        x.dispose();
        py.$dispose();
        return [first, await outcomes(more)];""",
        source=SOURCE,
    ) == [[1, DROPPED, 3], [4, 5]]


def test_a_callback_may_call_python_while_a_call_waits(any_js):
    assert any_js(
        f"""{PRELUDE}
        const pause = async () => {{ await sleep(10); await py.plain("inner"); }};
        await Promise.all([live.later(1, pause), live.later(2)]);
        return await py.logged();""",
        source=SOURCE,
    ) == ["inner", 1, 2]


def test_a_plain_function_on_this_thread_never_waits(js):
    assert js(f"{PRELUDE} return [live.plain(1), live.plain(2)];", source=SOURCE) == [1, 2]
