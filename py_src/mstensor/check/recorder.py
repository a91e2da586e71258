"""Runs the user's code with probes in it, and writes what they report to a file."""

import builtins
import pickle
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import IO, Any

import numpy as np

from .outcome import Outcome, raised
from .probes import ERROR, VALUE, Probes
from .user_code import UserCode
from .values import Raised, plain

# The keys of an exception's report, and of the one that says that the rest is missing.
RAISED, CUT_SHORT = "raised", "cut short"
_MAX_BYTES = 2**30
_MAX_SECONDS = 30


class Listener:
    """Hears each value that the user's code computes, until `done`."""

    def __init__(self, code: UserCode) -> None:
        self.code = code
        self.probes = Probes()
        self.done = False
        self._last_error: BaseException | None = None

    def hear(self, key: str, value: Any, frame: FrameType) -> None:
        raise NotImplementedError

    @contextmanager
    def listening(self) -> Iterator[None]:
        # They stay afterwards, for any rewritten function that outlives this run.
        vars(builtins).update({VALUE: self._on_value, ERROR: self._on_error})
        try:
            with self.code.imported_afresh(self.probes.rewrite):
                yield
        finally:
            vars(builtins).update({VALUE: lambda key, value: value, ERROR: lambda: None})

    def _on_value(self, key: str, value: Any) -> Any:
        if not self.done:
            if self.probes.sites[key].is_uninitialised and isinstance(value, np.ndarray):
                value[...] = np.zeros((), value.dtype)
            self._pass_on(key, value, sys._getframe(1))
        return value

    def _on_error(self) -> None:
        error = sys.exception()
        if self.done or error is None or error is self._last_error:
            return
        self._last_error = error
        self._pass_on(RAISED, raised(error, self.code), sys._getframe(1))

    def _pass_on(self, key: str, value: Any, frame: FrameType) -> None:
        # Looking at a value can run the user's code, as a property does, and that is not heard.
        self.done = True
        with np.errstate(all="ignore"):
            value = value if key == RAISED else plain(value, whole=False)
            self.done = False
            self.hear(key, value, frame)


class Recorder(Listener):
    def __init__(self, code: UserCode, file: IO[bytes]) -> None:
        super().__init__(code)
        self._file = file
        self._bytes = 0
        self._deadline = time.monotonic() + _MAX_SECONDS

    def hear(self, key: str, value: Any, frame: FrameType) -> None:
        self.done = self._bytes > _MAX_BYTES or time.monotonic() > self._deadline
        report = (CUT_SHORT, None) if self.done else (key, value)
        self._bytes += self._file.write(pickle.dumps(report, pickle.HIGHEST_PROTOCOL))


def replay(file: IO[bytes], outcome: Outcome) -> Iterator[tuple[str, Any]]:
    """The reports in a recorder's file, and then for ever an empty key and what the run raised."""
    # A lambda has no place for a probe that hears its exception.
    ending = outcome.result if isinstance(outcome.result, Raised) else None
    while True:
        try:
            yield pickle.load(file)
        except EOFError:
            yield "", ending
