"""Proves in a test that a function gives the same result in a page as on this computer."""

import atexit
import inspect
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .check.compare import Tolerance
from .check.node import CannotCheck, NodeRuntime
from .check.run import check

__all__ = ["CannotCheck", "assert_same"]

_runtime = NodeRuntime()
_turn = threading.Lock()
atexit.register(_runtime.close)


def assert_same(function: Callable[..., object], /, *args: Any, **kwargs: Any) -> None:
    """Call `function` here and in the runtime under Node, and fail if the results differ.

    The keywords `rtol` and `atol` set the tolerance, unless the function has parameters of those
    names. All calls share one runtime. If it cannot run the function, CannotCheck says why.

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
    with _turn:
        verdict = check(function, args, kwargs, _runtime, Tolerance(**limits))
    if not verdict.same:
        raise AssertionError(verdict.text)
    print(verdict.text)
