"""Where JavaScript enters Python."""

import asyncio
import json
import sys
import warnings
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from inspect import isawaitable
from types import FrameType, ModuleType
from typing import Any, NamedTuple, cast
from weakref import WeakValueDictionary

import numpy as np

from ..tensor import Tensor
from . import interrupts
from .adoption import DTYPE_NUMBERS, is_adoptable
from .callbacks import Callbacks, JavaScriptError
from .collector import Collector
from .decode import Decoder, as_asked
from .encode import Encoder
from .failures import describe
from .handles import Handles
from .hints import NO_HINT, Hint, hint_for_attribute, hints_for
from .host import Deferred, Host, Port
from .interrupts import AbortableCall
from .loans import READ_ONLY_REMEDY, Loan, Loans
from .services import Services

_parse = json.JSONDecoder().raw_decode


class Bridge:
    """One runtime's side of the wire. With `by_value`, results are copied out, not held."""

    def __init__(self, host: Host, by_value: bool, first_handle: int) -> None:
        self._host = host
        self._by_value = by_value
        self._handles = Handles(first_handle)
        self._loans = Loans(host)
        self._collector = Collector()
        self._callbacks = Callbacks(host, self._handles, self._collector, by_value)
        self._services = Services(host, self._handles)
        self._tasks: set[asyncio.Task[None]] = set()
        self._unstarted: list[Coroutine[Any, Any, None]] = []
        self._abortable: WeakValueDictionary[int, AbortableCall] = WeakValueDictionary()
        if by_value:
            interrupts.listen()
        # Python shows a warning once for each line that causes it, and every call comes from ours.
        warnings.filterwarnings("always", category=UserWarning, module=r"mstensor\.bridge\.")

    def call(self, text: str, port: Port, ticket: int = 0, is_aborted: bool = False) -> object:
        """Run a request. The reply is a packet, or a Deferred for one.

        A call that has an AbortSignal comes with a `ticket`, by which `abort` knows it.
        """
        decoder = abortable = None
        try:
            self._collector.tidy()
            (target, name, arguments, keywords), decoder = self._open(
                text, port, self._loans.borrow
            )
            function: Any = self._handles.object(target) if target else self._services
            if name is not None:
                function = getattr(function, name)
            positional, named = hints_for(function)
            if function is setattr and not target:
                positional = self._hints_for_setting(*arguments[:2])
            arguments = decoder.value(arguments, positional)
            keywords = decoder.value(keywords, named) if keywords else {}
            if ticket:
                abortable = AbortableCall(partial(self._host.is_aborted, ticket), is_aborted)
                self._abortable[ticket] = abortable
                box = [abortable.run(function, arguments, keywords)]
            else:
                box = [function(*arguments, **keywords)]
            if _is_later(box):
                return self._start(box.pop(), decoder, abortable)
        except BaseException as error:  # SystemExit would end the interpreter.
            box = [self._failure(error)]
        # Or they would count as Python's own hold on a result or a copy.
        arguments = keywords = None
        # An operation such as `reshape` makes the copy its result's own memory.
        gives_away = type(box[0]) is Tensor and not target
        return self._reply(box, decoder, gives_away)

    def call_on_tensors(self, target: int, name: str, *handles: int) -> object:
        """`call` without JSON, which would be most of the cost of a call on small tensors.

        The reply for one adopted array is a number: its `id` times 64, plus its dtype.
        Its handle is the negated `id`.
        """
        try:
            self._collector.tidy()
            tensors = self._handles.tensors
            function = getattr(self._handles.object(target), name)
            at = hints_for(function)[0].at
            box = [function(*[as_asked(tensors[each], at(i)) for i, each in enumerate(handles)])]
            if is_adoptable(box, 0):
                if self._loans.open:
                    self._loans.write_back(())
                    self._loans.tidy()
                array = tensors[-id(box[0])] = box[0]
                return id(array) * 64.0 + DTYPE_NUMBERS[array.dtype]
            if _is_later(box):
                return self._start(box.pop(), None, None)
        except BaseException as error:
            box = [self._failure(error)]
        return self._reply(box, None)

    def abort(self, ticket: int) -> None:
        if call := self._abortable.get(ticket):
            call.abort()

    def start(self) -> None:
        """Begin the call whose Deferred is `unstarted`, and run it until it first waits.

        JavaScript calls this at once, so that calls start in the order in which they were made,
        and on a stack that `run_sync` can suspend.
        """
        options: dict[str, Any] = {"loop": asyncio.get_event_loop(), "eager_start": True}
        asyncio.Task(self._unstarted.pop(), **options)

    def settle(self, invocation: int, text: str, port: Port) -> None:
        """Take a callback's reply."""
        (failure, value, writes), decoder = self._open(text, port, self._loans.keep)
        self._loans.end_dropped()

        def outcome(hint: Hint) -> Any:
            if failure is not None:
                raise JavaScriptError(failure)
            return decoder.value(value, hint)

        self._callbacks.settle(invocation, partial(decoder.value, writes, NO_HINT), outcome)

    def release(self, handle: int) -> None:
        if self._handles.tensors.pop(handle, None) is None:
            is_module = isinstance(self._handles.objects.pop(handle, None), ModuleType)
            self._collector.expect_garbage(certainly=is_module)
            self._loans.end_dropped()

    def close(self, ends_python: bool) -> None:
        for task in asyncio.all_tasks() if ends_python else self._tasks:
            task.cancel()
        self._services.close(ends_python)
        self._handles.tensors.clear()
        self._handles.objects.clear()

    def _open(self, text: str, port: Port, borrow: Callable[..., Loan]) -> tuple[Any, Decoder]:
        message, callbacks = _parse(text)[0]
        # Wrapped before anything can fail, since JavaScript keeps each until its wrapper dies.
        wrapped = {callback: self._callbacks.wrap(callback) for callback in callbacks}
        return message, Decoder(self._handles, port, wrapped, borrow)

    def _hints_for_setting(self, owner: dict[str, int], name: object) -> Hint:
        hint = hint_for_attribute(self._handles.object(owner["object"]), str(name))
        return Hint(places=(NO_HINT, NO_HINT, hint))

    def _failure(self, error: BaseException) -> "_Failure":
        self._collector.expect_garbage(certainly=isinstance(error, MemoryError))
        if self._loans.has_locked and type(error) is ValueError and "read-only" in str(error):
            error.args = (f"{error}. {READ_ONLY_REMEDY}",)
        return _Failure(describe(error, self._handles))

    def _reply(self, box: list[Any], decoder: Decoder | None, gives_away: bool = False) -> object:
        """The packet for the result or failure in `box`, once the call's writes have gone back."""
        borrowed = decoder.borrowed if decoder else []
        try:
            if self._loans.open:
                self._loans.write_back(borrowed)
            if type(box[0]) is _Failure:
                return box[0].text
            return Encoder(self._handles, self._by_value).packet(box, self._host)
        except BaseException as error:
            return self._failure(error).text
        finally:
            if self._loans.open:
                box.clear()
                if decoder:
                    decoder.made.clear()
                self._loans.tidy(borrowed if gives_away else ())

    def _start(
        self, awaitable: Awaitable[Any], decoder: Decoder | None, abortable: AbortableCall | None
    ) -> Deferred:
        deferred = self._host.defer()
        if abortable:
            awaitable = abortable.finish(awaitable)
        self._unstarted.append(self._finish(awaitable, decoder, deferred))
        if _is_reentered():
            # Suspending would take the frames beneath along, so here `run_sync` cannot work yet.
            self.start()
        else:
            deferred.unstarted = True
        return deferred

    async def _finish(
        self, awaitable: Awaitable[Any], decoder: Decoder | None, deferred: Deferred
    ) -> None:
        task = cast("asyncio.Task[None]", asyncio.current_task())
        self._tasks.add(task)
        try:
            box = [await awaitable]
        except BaseException as error:
            box = [self._failure(error)]
        packet = self._reply(box, decoder)
        self._tasks.discard(task)
        deferred.resolve(packet)


class _Failure(NamedTuple):
    text: str


def _is_later(box: list[Any]) -> bool:
    return type(box[0]) is not np.ndarray and isawaitable(box[0])


def _is_reentered() -> bool:
    """Whether Python called the JavaScript that has called the bridge."""
    entries = (Bridge.call.__code__, Bridge.call_on_tensors.__code__)
    frame: FrameType | None = sys._getframe()
    while frame and not any(frame.f_code is entry for entry in entries):
        frame = frame.f_back
    return frame is None or frame.f_back is not None
