"""One call of the user's function, on either side, and all that came of it."""

import asyncio
import contextvars
import inspect
import io
import linecache
import os
import platform
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from .user_code import UserCode
from .values import Opaque, Raised, Text, plain, snapshot

# The modules that write logs and progress bars, which hold the time and so are not compared.
_LOGGERS = ("logging", "loguru._simple_sinks", "tqdm.utils")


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
    # Python's and libraries' own wording changes with their versions.
    is_users = code.owns_frame(frame) and "raise " in linecache.getline(
        frame.f_code.co_filename, line
    )
    return Raised(kind, str(error), module, line, is_users or isinstance(error, LookupError))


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


@contextmanager
def _printing(name: str, descriptor: int, outcome: Outcome) -> Iterator[None]:
    """Keeps what goes to that stream, also through a default such as `file=sys.stdout`."""
    shown, kept, write_bytes = getattr(sys, name), io.BytesIO(), os.write
    show, stream = shown.write, io.TextIOWrapper(kept, "utf-8")

    def write(text: str) -> Any:
        if sys._getframe(1).f_globals.get("__name__") not in _LOGGERS:
            kept.write(text.encode(errors="backslashreplace"))
        return show(text)

    vars(stream)["write"] = write
    with (
        patch.multiple(sys, **dict.fromkeys([name, f"__{name}__"], stream)),  # type: ignore[call-overload]
        patch.object(shown, "write", write),
        patch("os.write", lambda to, b: kept.write(b) if to == descriptor else write_bytes(to, b)),
    ):
        yield
    if printed := kept.getvalue():
        outcome.parts[f"printed to {name}"] = Text(printed.decode(errors="backslashreplace"))


@contextmanager
def _watching(call: Call, code: UserCode) -> Iterator[Outcome]:
    outcome = Outcome()
    # Writes to a file that is open already cannot be seen, but they move its position.
    scopes = [vars(sys.modules[name]) for name in code.files if name in sys.modules]
    scopes.append(getattr(call.function, "__globals__", {}))
    files = {key: x for each in scopes for key, x in each.items() if issubclass(type(x), io.IOBase)}
    files = {key: x for key, x in files.items() if not (x.closed or x in (sys.stdout, sys.stderr))}
    positions = {key: x.tell() for key, x in files.items() if x.writable() and x.seekable()}
    out, err = _printing("stdout", 1, outcome), _printing("stderr", 2, outcome)
    with warnings.catch_warnings(record=True, action="default") as caught, out, err, chdir("."):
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
