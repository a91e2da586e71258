"""Proves in a test that a function gives the same result in a page as on this computer."""

import atexit
import inspect
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .check import CannotCheck
from .check.node import NodeRuntime
from .check.outcome import Call
from .check.run import check
from .check.tolerance import Tolerance

__all__ = ["CannotCheck", "assert_same"]

_runtime = NodeRuntime()
_turn = threading.Lock()
atexit.register(_runtime.close)


def assert_same(function: Callable[..., object], /, *args: Any, **kwargs: Any) -> None:
    """Call `function` here and in the runtime under Node, and fail if the results differ.

    The keywords `rtol` and `atol` set the tolerance, unless the function has parameters of those
    names. All calls share one runtime. If nothing can be proved, as when both sides raise,
    CannotCheck says why.

        def test_features():
            assert_same(features, np.load("speech.npy"), bands=80)
    """
    __tracebackhide__ = True
    if not callable(function):
        raise TypeError(f"expected a function and its arguments, got {type(function).__name__}")
    own: set[str] = set()
    with suppress(ValueError):  # Some built-in functions have no signature.
        own = set(inspect.signature(function).parameters)
    limits = {name: kwargs.pop(name) for name in {"rtol", "atol"} - own if name in kwargs}
    module = getattr(getattr(function, "func", function), "__module__", "")
    with _turn:
        is_same, report = check(Call(function, args, kwargs), module, _runtime, Tolerance(**limits))
    if not is_same:
        raise AssertionError(report)
    print(report)
