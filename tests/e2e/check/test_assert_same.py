"""`assert_same`, on functions that live in a test file, which the runtime cannot import."""

import asyncio
import functools
import importlib
import sys
import threading
from ctypes import c_long
from dataclasses import dataclass

import numpy as np
import pytest

from mstensor import Tensor
from mstensor.testing import CannotCheck, assert_same

SQUARES = np.arange(60000, dtype=c_long) ** 2
GAINS = {}
GAINS["low"] = 2


@dataclass
class Settings:
    gain: str


def scaled(a, settings, project=None):
    return a * GAINS[settings.gain], settings


@functools.cache
def last_square():
    return SQUARES[-1]


def nudged(by):
    return 1.5 + by * (sys.platform == "emscripten")


def test_a_function_of_the_test_file():
    assert_same(scaled, np.float32([1, 2]), settings=Settings("low"))


def test_its_constants_are_computed_on_both_sides(difference):
    assert "    SQUARES = np.arange(60000, dtype=c_long) ** 2\n" in difference(last_square)


def test_lambdas_closures_and_local_classes(difference):
    count = 100000

    @dataclass
    class Sum:
        value: int

    def add(depth, step=1):
        total = np.arange(0, count, step).sum(dtype=c_long)
        return add(depth - 1) if depth else Sum(total)

    assert "total = np.arange(0, count, step).sum(dtype=c_long)" in difference(add, 2)
    assert_same(functools.partial(add, step=1000), 0)
    small, large = lambda: np.arange(9).sum(), lambda: np.arange(count).sum(dtype=c_long)
    assert_same(small)
    assert "704982704" in difference(large)


@pytest.mark.filterwarnings("default")
class TestInAClass:
    size = 100000

    def total(self):
        return np.arange(self.size).sum(dtype=c_long)

    @pytest.fixture
    def half(self):
        return 0.5

    def test_its_helpers_need_no_pytest(self, half, difference):
        assert_same(lambda: self.size * half)
        assert "return np.arange(self.size).sum(dtype=c_long)" in difference(self.total)


def test_one_statement_may_import_numpy_and_pytest(project):
    project({"both.py": "import numpy as np, pytest\ndef f(): return np.ones(2)"})
    assert_same(importlib.import_module("both").f)


def test_functions_of_libraries_and_tensors():
    assert_same(np.exp, np.float32([1, 2]))
    assert_same(np.median, np.arange(6).reshape(2, 3).T, axis=0)
    assert_same(lambda tensor: tensor, Tensor(np.ones(2), name="x"))


def test_tolerances_unless_the_function_takes_them(difference):
    assert "DIFFERS" in difference(nudged, 0.01)
    assert_same(nudged, 0.01, rtol=0.01)
    assert_same(nudged, by=0.01, atol=0.02)
    assert "DIFFERS" in difference(lambda rtol: nudged(rtol), rtol=0.5)


def test_arguments_stay_as_they_were():
    array = np.array([2, 1])
    assert_same(lambda a: a.sort(), array)
    assert array.tolist() == [2, 1]


class Counter:
    def __init__(self):
        self.seen = []

    def add(self, by):
        self.seen.append(nudged(by))


def test_objects_that_the_function_changed(difference):
    assert "argument 1.seen" in difference(Counter.add, Counter(), 1)
    assert ".seen" in difference(Counter().add, 1)
    seen = []
    assert "argument 1.seen" in difference(lambda add: add(nudged(1)), lambda x: seen.append(x))
    assert_same(lambda f, rng: f(rng.random()), np.exp, np.random.default_rng(0))
    with pytest.raises(CannotCheck, match=r"cannot compare argument 1\[0\], a lock"):
        assert_same(lambda out: out.append(threading.Lock()), [])


def test_an_exception_on_both_sides_proves_nothing():
    with pytest.raises(CannotCheck, match="ZeroDivisionError"):
        assert_same(lambda: 1 / 0)
    with pytest.raises(CannotCheck, match="missing 1 required"):
        assert_same(nudged)


def test_inside_a_running_loop():
    async def double(x):
        await asyncio.sleep(0)
        return 2 * x

    passed = []

    async def test():
        passed.append(assert_same(double, 1))

    # On a thread, since Playwright may have a loop running on this one.
    thread = threading.Thread(target=asyncio.run, args=[test()])
    thread.start()
    thread.join()
    assert passed == [None]


def test_calls_share_a_runtime_that_follows_changes(project, difference):
    counter = "calls = []\ndef f():\n    calls.append(1)\n    return len(calls)"
    project({"counter.py": counter})
    module = importlib.import_module("counter")
    assert_same(module.f)
    assert_same(module.f)
    module.f()
    assert "an earlier call" in difference(module.f)
    project({"counter.py": "def f():\n    return 'new'"})
    assert_same(importlib.reload(module).f)


def test_what_cannot_be_sent():
    with pytest.raises(CannotCheck, match=r"cannot send .*lock"):
        assert_same(id, threading.Lock())
    with pytest.raises(CannotCheck, match="no source file"):
        assert_same(eval("lambda: 1", {"__name__": "typed_in"}))
    with pytest.raises(CannotCheck, match="No module named 'pytest'"):
        assert_same(lambda: pytest.approx(1))
