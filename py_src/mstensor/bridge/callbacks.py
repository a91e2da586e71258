"""JavaScript functions as Python callables."""

import asyncio
import functools
import weakref
from collections.abc import Callable
from typing import Any, NoReturn

from .collector import Collector
from .encode import Encoder
from .handles import Handles
from .hints import Hint
from .host import Host

# Past about 170 levels, Pyodide runs out of stack and returns undefined.
MAX_CALLBACK_DEPTH = 32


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
        self._waiting: dict[int, tuple[PendingResult, Hint]] = {}
        self._depth = 0

    def wrap(self, callback: int) -> Callback:
        wrapped = Callback(functools.partial(self._invoke, callback))
        weakref.finalize(wrapped, self._host.forget, callback)
        return wrapped

    def settle(self, invocation: int, outcome: Callable[[Hint], Any]) -> None:
        result, hint = self._waiting.pop(invocation)
        if result.cancelled():
            return
        try:
            result.set_result(outcome(hint))
        except Exception as error:
            result.set_exception(error.with_traceback(None))
            self._collector.expect_garbage()

    def _invoke(self, callback: int, arguments: list[Any], result_hint: Hint) -> Any:
        if self._depth >= MAX_CALLBACK_DEPTH:
            raise RecursionError(
                f"JavaScript and Python may call each other at most {MAX_CALLBACK_DEPTH} deep"
            )
        # One call may loop over callbacks for a long time.
        self._collector.tidy()
        packet = Encoder(self._handles, self._by_value, lend=True).packet([arguments], self._host)
        invocation = self._handles.next_id()
        result = PendingResult()
        self._waiting[invocation] = result, result_hint
        self._depth += 1
        try:
            self._host.invoke(callback, invocation, packet)
            return result.result() if result.done() else result
        finally:
            self._depth -= 1
            # Or a raised exception, its traceback and this frame would keep one another alive.
            del result
