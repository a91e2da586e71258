"""JavaScript functions as Python callables."""

import asyncio
import functools
import weakref
from collections.abc import Callable
from typing import Any, NoReturn

from ..dtypes import Array
from . import interrupts
from .collector import Collector
from .encode import ArgumentEncoder
from .handles import Handles
from .hints import Hint
from .host import Host

# Past about 170 levels, Pyodide runs out of stack and returns undefined.
MAX_CALLBACK_DEPTH = 32

# The copied arguments that a callback has changed, with their bytes unless those are in the heap.
Writes = list[tuple[int, Array | None]]

_LATE_WRITE = (
    "a callback wrote to its argument, but Python did not await that callback, and so went on "
    "with the old values. Write `await callback(...)`"
)


class JavaScriptError(Exception):
    """A JavaScript callback threw or rejected."""


class PendingResult(asyncio.Future[Any]):
    """The result of a callback that has not settled yet."""

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError(
            "this callback's result must be awaited: it returned a promise, "
            "or Python runs in a worker, where every callback does"
        )

    # Where a Future would silently pass for a value.
    __bool__ = __format__ = _refuse
    __hash__ = asyncio.Future.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other if isinstance(other, asyncio.Future) else self._refuse()


class Callback:
    """One JavaScript function, which JavaScript keeps for as long as this lives."""

    def __init__(self, invoke: Callable[[list[Any], Hint], Any]) -> None:
        self._invoke = invoke

    def function(self, result_hint: Hint) -> Callable[..., Any]:
        def call_javascript(*arguments: Any, **keywords: Any) -> Any:
            listed = [*arguments, keywords] if keywords else list(arguments)
            return self._invoke(listed, result_hint)

        return call_javascript


class Callbacks:
    def __init__(self, host: Host, handles: Handles, collector: Collector, by_value: bool) -> None:
        self._host = host
        self._handles = handles
        self._collector = collector
        self._by_value = by_value
        self._waiting: dict[int, tuple[PendingResult, Hint, list[tuple[Array, Array]]]] = {}
        self._depth = 0

    def wrap(self, callback: int) -> Callback:
        wrapped = Callback(functools.partial(self._invoke, callback))
        weakref.finalize(wrapped, self._host.forget, callback)
        return wrapped

    def settle(
        self, invocation: int, writes: Callable[[], Writes], outcome: Callable[[Hint], Any]
    ) -> None:
        result, hint, lent = self._waiting.pop(invocation)
        written: Writes = []
        try:
            for index, data in (written := writes()):
                source, sent = lent[index]
                source[...] = sent if data is None else data.view(sent.dtype).reshape(sent.shape)
            value = outcome(hint)
            if not result.cancelled():
                result.set_result(value)
        except Exception as error:
            if not result.cancelled():
                result.set_exception(error.with_traceback(None))
            self._collector.expect_garbage()
        awaitable = weakref.ref(result)
        del result
        if written and awaitable() is None:
            # The call may have ended, so this goes where an error that nobody awaits does.
            asyncio.get_event_loop().call_exception_handler({"message": _LATE_WRITE})

    def _invoke(self, callback: int, arguments: list[Any], result_hint: Hint) -> Any:
        if self._depth >= MAX_CALLBACK_DEPTH:
            raise RecursionError(
                f"JavaScript and Python may call each other at most {MAX_CALLBACK_DEPTH} deep"
            )
        # One call may loop over callbacks for a long time.
        self._collector.tidy()
        if call := interrupts.current.get():
            call.check()
        is_awaited = not self._by_value or asyncio.current_task() is not None
        encoder = ArgumentEncoder(self._handles, self._by_value, is_awaited)
        packet = encoder.packet([arguments], self._host)
        invocation = self._handles.next_id()
        result = PendingResult()
        self._waiting[invocation] = result, result_hint, encoder.lent
        self._depth += 1
        try:
            if call:
                call.call_out(self._host.invoke, callback, invocation, packet)
            else:
                self._host.invoke(callback, invocation, packet)
            return result.result() if result.done() else result
        finally:
            self._depth -= 1
            # Or a raised exception, its traceback and this frame would keep one another alive.
            del result
