"""Runs the user's code with probes in it, and writes the values that they report to a file."""

import ast
import builtins
import pickle
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from .outcome import Outcome, raised
from .probes import ERROR, VALUE, Probes
from .user_code import Rewrite, UserCode
from .values import Text, plain

# The keys of an exception's step, and of the one that says that the rest is missing.
RAISED, CUT_SHORT = "raised", "cut short"
_MAX_BYTES, _MAX_SECONDS = 2**30, 30
_EMPTY = re.compile(r"(np\.|numpy\.)?(empty|empty_like|ndarray)$")


class Tracer:
    """Calls `on_step` with each value that the user's code computes, until that sets `done`."""

    def __init__(self, code: UserCode) -> None:
        self.code, self.probes, self.done = code, Probes(), False
        self.latest: dict[str, Any] = {}
        self._last_error: BaseException | None = None

    @contextmanager
    def tracing(self, path: Path) -> Iterator[Rewrite]:
        """Inside, the user's modules run again, rewritten. Afterwards the old ones are back."""
        self._bytes, self._deadline = 0, time.monotonic() + _MAX_SECONDS
        vars(builtins).update({VALUE: self._on_value, ERROR: self._on_error})
        modules = self.code.forget_imports()
        try:
            with self.code.importable(self.probes.rewrite), path.open("wb") as self._file:
                yield self.probes.rewrite
        finally:
            # For any rewritten function that outlives this run.
            vars(builtins).update({VALUE: lambda key, value: value, ERROR: lambda: None})
            self.code.forget_imports()
            sys.modules.update(modules)

    def on_step(self, key: str, value: Any, frame: FrameType) -> None:
        self.done = self._bytes > _MAX_BYTES or time.monotonic() > self._deadline
        self._bytes += self._file.write(pickle.dumps((CUT_SHORT, 0) if self.done else (key, value)))

    def _on_value(self, key: str, value: Any) -> Any:
        if not self.done:
            called = getattr(self.probes.sites[key].node, "func", None)
            if called and isinstance(value, np.ndarray) and _EMPTY.match(ast.unparse(called)):
                value[...] = np.zeros((), value.dtype)
            # Looking at a value can run the user's code, as a property does, which is no step.
            self.done = True
            with np.errstate(all="ignore"):
                seen = Text(value) if type(value) is str else plain(value, "step")
                # Nothing else is kept as it is, or a file would not be closed when it should.
                self.latest[key] = value if type(value).__name__ == "InferenceSession" else seen
                self.on_step(key, seen, sys._getframe(1))
        return value

    def _on_error(self) -> None:
        error = sys.exception()
        if error and error is not self._last_error and not self.done:
            self._last_error = error
            self.on_step(RAISED, raised(error, self.code), sys._getframe(1))


def replay(path: Path, outcome: Outcome) -> Iterator[tuple[str, Any]]:
    """The steps in a trace's file, and then for ever an empty key and what the run raised."""
    with path.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)
    while True:  # A lambda has no place for a probe that reports its exception.
        yield "", outcome.error
