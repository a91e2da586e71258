"""One call of the user's function, on either side, and all that came of it."""

import asyncio
import contextvars
import dis
import inspect
import platform
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .user_code import UserCode
from .values import Raised, plain


class Call(NamedTuple):
    function: Callable[..., Any]
    args: Sequence[Any]
    kwargs: Mapping[str, Any]


@dataclass
class Outcome:
    result: Any = None
    # After the call, since a function may write to them.
    arguments: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0.0
    versions: str = f"Python {platform.python_version()}, NumPy {np.__version__}"


def raised(error: BaseException, code: UserCode) -> Raised:
    module, line, by_user = "", 0, False
    step = error.__traceback__
    while step:
        frame = step.tb_frame
        by_user = code.owns_frame(frame)
        if by_user:
            module, line = frame.f_globals["__name__"], step.tb_lineno
            by_user = frame.f_code.co_code[step.tb_lasti] == dis.opmap["RAISE_VARARGS"]
        step = step.tb_next
    # NumPy raises private subclasses of the usual exceptions.
    kind = next(cls.__name__ for cls in type(error).__mro__ if not cls.__name__.startswith("_"))
    return Raised(kind, str(error), module, line, by_user)


def run_blocking(load: Callable[[], Call], code: UserCode) -> Outcome:
    with _watching(code) as outcome:
        call = load()
        with _timing(outcome, call):
            result = call.function(*call.args, **call.kwargs)
            if _must_wait(result):
                # On a thread, since an async test has a loop running on this one.
                with ThreadPoolExecutor(1) as pool:
                    context, waiting = contextvars.copy_context(), _awaited(result)
                    result = pool.submit(lambda: context.run(asyncio.run, waiting)).result()
            outcome.result = _used_up(result)
    return outcome


async def run_awaiting(load: Callable[[], Call], code: UserCode) -> Outcome:
    with _watching(code) as outcome:
        call = load()
        with _timing(outcome, call):
            result = call.function(*call.args, **call.kwargs)
            outcome.result = _used_up(await _awaited(result))
    return outcome


def plain_arguments(call: Call) -> dict[str, Any]:
    named = {f"argument {at + 1}": each for at, each in enumerate(call.args)}
    named |= {f"argument {name}": each for name, each in call.kwargs.items()}
    return {name: plain(each, whole=False) for name, each in named.items()}


def _must_wait(result: object) -> bool:
    return inspect.isawaitable(result) or inspect.isasyncgen(result)


async def _awaited(result: Any) -> Any:
    if inspect.isasyncgen(result):
        return [each async for each in result]
    return await result if inspect.isawaitable(result) else result


def _used_up(result: Any) -> Any:
    """A generator does its work only now, and that belongs to the call's time."""
    return list(result) if inspect.isgenerator(result) else result


@contextmanager
def _timing(outcome: Outcome, call: Call) -> Iterator[None]:
    start = time.perf_counter()
    try:
        yield
    finally:
        outcome.seconds = time.perf_counter() - start
        outcome.arguments = plain_arguments(call)


@contextmanager
def _watching(code: UserCode) -> Iterator[Outcome]:
    outcome = Outcome()
    errors: Any = code.float_errors
    with warnings.catch_warnings(record=True) as caught, np.errstate(**errors):
        warnings.simplefilter("default")
        try:
            yield outcome
            outcome.result = plain(outcome.result, whole=True)
        except (Exception, SystemExit) as error:
            outcome.result = raised(error, code)
            traceback.clear_frames(error.__traceback__)
    said = (str(each.message) for each in caught if issubclass(each.category, RuntimeWarning))
    outcome.warnings = list(dict.fromkeys(said))
