"""One check, from a function and its arguments to a verdict."""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .compare import Tolerance, compare_outcomes
from .leads import Parting
from .node import CannotCheck, NodeRuntime, with_remedy
from .outcome import Call, Outcome, run_blocking
from .parting import find_parting
from .report import render
from .shipping import pack
from .user_code import UserCode
from .values import Opaque, Raised

# The runtime gets this long, plus so many times the desktop's time.
_PATIENCE_SECONDS = 180
_PATIENCE_FACTOR = 200


class Verdict(NamedTuple):
    same: bool
    text: str


def check(
    function: Callable[..., object],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    runtime: NodeRuntime,
    tolerance: Tolerance,
) -> Verdict:
    name = getattr(function, "__qualname__", None) or repr(function)
    _check_arguments(name, function, args, kwargs)
    try:
        packed = pack(Call(function, args, kwargs))
        # The function may write to its arguments, and the caller's must stay as they are.
        call = Call(function, *copy.deepcopy((args, kwargs)))
    except Exception as error:
        raise CannotCheck(
            f"cannot send {name} and its arguments to the runtime: {error}"
        ) from error
    runtime.start()
    ours = run_blocking(lambda: call, UserCode.around(function))
    if missing := _missing_module(ours):
        raise CannotCheck(f"on the desktop, {missing}; install it with pip")
    # Again, since the call may have imported more.
    code = UserCode.around(function)
    patience = _PATIENCE_SECONDS + _PATIENCE_FACTOR * ours.seconds
    theirs = runtime.run(code, packed, patience)
    if missing := _missing_module(theirs):
        raise CannotCheck(f"in the runtime, {with_remedy(missing)}")

    findings = list(compare_outcomes(ours, theirs, tolerance))
    same = not any(found.fault for found in findings)
    parting: Parting | str = ""
    if not same:
        traced = runtime.run(code, packed, patience, traced=True)
        parting = find_parting(code, packed, runtime.folder / "trace", traced, tolerance)
    elif hidden := next((each for each in findings if isinstance(each.desktop, Opaque)), None):
        raise CannotCheck(
            f"cannot compare {hidden.name}, a {hidden.desktop.kind}; return the values in it"
        )
    return Verdict(same, render(name, findings, parting, ours, theirs))


def _check_arguments(
    name: str, function: Callable[..., object], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> None:
    """Both sides would raise the same TypeError, and that would pass for agreement."""
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (ValueError, NameError):
        return
    try:
        signature.bind(*args, **kwargs)
    except TypeError as error:
        takes = ", ".join(signature.parameters)
        raise CannotCheck(f"the inputs do not fit {name}({takes}): {error}") from None


def _missing_module(outcome: Outcome) -> str:
    result = outcome.result
    return result.message if isinstance(result, Raised) and "ModuleNotFound" in result.kind else ""
