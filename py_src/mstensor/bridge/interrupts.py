"""Raises KeyboardInterrupt in the one call whose AbortSignal has aborted.

JavaScript says so with `abort` if Python is idle or in a callback. A busy worker hears nothing, so
js/worker/interrupts.ts sends it a signal now and then, whose handler asks.
"""

import asyncio
import functools
import signal
import time
import types
from collections.abc import Awaitable, Callable, Generator
from contextvars import Context, ContextVar
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])

# An exception in the middle of these would damage what other calls need.
_MACHINERY = ("mstensor.bridge.", "asyncio.", "pyodide.", "_pyodide.", "contextlib", "weakref")
_uninterrupted: set[types.CodeType] = set()
_POLL_SECONDS = 0.1
_NAP_SECONDS = 0.02

# The tasks that a call starts inherit this.
current: ContextVar["AbortableCall | None"] = ContextVar("call", default=None)


class AbortableCall:
    def __init__(self, ask_page: Callable[[], bool], is_aborted: bool) -> None:
        self._ask_page = ask_page
        self._is_aborted = is_aborted
        self._polled_at = time.monotonic()
        self._is_running = self._has_raised = False
        self._task: asyncio.Task[Any] | None = None
        self._wait: _Wait | None = None

    def run(self, function: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
        token = current.set(self)
        try:
            self._is_running = True
            self.check()
            return function(*arguments, **keywords)
        finally:
            self._is_running = False
            current.reset(token)

    async def finish(self, awaitable: Awaitable[Any]) -> Any:
        """Await what `run` has returned, in the call's own task."""
        current.set(self)
        self._task, self._is_running = asyncio.current_task(), True
        try:
            return await self._drive(_awaited(awaitable).__await__())
        finally:
            self._task, self._wait, self._is_running = None, None, False

    def call_out(self, function: Callable[..., None], *arguments: object) -> None:
        """Run a callback or a nap, during which the call may abort. Their tasks are not its own."""
        token = current.set(None)
        try:
            function(*arguments)
        finally:
            current.reset(token)
        self.check()

    def abort(self) -> None:
        """What the call awaits is not cancelled, since other calls may wait for that too."""
        self._is_aborted = True
        if self._wait:
            self._wait.leave()
        if not self._has_raised:
            self._cancel_tasks()

    def check(self) -> None:
        """Raise if it is aborted: only once, so that a `finally` runs to its end."""
        if self._is_aborted and self._is_running and not self._has_raised:
            self._has_raised = True
            self._cancel_tasks()
            raise KeyboardInterrupt

    def _cancel_tasks(self) -> None:
        """Those that the call has started, and so not those that its `finally` will."""
        for task in asyncio.all_tasks() - {self._task, asyncio.current_task()}:
            if task and task.get_context().get(current) is self and not task.cancelling():
                task.cancel()

    def poll_if_due(self) -> None:
        """For a sleep, which takes no turns, and so gets no signal."""
        if time.monotonic() - self._polled_at >= _POLL_SECONDS:
            self._poll()
            self.check()

    def _poll(self) -> None:
        self._polled_at = time.monotonic()
        self._is_aborted = self._is_aborted or (self._is_running and self._ask_page())

    def on_signal(self, frame: types.FrameType | None) -> None:
        self._poll()
        if self._is_aborted and frame and _may_raise_in(frame):
            self.check()

    @types.coroutine
    def _drive(self, steps: Generator[Any, None, Any]) -> Generator[Any, None, Any]:
        """`yield from steps`, which throws KeyboardInterrupt in where they wait."""
        error: BaseException | None = None
        has_heard = False
        while True:
            # One that was raised in another of the call's tasks has not reached this one.
            had_raised = self._has_raised
            try:
                awaited = steps.throw(error) if error else steps.send(None)
            except StopIteration as stop:
                return stop.value
            finally:
                error = None
            has_heard = has_heard or self._has_raised != had_raised
            if asyncio.isfuture(awaited) and not has_heard:
                awaited._asyncio_future_blocking = False
                awaited = self._wait = _Wait(awaited)
            try:
                if has_heard or not self._is_aborted:
                    yield awaited
            except BaseException as thrown:
                error = thrown
            self._wait = None
            if self._is_aborted and not has_heard:
                has_heard = self._has_raised = True
                self._cancel_tasks()
                error = KeyboardInterrupt()


class _Wait:
    """Stands between a task and the future that it awaits, so that the task can leave early."""

    def __init__(self, future: asyncio.Future[Any]) -> None:
        self._asyncio_future_blocking = True
        self._future = future
        self.get_loop, self.cancel = future.get_loop, future.cancel

    def add_done_callback(self, wake: Callable[[Any], object], *, context: Context) -> None:
        self._wake, self._context = wake, context
        self._future.add_done_callback(wake, context=context)

    def leave(self) -> None:
        if self._future.remove_done_callback(self._wake):
            done = self.get_loop().create_future()
            done.set_result(None)
            done.add_done_callback(self._wake, context=self._context)


def uninterrupted(function: _Function) -> _Function:
    """An abort waits for the end of this function, and of all that it calls."""
    _uninterrupted.add(function.__code__)
    return function


def _may_raise_in(frame: types.FrameType) -> bool:
    caller: types.FrameType | None = frame
    while caller and caller.f_code not in _uninterrupted:
        caller = caller.f_back
    return not (caller or frame.f_globals.get("__name__", "").startswith(_MACHINERY))


async def _awaited(awaitable: Awaitable[Any]) -> Any:
    return await awaitable


def listen() -> None:
    """For a worker, before any of the user's code can import `sleep`."""
    signal.signal(signal.SIGUSR2, _on_signal)
    sleep = time.sleep

    @functools.wraps(sleep)
    def sleep_in_naps(seconds: float, /) -> None:
        call = current.get()
        if not call or seconds <= 0:
            sleep(seconds)
            return
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            call.call_out(sleep, min(left, _NAP_SECONDS))
            call.poll_if_due()

    time.sleep = sleep_in_naps  # type: ignore[assignment]


def _on_signal(number: int, frame: types.FrameType | None) -> None:
    if call := current.get():
        call.on_signal(frame)
