"""What a pool's tasks run on: a stand-in for a thread, or for a process."""

import contextvars
import copy
import itertools
import os
import pickle
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np

from .. import interrupts
from . import DeadlockError

Task = Callable[..., Any]

# These end the whole call. Kept as a task's outcome, they could go unseen.
INTERRUPTIONS = (KeyboardInterrupt, DeadlockError)

_DICTS = (dict, Counter, OrderedDict, defaultdict)
_DATA = (*_DICTS, list, set, bytearray, deque, np.ndarray)
_LIBRARIES = (os.__file__.rpartition("/")[0], __file__.rpartition("/bridge/")[0])
# The modules that have a random stream, with the functions that get and set its state.
_STREAMS = {"random": ("getstate", "setstate"), "numpy.random": ("get_state", "set_state")}


def wait(original: Callable[..., bool], condition: object, timeout: float | None = None) -> bool:
    """`threading.Condition.wait`, on which events, queues, barriers and futures wait."""
    if timeout is None:
        raise DeadlockError(
            "this would wait for ever: Python has one thread here, and a pool's task runs to its "
            "end when it is submitted. Give a task its input as arguments and return its output, "
            "or write the two sides as asyncio tasks"
        )
    return original(condition, timeout)


def adapt_queues(module: Any) -> None:
    """The one in C waits on no `Condition`, and so would hang."""
    module.SimpleQueue = module._PySimpleQueue


@contextmanager
def sleeping_in_place() -> Iterator[None]:
    """Under an `async def`, Pyodide's `time.sleep` would let other calls run meanwhile."""
    webloop: Any = sys.modules["pyodide.webloop"]
    can_run_sync, webloop.can_run_sync = webloop.can_run_sync, lambda: False
    try:
        yield
    finally:
        webloop.can_run_sync = can_run_sync


def pool_size(asked: int | None) -> int:
    """`cpu_count()` is 1 here, so a desktop's `cpu_count() - 2` must not be refused."""
    return max(asked or 1, 1)


def chunks(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    """The tasks of a chunk share their copies, and the cost of making them."""
    if size < 1:
        raise ValueError(f"chunksize must be at least 1, got {size}")
    rest = iter(items)
    return iter(lambda: list(itertools.islice(rest, size)), [])


def run_chunk(function: Task, chunk: list[Any]) -> list[Any]:
    return list(itertools.starmap(function, chunk))


class Thread:
    """A task has context variables of its own, and so its own `np.errstate`."""

    def __init__(self) -> None:
        self._context = contextvars.Context()

    def initialise(self, function: Task, arguments: Iterable[Any]) -> None:
        self._context.run(interrupts.current.set, interrupts.current.get())
        self._context.run(function, *arguments)

    def run(self, function: Task, /, *arguments: Any, **keywords: Any) -> Any:
        context = self._context.copy()
        # An abort finds its call by this one.
        context.run(interrupts.current.set, interrupts.current.get())
        return context.run(function, *arguments, **keywords)


class Process(Thread):
    """A task also has copies of its arguments and of its module's variables, and random streams."""

    def __init__(self) -> None:
        super().__init__()
        # By the name of each of the user's modules whose functions have run.
        self._variables: dict[str, dict[str, Any]] = {}
        self._streams: dict[str, object] = {}

    def initialise(self, function: Task, arguments: Iterable[Any]) -> None:
        # A forked process inherits these, so they need not be picklable.
        copies = [*map(_copy_if_possible, arguments)]
        with self._entered(function):
            super().initialise(function, copies)

    def run(self, function: Task, /, *arguments: Any, **keywords: Any) -> Any:
        function, arguments, keywords = _sent((function, arguments, keywords))
        with self._entered(function):
            return _sent(super().run(function, *arguments, **keywords))

    @contextmanager
    def _entered(self, function: Task) -> Iterator[None]:
        if (home := _users_module(function)) and home not in self._variables:
            self._variables[home] = _copied_variables(vars(sys.modules[home]))
        scopes = {name: vars(sys.modules[name]) for name in self._variables.keys() & sys.modules}
        parents = {name: _exchange(scope, self._variables[name]) for name, scope in scopes.items()}
        streams = _exchange_streams(self._streams)
        try:
            with sleeping_in_place():
                yield
        finally:
            self._streams = _exchange_streams(streams)
            for name, scope in scopes.items():
                self._variables[name] = _exchange(scope, parents[name])
                for added in scope.keys() - parents[name].keys():
                    del scope[added]


def _sent(value: Any) -> Any:
    # With protocol 5, the copy of a read-only array would be read-only.
    return pickle.loads(pickle.dumps(value, 4))


def _users_module(function: object) -> str | None:
    while isinstance(function, partial):
        function = function.args[0] if function.func is run_chunk else function.func
    name = getattr(function, "__module__", None)
    if name not in sys.modules or name in sys.stdlib_module_names:
        return None
    file = vars(sys.modules[name]).get("__file__") or ""
    return None if file.startswith(_LIBRARIES) else name


def _copied_variables(scope: dict[str, Any]) -> dict[str, Any]:
    copies: dict[int, Any] = {}
    return {name: _copied(scope[name], copies) for name in scope if not name.startswith("__")}


def _copied(value: Any, copies: dict[int, Any]) -> Any:
    """Containers and arrays are copied. Other objects, such as a model, are shared."""
    if type(value) not in _DATA:
        return value
    if id(value) not in copies:
        made = copies[id(value)] = copy.copy(value)
        if type(value) in _DICTS or type(value) is list:
            for key, item in enumerate(value) if type(value) is list else value.items():
                made[key] = _copied(item, copies)
    return copies[id(value)]


def _copy_if_possible(value: Any) -> Any:
    with suppress(TypeError, copy.Error, pickle.PicklingError):
        return copy.deepcopy(value)
    return value


def _exchange(scope: dict[str, Any], variables: dict[str, Any]) -> dict[str, Any]:
    before = dict(scope)
    scope.update(variables)
    return before


@interrupts.uninterrupted
def _exchange_streams(states: dict[str, object]) -> dict[str, object]:
    before = {}
    for name, (get, put) in _STREAMS.items():
        if module := sys.modules.get(name):
            before[name] = getattr(module, get)()
            if name in states:
                getattr(module, put)(states[name])
            else:
                module.seed()
    return before
