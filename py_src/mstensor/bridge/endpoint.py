"""Where JavaScript enters Python."""

import asyncio
import json
import sys
import warnings
from collections.abc import Awaitable, Coroutine
from inspect import isawaitable
from types import FrameType, ModuleType
from typing import Any, cast

import numpy as np

from .adoption import DTYPE_NUMBERS, is_adoptable
from .callbacks import Callbacks, JavaScriptError
from .collector import Collector
from .decode import Decoder, as_asked
from .encode import Encoder
from .failures import describe
from .handles import Handles
from .hints import NO_HINT, Hint, hint_for_attribute, hints_for
from .host import Deferred, Host, Port
from .services import Services

_parse = json.JSONDecoder().raw_decode


class Bridge:
    """One runtime's side of the wire. With `by_value`, results are copied out, not held."""

    def __init__(self, host: Host, by_value: bool, first_handle: int) -> None:
        self._host = host
        self._by_value = by_value
        self._handles = Handles(first_handle)
        self._collector = Collector()
        self._callbacks = Callbacks(host, self._handles, self._collector, by_value)
        self._services = Services(host, self._handles)
        self._tasks: set[asyncio.Task[None]] = set()
        self._unstarted: list[Coroutine[Any, Any, None]] = []
        # Python shows a warning once for each line that causes it, and every call comes from ours.
        warnings.filterwarnings("always", category=UserWarning, module=r"mstensor\.bridge\.")

    def call(self, text: str, port: Port) -> object:
        """Run a request. The reply is a packet, or a Deferred for one."""
        try:
            self._collector.tidy()
            (target, name, arguments, keywords), decoder = self._open(text, port)
            function: Any = self._handles.object(target) if target else self._services
            if name is not None:
                function = getattr(function, name)
            positional, named = hints_for(function)
            if function is setattr and not target:
                positional = self._hints_for_setting(*arguments[:2])
            arguments = decoder.value(arguments, positional)
            keywords = decoder.value(keywords, named) if keywords else {}
            try:
                box = [function(*arguments, **keywords)]
            except BaseException:
                self._copy_back(decoder)
                raise
            del arguments, keywords
            return self._outcome(box, decoder)
        except BaseException as error:  # SystemExit would end the interpreter.
            return self._failure(error)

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
            if not is_adoptable(box, 0):
                return self._outcome(box, None)
            array = tensors[-id(box[0])] = box[0]
            return id(array) * 64.0 + DTYPE_NUMBERS[array.dtype]
        except BaseException as error:
            return self._failure(error)

    def start(self) -> None:
        """Begin the call whose Deferred is `unstarted`, and run it until it first waits.

        JavaScript calls this at once, so that calls start in the order in which they were made,
        and on a stack that `run_sync` can suspend.
        """
        options: dict[str, Any] = {"loop": asyncio.get_event_loop(), "eager_start": True}
        asyncio.Task(self._unstarted.pop(), **options)

    def settle(self, invocation: int, text: str, port: Port) -> None:
        """Take a callback's reply."""
        (failure, value), decoder = self._open(text, port)

        def outcome(hint: Hint) -> Any:
            if failure is not None:
                raise JavaScriptError(failure)
            return decoder.value(value, hint)

        self._callbacks.settle(invocation, outcome)

    def release(self, handle: int) -> None:
        if self._handles.tensors.pop(handle, None) is None:
            is_module = isinstance(self._handles.objects.pop(handle, None), ModuleType)
            self._collector.expect_garbage(certainly=is_module)

    def close(self, ends_python: bool) -> None:
        for task in asyncio.all_tasks() if ends_python else self._tasks:
            task.cancel()
        self._services.close(ends_python)
        self._handles.tensors.clear()
        self._handles.objects.clear()

    def _open(self, text: str, port: Port) -> tuple[Any, Decoder]:
        message, callbacks, loans = _parse(text)[0]
        # Wrapped before anything can fail, since JavaScript keeps each until its wrapper dies.
        wrapped = {callback: self._callbacks.wrap(callback) for callback in callbacks}
        return message, Decoder(self._handles, port, wrapped, loans)

    def _hints_for_setting(self, owner: dict[str, int], name: object) -> Hint:
        hint = hint_for_attribute(self._handles.object(owner["object"]), str(name))
        return Hint(places=(NO_HINT, NO_HINT, hint))

    def _failure(self, error: BaseException) -> str:
        self._collector.expect_garbage(certainly=isinstance(error, MemoryError))
        return describe(error, self._handles)

    def _outcome(self, box: list[Any], decoder: Decoder | None) -> object:
        if type(box[0]) is not np.ndarray and isawaitable(box[0]):
            return self._start(box.pop(), decoder)
        return self._reply(box, decoder)

    def _copy_back(self, decoder: Decoder | None) -> None:
        if decoder and decoder.copies and not self._by_value:
            decoder.copy_back()

    def _reply(self, box: list[Any], decoder: Decoder | None) -> object:
        self._copy_back(decoder)
        return Encoder(self._handles, self._by_value).packet(box, self._host)

    def _start(self, awaitable: Awaitable[Any], decoder: Decoder | None) -> Deferred:
        deferred = self._host.defer()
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
            try:
                box = [await awaitable]
            except BaseException:
                self._copy_back(decoder)
                raise
            packet = self._reply(box, decoder)
        except BaseException as error:
            packet = self._failure(error)
        self._tasks.discard(task)
        deferred.resolve(packet)


def _is_reentered() -> bool:
    """Whether Python called the JavaScript that has called the bridge."""
    entries = (Bridge.call.__code__, Bridge.call_on_tensors.__code__)
    frame: FrameType | None = sys._getframe()
    while frame and not any(frame.f_code is entry for entry in entries):
        frame = frame.f_back
    return frame is None or frame.f_back is not None
