"""Passes what the editor's code prints to the page, even if the code then hangs."""

import io
import sys
import time
from collections.abc import Callable
from types import CodeType

_PROMPT_WRITES = 2000
_BATCH_SECONDS = 0.1
_MAX_BATCH_CHARACTERS = 50_000
# Python leaves this number of sys.monitoring to no tool in particular.
_TOOL = 4
_EVENTS = (sys.monitoring.events.LINE, sys.monitoring.events.JUMP)


class Printer(io.TextIOBase):
    """Sends each write at once, and a flood of them in batches.

    No timer can fire while code runs. So while text is held, the code is watched, and the text
    goes when its time is up or the code reaches a place where the flood has not been.
    """

    def __init__(self, show: Callable[[str], object], filename: str) -> None:
        self._show, self._filename = show, filename
        self._held: list[str] = []
        self._visited: set[tuple[int, ...]] = set()
        self._writes, self._due = 0, 0.0
        sys.monitoring.use_tool_id(_TOOL, "workbench")
        for event in _EVENTS:
            sys.monitoring.register_callback(_TOOL, event, self._watch)

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._held.append(text)
        self._writes += 1
        if self._writes <= _PROMPT_WRITES or time.monotonic() > self._due:
            self._send()
        elif len(self._held) == 1:
            sys.monitoring.set_events(_TOOL, sum(_EVENTS))
        return len(text)

    def finish(self) -> None:
        self._send()
        sys.monitoring.free_tool_id(_TOOL)

    def _watch(self, code: CodeType, *where: int) -> object:
        if code.co_filename != self._filename:
            return sys.monitoring.DISABLE
        place = (id(code), *where)
        if place not in self._visited or time.monotonic() > self._due:
            self._visited.add(place)
            self._send()
        return None

    def _send(self) -> None:
        sys.monitoring.set_events(_TOOL, 0)
        if text := "".join(self._held):
            self._show(text[-_MAX_BATCH_CHARACTERS:])
        self._held.clear()
        self._due = time.monotonic() + _BATCH_SECONDS
