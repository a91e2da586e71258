"""A write to a tensor arrives wherever Python runs, or raises."""

import pytest

SOURCE = """
import asyncio, numpy as np
from mstensor import Tensor
def scale(a): a *= 2
def nested(given): given["all"][0] *= 2
def as_tensor(t: Tensor): t.set_data(t.numpy() * 2)
def twice(a, b): a += b
async def later(a): await asyncio.sleep(0); a *= 2
def fails(a): a *= 2; raise KeyError
def returned(a): a *= 2; return a
async def pulled(get):
    a = get()
    a = await a if asyncio.isfuture(a) else a
    a *= 2
def steps(a):
    for index in range(2):
        a[index] = 9
        yield index
class Keeper:
    def __init__(self, a, view="a"): self.kept = eval(view)
    def scale(self): self.kept[0] *= 2
    def idle(self): pass
"""
# Its bytes are outside the heap, on this thread too.
COPIED = """
const { fromOrt } = await import("/dist/interop.js");
const copied = (data) => fromOrt({ type: "int32", dims: [data.length], data });
const x = copied(new Int32Array([1, 2]));
using py = await rt.module(source);
"""


@pytest.mark.parametrize(
    "call",
    [
        "py.scale(x)",
        "py.nested({ all: [x] })",
        "py.as_tensor(x)",
        "py.twice(x, x)",
        "py.later(x)",
        "caught(() => py.fails(x))",
        "(await py.returned(x)).dispose()",
        "py.scale.withKeywords({ a: x })",
        "py.pulled(() => x)",
    ],
)
def test_a_calls_write_arrives(any_js, call):
    assert any_js(f"{COPIED} await {call}; return values(x);", source=SOURCE) == [2, 4]


@pytest.mark.parametrize("view", ["py", "py.$with({ signal: new AbortController().signal })"])
def test_calls_that_are_not_awaited_build_on_each_other(any_js, view):
    script = f"""{COPIED}
        await Promise.all([1, 2, 3].map(() => {view}.scale(x)));
        await py.scale(x);
        return values(x);"""
    assert any_js(script, source=SOURCE) == [16, 32]


def test_a_large_tensor_is_not_mixed_up_with_a_reused_buffer(any_js):
    assert any_js(
        f"""{COPIED}
        const [a, b] = [1, 10].map((value) => copied(new Int32Array(50_001).fill(value)));
        for (let round = 0; round < 3; round++) {{
            await py.twice(a, b);
            using result = await py.returned(a);
            if (!result.equals(a)) return "differs";
        }}
        return [[...new Set(values(a))], [...new Set(values(b))]];""",
        source=SOURCE,
    ) == [[148], [10]]


def test_a_generators_writes_arrive_at_each_step(any_js):
    assert any_js(
        f"""{COPIED}
        using steps = await py.steps(x);
        const seen = [];
        for await (const _ of steps) seen.push(values(x));
        return seen;""",
        source=SOURCE,
    ) == [[9, 2], [9, 9]]


def test_a_write_to_a_kept_tensor_arrives_and_undoes_no_other(any_js):
    assert any_js(
        f"""{COPIED}
        using keeper = await py.Keeper(x);
        for (let round = 0; round < 20; round++) await keeper.idle();
        x.setData(new Int32Array([1, 7]));
        await keeper.scale();
        return values(x);""",
        source=SOURCE,
    ) == [2, 7]


@pytest.mark.parametrize(
    ("view", "is_locked"),
    [
        ("a", True),
        ("a[:5]", True),
        ("np.lib.stride_tricks.as_strided(a)", True),
        ("memoryview(a)", False),
        ("a.flat", False),
    ],
)
def test_a_large_kept_tensor_that_is_only_read_is_locked_or_still_watched(any_js, view, is_locked):
    error, first = any_js(
        f"""{COPIED}
        const large = copied(new Int32Array(2 ** 21).fill(1));
        using keeper = await py.Keeper(large, view);
        for (let round = 0; round < 6; round++) await keeper.idle();
        return [await caught(() => keeper.scale()), large.toTypedArray()[0]];""",
        source=SOURCE,
        view=view,
    )
    assert first == (1 if is_locked else 2)
    assert "keep its .copy()" in error["message"] if is_locked else error is None


CALLBACKS = """
import asyncio, numpy as np
from mstensor import Tensor
async def lend(callback, view):
    a = np.int32([[1, 2], [3, 4]])
    if view == "big-endian": a, view = a.astype(">i4"), "a"
    result = callback(eval(view))
    if asyncio.isfuture(result): await result
    return a.tolist()
def lend_and_go(callback):
    a = np.zeros(1, np.int32)
    callback(a)
    return a.tolist()
async def lend_and_sleep(callback, is_kept):
    a, errors = np.zeros(1, np.int32), []
    asyncio.get_event_loop().set_exception_handler(lambda _, error: errors.append(error["message"]))
    kept = [callback(a)][:is_kept]
    while not a[0]: await asyncio.sleep(0.001)
    await asyncio.gather(*kept)
    asyncio.get_event_loop().set_exception_handler(None)
    return errors
"""
COUNT_UP = "(t) => { t.setData(new Int32Array(t.elementNum).map((_, at) => 5 + at)); t.dispose(); }"


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("a", [[5, 6], [7, 8]]),
        ("Tensor(a)", [[5, 6], [7, 8]]),
        ("big-endian", [[5, 6], [7, 8]]),
        ("a.T", [[5, 7], [6, 8]]),
        ("a[:, 1]", [[1, 5], [3, 6]]),
    ],
)
def test_a_callbacks_write_arrives(any_js, view, expected):
    script = f"using py = await rt.module(source); return await py.lend({COUNT_UP}, view);"
    assert any_js(script, source=CALLBACKS, view=view) == expected


def test_a_callbacks_write_to_a_read_only_array_raises(any_js):
    error = any_js(
        f"""using py = await rt.module(source);
        return await caught(() => py.lend({COUNT_UP}, "np.broadcast_to(a, (2, 2, 2))"));""",
        source=CALLBACKS,
    )
    assert "Python's array is read-only" in error["message"]


def test_a_callbacks_write_that_would_come_too_late_fails_the_call(worker_js):
    worker_js.expect_errors("")
    error, read = worker_js(
        f"""using py = await rt.module(source);
        return [await caught(() => py.lend_and_go({COUNT_UP})),
            await py.lend_and_go((t) => void t.getData())];""",
        source=CALLBACKS,
    )
    assert "make it an `async def`" in error["message"]
    assert read == [0]


def test_a_callbacks_write_that_nothing_awaits_is_reported(worker_js):
    [dropped], kept = worker_js(
        f"""using py = await rt.module(source);
        const write = {COUNT_UP};
        return [await py.lend_and_sleep(write, false), await py.lend_and_sleep(write, true)];""",
        source=CALLBACKS,
    )
    assert "did not await that callback" in dropped
    assert kept == []
