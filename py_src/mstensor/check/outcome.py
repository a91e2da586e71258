"""One call of the user's function, on either side, and all that came of it."""

import asyncio
import contextvars
import inspect
import io
import platform
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TextIO

import numpy as np

from .user_code import UserCode
from .values import Opaque, Raised, Text, plain, snapshot


class Call(NamedTuple):
    function: Callable[..., Any]
    args: Sequence[Any]
    kwargs: Mapping[str, Any]


@dataclass
class Outcome:
    # All that is compared, by the report's name for it: "result", "argument 1", "file out.npy".
    parts: dict[str, Any] = field(default_factory=lambda: {"result": None})
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0.0
    versions: str = f"Python {platform.python_version()}, NumPy {np.__version__}"

    @property
    def error(self) -> Raised | None:
        return self.parts["result"] if isinstance(self.parts["result"], Raised) else None


def raised(error: BaseException, code: UserCode) -> Raised:
    module, line = "", 0
    for frame, number in traceback.walk_tb(error.__traceback__):
        if code.owns_frame(frame):
            module, line = frame.f_globals["__name__"], number
    # NumPy raises private subclasses of the usual exceptions.
    kind = next(cls.__name__ for cls in type(error).__mro__ if not cls.__name__.startswith("_"))
    return Raised(kind, str(error), module, line)


def run_blocking(call: Call, code: UserCode) -> Outcome:
    with _watching(call, code) as outcome:
        result = call.function(*call.args, **call.kwargs)
        if inspect.isawaitable(result) or inspect.isasyncgen(result):
            # On a thread, since an async test has a loop running on this one.
            with ThreadPoolExecutor(1) as pool:
                context, waiting = contextvars.copy_context(), _awaited(result, outcome)
                result = pool.submit(lambda: context.run(asyncio.run, waiting)).result()
        _keep(result, outcome)
    return outcome


async def run_awaiting(call: Call, code: UserCode) -> Outcome:
    with _watching(call, code) as outcome:
        _keep(await _awaited(call.function(*call.args, **call.kwargs), outcome), outcome)
    return outcome


async def _awaited(result: Any, outcome: Outcome) -> Any:
    if not inspect.isasyncgen(result):
        return await result if inspect.isawaitable(result) else result
    outcome.parts["yielded"] = []
    async for item in result:
        outcome.parts["yielded"].append(snapshot(item))
    return None


def _keep(result: Any, outcome: Outcome) -> None:
    """What a generator has yielded counts even if it then raises."""
    if inspect.isgenerator(result):
        outcome.parts["yielded"] = []
        try:
            while True:
                outcome.parts["yielded"].append(snapshot(next(result)))
        except StopIteration as end:
            result = end.value
    outcome.parts["result"] = plain(result, "result")


class _Printed(io.TextIOWrapper):
    """Shows and keeps what is printed. Logs are only shown, since they tend to hold the time."""

    def __init__(self, shown: TextIO) -> None:
        self.kept, self._shown = io.BytesIO(), shown
        super().__init__(self.kept, "utf-8", "backslashreplace", "", write_through=True)

    def write(self, text: str) -> int:
        if sys._getframe(1).f_globals.get("__name__") != "logging":
            super().write(text)
        return self._shown.write(text)


@contextmanager
def _watching(call: Call, code: UserCode) -> Iterator[Outcome]:
    outcome, out, err = Outcome(), _Printed(sys.stdout), _Printed(sys.stderr)
    # Writes to a file that is open already cannot be seen, but they move its position.
    names = getattr(call.function, "__globals__", {})
    files = {name: each for name, each in names.items() if isinstance(each, io.IOBase)}
    writable = {name: file for name, file in files.items() if not file.closed and file.writable()}
    positions = {name: file.tell() for name, file in writable.items() if file.seekable()}
    with warnings.catch_warnings(record=True) as caught, redirect_stdout(out), redirect_stderr(err):
        warnings.simplefilter("default")
        start = time.perf_counter()
        try:
            yield outcome
        except (Exception, SystemExit) as error:
            outcome.parts["result"] = raised(error, code)
            traceback.clear_frames(error.__traceback__)
    outcome.seconds = time.perf_counter() - start
    outcome.warnings = [str(each.message) for each in caught if each.category is RuntimeWarning]
    if "yielded" in outcome.parts:
        outcome.parts["yielded"] = plain(outcome.parts["yielded"], "result")
    # The function may have changed these, and its own `self` or closure.
    for key, value in [*enumerate(call.args, 1), *call.kwargs.items(), ("(bound)", call.function)]:
        outcome.parts[f"argument {key}"] = plain(value, "argument")
    for name, position in positions.items():
        if files[name].closed or files[name].tell() != position:
            outcome.parts[name] = Opaque("file that was opened before the call")
    for name, stream in (("printed", out), ("printed to stderr", err)):
        if printed := stream.kept.getvalue():
            outcome.parts[name] = Text(printed.decode(errors="backslashreplace"))
