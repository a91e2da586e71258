"""`multiprocessing`'s `Pool` and `ThreadPool`, whose tasks run in turn."""

import errno
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Self

from . import NO_PROCESSES, refuse, workers
from .workers import INTERRUPTIONS, Task

Callback = Callable[[Any], object] | None

_BETWEEN_PROCESSES = (
    *("Array", "Barrier", "BoundedSemaphore", "Condition", "Event", "JoinableQueue", "Lock"),
    *("Manager", "Pipe", "Queue", "RLock", "RawArray", "RawValue", "Semaphore", "SimpleQueue"),
    "Value",
)


class AsyncResult:
    """The outcome of `work`, which runs at once."""

    def __init__(
        self, work: Callable[[], Any], callback: Callback = None, error_callback: Callback = None
    ) -> None:
        try:
            self._value, self._success = work(), True
        except INTERRUPTIONS:
            raise
        except Exception as error:
            self._value, self._success = error, False
        if tell := callback if self._success else error_callback:
            tell(self._value)

    def get(self, timeout: float | None = None) -> Any:
        if not self._success:
            raise self._value
        return self._value

    def wait(self, timeout: float | None = None) -> None:
        pass

    def ready(self) -> bool:
        return True

    def successful(self) -> bool:
        return self._success

    def __class_getitem__(cls, item: object) -> type:
        return cls


class _Results:
    """Runs each task when its result is asked for, so that a progress bar moves."""

    def __init__(self, outcomes: Iterator[AsyncResult]) -> None:
        self._outcomes = outcomes

    def __iter__(self) -> Self:
        return self

    def next(self, timeout: float | None = None) -> Any:
        return next(self._outcomes).get()

    __next__ = next

    def finish(self) -> None:
        self._outcomes = iter(list(self._outcomes))


class Pool:
    _worker_class: type[workers.Thread] = workers.Process

    def __init__(
        self,
        processes: int | None = None,
        initializer: Task | None = None,
        initargs: Iterable[Any] = (),
        maxtasksperchild: int | None = None,
        context: object = None,
    ) -> None:
        self._processes = workers.pool_size(processes)
        self._worker = self._worker_class()
        self._is_running = True
        self._unfinished: dict[object, _Results] = {}
        if initializer is not None:
            self._worker.initialise(initializer, initargs)

    def apply(self, func: Task, args: Iterable[Any] = (), kwds: Any = None) -> Any:
        return self.apply_async(func, args, kwds).get()

    def apply_async(
        self,
        func: Task,
        args: Iterable[Any] = (),
        kwds: Any = None,
        callback: Callback = None,
        error_callback: Callback = None,
    ) -> AsyncResult:
        self._check_running()
        return AsyncResult(
            lambda: self._worker.run(func, *args, **(kwds or {})), callback, error_callback
        )

    def map(self, func: Task, iterable: Iterable[Any], chunksize: int | None = None) -> Any:
        return self.map_async(func, iterable, chunksize).get()

    def map_async(
        self,
        func: Task,
        iterable: Iterable[Any],
        chunksize: int | None = None,
        callback: Callback = None,
        error_callback: Callback = None,
    ) -> AsyncResult:
        return self.starmap_async(func, zip(iterable), chunksize, callback, error_callback)

    def starmap(self, func: Task, iterable: Iterable[Any], chunksize: int | None = None) -> Any:
        return self.starmap_async(func, iterable, chunksize).get()

    def starmap_async(
        self,
        func: Task,
        iterable: Iterable[Any],
        chunksize: int | None = None,
        callback: Callback = None,
        error_callback: Callback = None,
    ) -> AsyncResult:
        self._check_running()
        items = list(iterable)
        size = chunksize or math.ceil(len(items) / (4 * self._processes)) or 1
        task = partial(workers.run_chunk, func)
        chunks = [self.apply_async(task, [chunk]) for chunk in workers.chunks(items, size)]
        return AsyncResult(
            lambda: [value for chunk in chunks for value in chunk.get()], callback, error_callback
        )

    def imap(self, func: Task, iterable: Iterable[Any], chunksize: int = 1) -> Iterator[Any]:
        self._check_running()
        if chunksize != 1:
            chunks = workers.chunks(zip(iterable), chunksize)
            return itertools.chain.from_iterable(
                self.imap(partial(workers.run_chunk, func), chunks)
            )
        key, items = object(), iter(iterable)

        def outcomes() -> Iterator[AsyncResult]:
            for item in items:
                yield AsyncResult(partial(self._worker.run, func, item))
            self._unfinished.pop(key, None)

        self._unfinished[key] = _Results(outcomes())
        return self._unfinished[key]

    imap_unordered = imap

    def close(self) -> None:
        self._is_running = False

    def terminate(self) -> None:
        self._is_running = False
        self._unfinished.clear()

    def join(self) -> None:
        if self._is_running:
            raise ValueError("Pool is still running")
        for results in list(self._unfinished.values()):
            results.finish()

    def __enter__(self) -> Self:
        self._check_running()
        return self

    def __exit__(self, *exception: object) -> None:
        self.terminate()

    def _check_running(self) -> None:
        if not self._is_running:
            raise ValueError("Pool not running")


class ThreadPool(Pool):
    _worker_class = workers.Thread


def adapt_pools(module: Any) -> None:
    module.Pool, module.ThreadPool = Pool, ThreadPool
    module.AsyncResult = module.ApplyResult = module.MapResult = AsyncResult


def adapt_multiprocessing(module: Any) -> None:
    # An OSError, which libraries take to mean that they should do without.
    refuse(module.process.BaseProcess, "start", OSError, errno.ENOTSUP, NO_PROCESSES)
    for name in _BETWEEN_PROCESSES:
        words = (
            f"multiprocessing.{name} cannot work, since this runtime does not support processes. "
            "A Pool runs its tasks in turn: give each its input as arguments, and return its output"
        )
        for owner in (module, module.context.BaseContext):
            refuse(owner, name, OSError, errno.ENOTSUP, words)
