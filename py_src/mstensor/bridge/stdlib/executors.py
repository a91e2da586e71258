"""`ThreadPoolExecutor` and `ProcessPoolExecutor`, whose tasks run when they are submitted."""

import asyncio
import itertools
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import partial
from typing import Any, ClassVar

from . import workers
from .workers import INTERRUPTIONS, Task


class _Executor(Executor):
    _broken_error: ClassVar[type[BrokenExecutor]]

    def __init__(
        self,
        worker: workers.Thread,
        max_workers: int | None,
        initializer: Task | None,
        initargs: Iterable[Any],
    ) -> None:
        if initializer is not None and not callable(initializer):
            raise TypeError("initializer must be a callable")
        # Libraries read this, to size their batches.
        self._max_workers = workers.pool_size(max_workers)
        self._worker, self._initializer, self._initargs = worker, initializer, initargs
        self._is_broken = self._shutdown = False

    def submit(self, fn: Task, /, *args: Any, **kwargs: Any) -> Future[Any]:
        if self._is_broken:
            raise self._broken_error("an initializer failed, so the pool is not usable anymore")
        if self._shutdown:
            raise RuntimeError("cannot schedule new futures after shutdown")
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        try:
            self._initialise()
            future.set_result(self._worker.run(fn, *args, **kwargs))
        except INTERRUPTIONS:
            raise
        except BaseException as error:
            future.set_exception(error)
        try:
            return future
        finally:
            # Or an exception, its traceback and this frame would keep one another alive.
            del future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._shutdown = True

    def _initialise(self) -> None:
        try:
            if self._initializer:
                self._worker.initialise(self._initializer, self._initargs)
            # Only now, so that one that an abort has cut short runs again.
            self._initializer = None
        except Exception as error:
            self._is_broken = True
            raise self._broken_error(f"the pool's initializer raised {error!r}") from error


class ThreadPoolExecutor(_Executor):
    def __init__(
        self,
        max_workers: int | None = None,
        thread_name_prefix: str = "",
        initializer: Task | None = None,
        initargs: Iterable[Any] = (),
    ) -> None:
        super().__init__(workers.Thread(), max_workers, initializer, initargs)


class ProcessPoolExecutor(_Executor):
    def __init__(
        self,
        max_workers: int | None = None,
        mp_context: object = None,
        initializer: Task | None = None,
        initargs: Iterable[Any] = (),
        *,
        max_tasks_per_child: int | None = None,
    ) -> None:
        super().__init__(workers.Process(), max_workers, initializer, initargs)

    def map(
        self, fn: Task, *iterables: Iterable[Any], chunksize: int = 1, **options: Any
    ) -> Iterator[Any]:
        chunks = workers.chunks(zip(*iterables, strict=False), chunksize)
        results = super().map(partial(workers.run_chunk, fn), chunks, **options)
        return itertools.chain.from_iterable(results)

    def terminate_workers(self) -> None:
        self.shutdown()

    kill_workers = terminate_workers


def adapt_threads(module: Any) -> None:
    ThreadPoolExecutor._broken_error = module.BrokenThreadPool
    _replace(module, ThreadPoolExecutor)


def adapt_processes(module: Any) -> None:
    ProcessPoolExecutor._broken_error = module.BrokenProcessPool
    _replace(module, ProcessPoolExecutor)


def _replace(module: Any, executor: type) -> None:
    for holder in (module, sys.modules["concurrent.futures"]):
        setattr(holder, executor.__name__, executor)
    sys.modules["pyodide.webloop"].WebLoop.run_in_executor = _run_in_executor


def _run_in_executor(
    loop: asyncio.AbstractEventLoop, executor: Executor | None, function: Task, *arguments: Any
) -> asyncio.Future[Any]:
    """Pyodide's own ignores the executor, with its initializer and its copies."""
    future = (executor or ThreadPoolExecutor()).submit(function, *arguments)
    return asyncio.wrap_future(future, loop=loop)
