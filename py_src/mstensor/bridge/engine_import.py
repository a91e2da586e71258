"""Makes `import onnxruntime` find the package of that name beside this file.

An import cannot wait, and starting the engine must. So the user's code is searched for that import
before it runs, and the engine is started first.
"""

import importlib
import sys
from collections.abc import Awaitable, Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from inspect import isawaitable
from pathlib import Path
from typing import Any

from . import import_search, user_code
from .host import Engine, Host

NAME = "onnxruntime"
_HERE = Path(__file__).parent


class EngineFinder:
    """It comes last on `sys.meta_path`, so that a user's own package of that name wins."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self.engine: Engine | None = None
        sys.meta_path.append(self)

    def close(self) -> None:
        sys.meta_path.remove(self)
        if self.engine:
            self.engine.close()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name.startswith(f"{NAME}."):
            raise ImportError(f"{name} is not supported by mstensor's onnxruntime", name=name)
        return PathFinder.find_spec(name, [str(_HERE)]) if name == NAME else None

    def find_distributions(self, context: Any) -> list[Any]:
        """Tells micropip that a wheel's need for onnxruntime is met."""
        from importlib.metadata import PathDistribution

        return [PathDistribution(_HERE / NAME)] if context.name == NAME else []

    def module(self, source: str) -> object:
        is_needed = (
            not self.engine and isinstance(source, str) and import_search.in_source(NAME, source)
        )
        run = user_code.module_from_source
        return self._on_engine(run, source) if is_needed else run(source)

    def import_module(self, name: str) -> object:
        is_needed = (
            not self.engine and isinstance(name, str) and import_search.in_module(NAME, name)
        )
        run = importlib.import_module
        return self._on_engine(run, name) if is_needed else run(name)

    async def _on_engine(self, run: Callable[[str], Any | Awaitable[Any]], argument: str) -> Any:
        engine = await self._host.start_engine()
        self.engine = self.engine or engine
        module = run(argument)
        return await module if isawaitable(module) else module


def running_engine() -> Engine:
    for finder in sys.meta_path:
        if isinstance(finder, EngineFinder) and finder.engine:
            return finder.engine
    raise ImportError(
        "onnxruntime's engine has not been started, since no `import onnxruntime` was found in the "
        'code given to `module` or `import`. In JavaScript, first `await rt.import("onnxruntime")`',
        name=NAME,
    )
