"""Makes `import onnxruntime` find the package of that name beside this file.

An import cannot wait, and starting the engine must. So the user's code is searched for that import
before it runs, and the engine is started first. For a built app, the build has searched.
"""

import importlib
import sys
from collections.abc import Awaitable, Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from inspect import isawaitable
from pathlib import Path
from typing import Any

from . import import_search, import_survey, user_code
from .host import Engine, Host

NAME = "onnxruntime"
_HERE = Path(__file__).parent
# The interpreter's, since on a page's own Pyodide modules and their sessions outlive a runtime.
_engine: Engine | None = None
# None, except in a built app.
_is_shipped: bool | None = None


def settle(is_shipped: bool) -> None:
    global _is_shipped
    _is_shipped = is_shipped


class EngineFinder:
    """It comes last on `sys.meta_path`, so that a user's own package of that name wins."""

    def __init__(self, host: Host) -> None:
        self._host = host
        sys.meta_path.append(self)

    def close(self, ends_python: bool) -> None:
        sys.meta_path.remove(self)
        if _engine and ends_python:
            _engine.close()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name == NAME and _is_shipped is False:
            # Code that only asks whether it is there gets its answer, and no error.
            if sys._getframe(2).f_globals.get("__name__") == "importlib.util":
                return None
            raise ModuleNotFoundError(
                "this app was built without onnxruntime, which its code did not seem to use; add "
                "`import onnxruntime` to that",
                name=name,
            )
        if name.startswith(f"{NAME}."):
            raise ImportError(f"{name} is not supported by mstensor's onnxruntime", name=name)
        return PathFinder.find_spec(name, [str(_HERE)]) if name == NAME else None

    def find_distributions(self, context: Any) -> list[Any]:
        """Tells micropip that a wheel's need for onnxruntime is met."""
        from importlib.metadata import PathDistribution

        return [PathDistribution(_HERE / NAME)] if context.name == NAME else []

    def module(self, source: str) -> object:
        is_needed = _needs_engine(import_search.in_source, source)
        run = user_code.module_from_source
        return self._on_engine(run, source) if is_needed else run(source)

    def import_module(self, name: str) -> object:
        is_needed = _needs_engine(import_search.in_module, name)
        run = importlib.import_module
        return self._on_engine(run, name) if is_needed else run(name)

    async def _on_engine(self, run: Callable[[str], Any | Awaitable[Any]], argument: str) -> Any:
        global _engine
        started = await self._host.start_engine()
        _engine = _engine or started
        module = run(argument)
        return await module if isawaitable(module) else module


def _needs_engine(search: Callable[[str, str, set[str]], bool], code: object) -> bool:
    if _engine or not isinstance(code, str):
        return False
    if _is_shipped is not None:
        return _is_shipped
    dead_ends = import_survey.dead_ends(NAME, user_code.written_sources)
    return search(NAME, code, dead_ends) and not PathFinder.find_spec(NAME)


def running_engine() -> Engine:
    if _engine:
        return _engine
    raise ImportError(
        "onnxruntime's engine has not been started, since no `import onnxruntime` was found in the "
        'code given to `module` or `import`. In JavaScript, first `await rt.import("onnxruntime")`',
        name=NAME,
    )
