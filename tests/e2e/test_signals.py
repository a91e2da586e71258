"""`$with({ signal })`: stopping one call, and nothing else."""

from contextlib import closing

import pytest

from tests.e2e.starts import kinds
from tests.site import Site

SOURCE = """
import asyncio, numpy as np
from time import sleep
log = []
def logged(): return log[:]
def note(text): log.append(text)

def guarded(work):
    def run(started):
        try:
            started()
            work()
        except KeyboardInterrupt:
            log.append("interrupted")
            raise
        finally:
            # Long enough for a second interrupt to land, if there were one.
            count(int, 0.02)
            log.append("finally")
    return run

@guarded
def spin():
    while True: pass
@guarded
def sort():
    values = np.random.default_rng(0).random(200_000)
    while True: np.sort(values)
@guarded
def nap(): sleep(1000)

def count(started, seconds):
    import time
    started()
    end = time.monotonic() + seconds
    while time.monotonic() < end: pass
    return "counted"

gate = asyncio.get_event_loop().create_future()
def open_gate(): gate.set_result("opened")
async def wait(started):
    try:
        started()
        return await gate
    except KeyboardInterrupt:
        log.append("interrupted")
        raise
async def spin_later(started):
    await asyncio.sleep(0.001)
    spin(started)
async def spin_in_a_task(started): await asyncio.gather(spin_later(started), asyncio.sleep(1000))
async def nap_later(started): nap(started)
async def times_out():
    try:
        async with asyncio.timeout(0.01): await asyncio.sleep(1000)
    except TimeoutError:
        await asyncio.sleep(0)
        return "timed out"

def numbers():
    try: yield from range(1000)
    finally: log.append("closed")
class Counter:
    total = 0
    def add(self): self.total += 1; return self.total
"""
# `stop(name)` aborts that function once it runs, and tells whether it rejected with the reason.
PRELUDE = """
using py = await rt.module(source);
const stop = async (name) => {
    const controller = new AbortController();
    const started = () => void setTimeout(() => controller.abort("why"), 30);
    return py.$with({ signal: controller.signal })[name](started).catch((reason) => reason);
};
"""
STOPPED = ["interrupted", "finally"]
in_each_worker = pytest.mark.parametrize("any_js", kinds(function="spawn"), indirect=True)


@in_each_worker
@pytest.mark.parametrize(
    "name", ["spin", "sort", "nap", "spin_later", "spin_in_a_task", "nap_later"]
)
def test_a_running_call_is_interrupted_and_all_else_lives_on(any_js, name):
    assert any_js(
        f"""{PRELUDE}
        using counter = await py.Counter();
        await counter.add();
        const [reason, total] = await Promise.all([stop(name), counter.add()]);
        for (let round = 0; round < 500 && (await py.logged()).length < 2; round++) await sleep(10);
        return [reason, await py.logged(), total, await stop(name)];""",
        source=SOURCE,
        name=name,
    ) == ["why", STOPPED, 2, "why"]


def test_a_call_that_awaits_is_interrupted_and_what_it_awaits_is_not(any_js):
    assert any_js(
        f"""{PRELUDE}
        const other = py.$with({{ signal: new AbortController().signal }}).wait(() => {{}});
        const reason = await stop("wait");
        await py.open_gate();
        return [reason, await other, await py.logged()];""",
        source=SOURCE,
    ) == ["why", "opened", ["interrupted"]]


def test_a_signal_that_never_aborts_changes_nothing(any_js):
    assert any_js(
        f"""{PRELUDE}
        const view = py.$with({{ signal: new AbortController().signal }});
        return [await view.times_out(), await view.count(() => {{}}, 0.3)];""",
        source=SOURCE,
    ) == ["timed out", "counted"]


def test_an_aborted_signal_starts_nothing(any_js):
    assert any_js(
        f"""{PRELUDE}
        const view = py.$with({{ signal: AbortSignal.abort() }}).$with({{ latest: true }});
        const uses = [() => view.note(1), () => view.note.withKeywords({{ text: 2 }}),
            () => view.$set("log", [3])];
        const errors = await Promise.all(uses.map(caught));
        return [errors.map(({{ name }}) => name), await py.logged()];""",
        source=SOURCE,
    ) == [["AbortError"] * 3, []]


@in_each_worker
@pytest.mark.parametrize("is_async", [False, True])
def test_a_waiting_call_never_starts(any_js, is_async):
    assert any_js(
        f"""{PRELUDE}
        const controller = new AbortController();
        let busy;
        await new Promise((started) => (busy = py.busy(started, 0.5)));
        const waiting = py.$with({{ signal: controller.signal }}).note("ran");
        const after = py.note("after");
        await sleep(20);
        controller.abort("why");
        return [await waiting.catch((reason) => reason), await busy, await after,
            await py.logged()];""",
        source=SOURCE
        + (
            "async def busy(*args): await asyncio.sleep(0.01); return count(*args)"
            if is_async
            else "busy = count"
        ),
    ) == ["why", "counted", None, ["after"]]


@in_each_worker
def test_a_late_abort_hits_no_other_call(any_js):
    assert any_js(
        f"""{PRELUDE}
        const [early, other] = [new AbortController(), new AbortController()];
        using counter = await py.$with({{ signal: early.signal }}).Counter();
        const result = await py.$with({{ signal: other.signal }}).count(() => early.abort(), 0.4);
        return [result, await py.count(() => other.abort(), 0.3), await counter.add()];""",
        source=SOURCE,
    ) == ["counted", "counted", 1]


def test_the_result_of_an_aborted_call_is_freed(worker_js):
    assert (
        worker_js(
            """using py = await rt.module("def make(abort): abort(); return object()");
            const controller = new AbortController();
            const call = py.$with({ signal: controller.signal }).make(() => controller.abort(1));
            return await call.catch((reason) => reason);"""
        )
        == 1
    )


def test_a_callback_can_abort_its_call_on_this_thread(js):
    assert js(
        f"""{PRELUDE}
        const controller = new AbortController();
        const abort = () => {{ controller.abort(); py.count(() => {{}}, 0); }};
        const error = await caught(() => py.$with({{ signal: controller.signal }}).spin(abort));
        return [error.name, py.logged()];""",
        source=SOURCE,
    ) == ["AbortError", STOPPED]


def test_the_signal_stops_a_loop_over_the_generator_that_its_call_gave(any_js):
    assert any_js(
        f"""{PRELUDE}
        const controller = new AbortController();
        using numbers = await py.$with({{ signal: controller.signal }}).numbers();
        const seen = [];
        const error = await caught(async () => {{
            for await (const each of numbers) if (seen.push(each) === 2) controller.abort();
        }});
        return [seen, error.name, await py.logged()];""",
        source=SOURCE,
    ) == [[0, 1], "AbortError", ["closed"]]


def test_the_view_is_the_same_object(any_js):
    same, *errors = any_js(
        """const py = await rt.module("def is_me(m): return vars(m) is globals()");
        const view = py.$with({});
        const same = await py.is_me(view);
        const bad = [{ signal: new AbortController() }, { latest: 1 }, { timeout: 1 }, undefined];
        const errors = await Promise.all(bad.map((options) => caught(() => py.$with(options))));
        view.$dispose();
        return [same, ...errors, await caught(() => py.is_me(1))];"""
    )
    assert same
    assert [each["name"] for each in errors] == ["TypeError"] * 4 + ["DisposedError"]
    assert "got AbortController" in errors[0]["message"]


@pytest.mark.parametrize("kind", kinds(function="spawn"))
def test_under_a_policy_that_forbids_blob_urls(new_tab, kind):
    policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src data:"
    with (
        Site(headers={"Content-Security-Policy": policy}) as site,
        closing(new_tab(kind, site.url)) as tab,
    ):
        counted, waited, has_files, spun = tab(
            f"""using rt = await spawn({{ cache: false }});
            {PRELUDE}
            const view = py.$with({{ signal: new AbortController().signal }});
            const hasFiles = !!navigator.storage?.getDirectory;
            return [await view.count(() => {{}}, 0.4), await stop("wait"), hasFiles,
                [await stop("spin"), hasFiles && (await py.logged())]];""",
            source=SOURCE,
        )
    # WebKitGTK has no private file system, so there the call rejects and runs on.
    assert has_files or "webkit" in kind
    assert (counted, waited) == ("counted", "why")
    assert spun == ["why", has_files and ["interrupted", *STOPPED]]
