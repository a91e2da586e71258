"""`asyncio.run` in a plain function, which cannot give the browser's event loop a turn.

The coroutines run on a loop of their own, which blocks. Where `run_sync` can suspend the call,
Pyodide's way is kept, since that can wait for JavaScript too.
"""

import asyncio
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from . import DeadlockError
from .workers import sleeping_in_place

# An abort is noticed between two sleeps.
_LONGEST_SLEEP = 0.02


class _Timers:
    """In place of a selector: there is no file to wait for."""

    def select(self, timeout: float | None) -> list[object]:
        if timeout is None:
            raise DeadlockError(
                "these coroutines wait for JavaScript, or for each other for ever. JavaScript gets "
                "no turn while a plain function runs them. Make the function that JavaScript "
                "calls an `async def`, and `await` the coroutine there"
            )
        if timeout:
            time.sleep(min(timeout, _LONGEST_SLEEP))
        return []


class BlockingLoop(asyncio.BaseEventLoop):
    def __init__(self) -> None:
        super().__init__()
        self._selector = _Timers()

    def run_forever(self) -> None:
        with _outside_any_loop(), sleeping_in_place():
            super().run_forever()

    def run_until_complete(self, future: Any) -> Any:
        if asyncio.isfuture(future) and future.get_loop() is not self:
            raise DeadlockError(
                "this task was made outside a coroutine, so it is on the browser's event loop, "
                "which gets no turn during a plain function. Make it inside a coroutine, and give "
                "that to asyncio.run"
            )
        with _outside_any_loop():
            return super().run_until_complete(future)

    async def shutdown_default_executor(self, timeout: float | None = None) -> None:
        """Its tasks have all run."""

    async def _make_subprocess_transport(self, *arguments: Any, **keywords: Any) -> None:
        subprocess.Popen(())

    def _process_events(self, events: object) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


@contextmanager
def _outside_any_loop() -> Iterator[None]:
    """Pyodide's loop always counts as running, and asyncio refuses to run one inside another."""
    outer = asyncio._get_running_loop()
    task = asyncio.current_task(outer) if outer else None
    if outer and task:
        asyncio.tasks._leave_task(outer, task)
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        asyncio._set_running_loop(outer)
        if outer and task:
            asyncio.tasks._enter_task(outer, task)


def _can_suspend() -> bool:
    is_blocking = isinstance(asyncio._get_running_loop(), BlockingLoop)
    return not is_blocking and bool(sys.modules["pyodide.ffi"].can_run_sync())


def run(original: Callable[..., Any], main: Any, **options: Any) -> Any:
    if _can_suspend():
        return original(main, **options)
    with asyncio.Runner(**options) as runner:
        return runner.run(main)


def new_runner(original: Callable[..., None], runner: object, **options: Any) -> None:
    original(runner, **options | {"loop_factory": options.get("loop_factory") or BlockingLoop})


def in_runner(original: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    with _outside_any_loop():
        return original(*arguments, **keywords)


def new_event_loop(original: Callable[..., Any], policy: object) -> Any:
    return original(policy) if _can_suspend() else BlockingLoop()


def run_until_complete(original: Callable[..., Any], loop: object, future: Any) -> Any:
    """On the browser's loop, as `asyncio.get_event_loop()` gives it."""
    if _can_suspend():
        return original(loop, future)
    # One loop for all such calls, since a queue or a task may outlive one.
    blocking = vars(loop).get("_blocking") or vars(loop).setdefault("_blocking", BlockingLoop())
    return blocking.run_until_complete(future)
