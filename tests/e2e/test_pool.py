"""`spawn({ workers })`."""

from collections import Counter

import pytest

SOURCE = """
import os, random, time
me, gain = random.random(), 1
def who(): return me
def read_gain(): return me, gain
def spin(started):
    started()
    while True: pass
def crash(): os.abort()
def scale(a, index): a[index] *= 2
class Thing:
    def who(self): return me
    def meet(self, other): return True
    def crash(self): crash()
    async def ask(self, callback): return await callback()
"""


@pytest.fixture(scope="module")
def pool(repeat_visit, pytestconfig):
    with repeat_visit("worker") as tab:
        tab("globalThis.pool = await spawn({ workers: 2 })")
        yield lambda body: tab(f"using py = await pool.module(source); {body}", source=SOURCE), tab


@pytest.fixture
def run(pool, browser):
    return pool[0]


def test_a_function_runs_on_whichever_worker_is_free(run):
    idle, beside_a_busy_one = run(
        """const six = async () => [...new Set(await Promise.all([1, 2, 3, 4, 5, 6]
            .map(() => py.who())))];
        const idle = await six();
        const controller = new AbortController();
        let spinning;
        await new Promise((started) => {
            spinning = caught(() => py.$with({ signal: controller.signal }).spin(started));
        });
        const beside = await six();
        controller.abort();
        await spinning;
        return [idle, beside];"""
    )
    assert (len(idle), len(beside_a_busy_one)) == (2, 1)


def test_an_object_stays_where_it_lives(run):
    a, b, *errors = run(
        """using a = await py.Thing(), b = await py.Thing();
        const homes = (thing) => Promise.all([1, 2, 3].map(() => thing.who()));
        return [await homes(a), await homes(b), await caught(() => a.meet(b)),
            await caught(() => a.ask(() => b)), await caught(() => py.$set("gain", a))];"""
    )
    assert len(set(a)) == len(set(b)) == 1
    assert a != b
    assert "different workers" in errors[0]["message"]
    assert "another worker" in errors[1]["message"]
    assert "lives in one" in errors[2]["message"]


def test_setting_a_modules_attribute_sets_it_in_every_worker(run):
    gains = run(
        "await py.$set('gain', 3); return await Promise.all([py.read_gain(), py.read_gain()])"
    )
    assert list(dict(gains).values()) == [3, 3]


def test_workers_write_to_their_own_parts_of_one_tensor(run):
    assert run(
        """const x = pool.tensor({ shape: [5], data: [1, 2, 3, 4, 5] });
        await Promise.all([0, 1, 2, 3, 4].map((index) => py.scale(x, index)));
        return values(x);"""
    ) == [2, 4, 6, 8, 10]


def test_latest_keeps_every_worker_busy(run):
    assert run(
        """const live = py.$with({ latest: true });
        const calls = [1, 2, 3, 4].map(() => live.who().then(() => true, () => false));
        return await Promise.all(calls);"""
    ) == [True, True, False, True]


def test_a_crash_fails_only_that_workers_calls(run, pool):
    pool[1].expect_errors("")
    assert run(
        """using victim = await py.Thing(), bystander = await py.Thing();
        let answer;
        const asked = bystander.ask(() => new Promise((resolve) => (answer = resolve)));
        const calls = [victim.crash(), victim.who(), py.who(), py.who(), bystander.who()];
        const names = (await Promise.allSettled(calls)).map(({ reason }) => reason?.name);
        answer(7);
        const lost = await caught(() => victim.who());
        const workers = new Set(await Promise.all([py.who(), py.who(), py.who()]));
        return [names, await asked, lost.name, workers.size];"""
    ) == [["RuntimeCrashedError"] * 2 + [None] * 3, 7, "DisposedError", 2]


def test_cancel_restarts_them_all(run):
    assert run(
        """const calls = [1, 2, 3].map(() => caught(() => py.spin(() => {})));
        await pool.cancel();
        const workers = new Set(await Promise.all([py.who(), py.who()]));
        return [(await Promise.all(calls)).map(({ name }) => name), workers.size];"""
    ) == [["AbortError"] * 3, 2]


def test_the_files_are_fetched_once(visit, site):
    errors = visit()(
        """using pool = await spawn({ workers: 2, cache: false,
            files: { "data.npy": new URL("/samples/photo.jpg", location) } });
        const bad = [0, 1.5, "2"].map((workers) => caught(() => spawn({ workers })));
        return await Promise.all([...bad, caught(() => load({ workers: 2 }))]);"""
    )
    assert [each["name"] for each in errors] == ["RangeError"] * 2 + ["TypeError"] * 2
    assert [path for path, count in Counter(site.requests).items() if count > 1] == []
