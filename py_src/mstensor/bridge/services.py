"""The functions behind the Runtime's methods, called like any of the user's."""

import importlib
import importlib.machinery
import sys
from collections.abc import Awaitable, Callable, Sequence
from inspect import isawaitable
from typing import Any

import numpy as np

from ..dtypes import NUMPY_DTYPES, DataType, DataTypeLike
from ..quant_param import QuantParam
from ..tensor import Tensor
from . import user_code
from .engine_import import EngineFinder
from .handles import Handles
from .host import Host
from .members import abilities

# By the package in each. zoneinfo reads its zones from tzdata.
_BUNDLES = {"mstensor.translate": "translator", "tzdata": "timezones"}


class Services:
    write_files = staticmethod(user_code.write_files)
    get_attribute = staticmethod(getattr)
    set_attribute = staticmethod(setattr)

    def __init__(self, host: Host, handles: Handles) -> None:
        self._handles = handles
        self._finder = _BundleFinder(host)
        sys.meta_path.append(self._finder)
        self._engine = EngineFinder(host)
        self.module, self.import_module = self._engine.module, self._engine.import_module

    def close(self, ends_python: bool) -> None:
        sys.meta_path.remove(self._finder)
        self._engine.close(ends_python)

    def load_module(self, handle: int, service: str, argument: str) -> object:
        """Run a module under the handle that it has in every worker, and give its abilities."""

        def keep(module: object) -> object:
            self._handles.objects[handle] = module
            return abilities(module)

        async def keep_later(loading: Awaitable[object]) -> object:
            return keep(await loading)

        module = getattr(self, service)(argument)
        return keep_later(module) if isawaitable(module) else keep(module)

    async def restore_module(self, handle: int, service: str, argument: str) -> None:
        """Give a module back its handle, after a worker has restarted."""
        try:
            if isawaitable(loading := self.load_module(handle, service, argument)):
                await loading
        except Exception as error:
            self._handles.losses[handle] = f"running its source again raised {error!r}"

    def stats(self) -> dict[str, int]:
        return {"tensors": len(self._handles.tensors), "bytes": self._handles.tensor_bytes()}

    @staticmethod
    def zeros(
        name: str,
        shape: list[int],
        dtype: DataType,
        format: int,
        quant_params: list[QuantParam],
        quant_axis: int | None,
    ) -> Tensor:
        array = np.zeros(shape, NUMPY_DTYPES[dtype])
        return Tensor(
            array, name=name, format=format, quant_params=quant_params, quant_axis=quant_axis
        )

    @staticmethod
    def clone(tensor: Tensor) -> Tensor:
        return tensor.clone()

    @staticmethod
    def from_sequence(values: Sequence[float], dtype: DataTypeLike | None = None) -> Tensor:
        """The annotation makes every JavaScript number a float; bigints stay ints."""
        # Not at the top, since a page's start would pay for it.
        from ..ops import from_sequence

        return from_sequence(values, dtype)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """A dotted name is a function in a module of this package, imported on first use."""
        module, dot, function = name.rpartition(".")
        if not dot:
            raise AttributeError(name)
        found: Callable[..., Any] = getattr(importlib.import_module(f"mstensor.{module}"), function)
        vars(self)[name] = found
        return found


class _BundleFinder:
    """Fetches a package when it is first imported: most pages never need it."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> Any:
        if name not in _BUNDLES:
            return None
        try:
            self._host.install(_BUNDLES[name])
        except Exception as error:
            # Not an ImportError, which code takes to mean that it should do without.
            cause = getattr(error, "message", error)
            raise OSError(f"{name} has not been downloaded: {cause}") from None
        importlib.invalidate_caches()
        return importlib.machinery.PathFinder.find_spec(name, path)
