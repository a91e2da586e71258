"""Which packages keep NumPy's 32-bit default integer: those with compiled code, built for it.

numpy_build/src/_core/src/multiarray/caller.c asks here about the module that called NumPy.
"""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

# As in caller.c. NumPy's own Python, and the kernels', works for whoever called it.
_PURE, _COMPILED, _NUMPY = range(3)
_ALIASES = ("int_", "intp", "long", "uint", "uintp", "ulong")

_multiarray: Any = import_module("numpy._core._multiarray_umath")
_packages: set[str] = set()


def watch_imports() -> None:
    """Does nothing to a page's own NumPy, which has 32 bits for everyone."""
    if hasattr(_multiarray, "_set_module_kinds") and _Finder not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder)


class _Kinds(dict[str, int]):
    def __missing__(self, name: str) -> int:
        package = name.partition(".")[0]
        if package in ("numpy", "importlib") or name.startswith("mstensor.kernels"):
            self[name] = _NUMPY
        else:
            # An extension module's own top level runs under _Loader's frame.
            self[name] = _COMPILED if package in _packages or name == __name__ else _PURE
        return self[name]


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package = name.partition(".")[0]
        if package == "mstensor" or package in sys.stdlib_module_names:
            return None
        spec = PathFinder.find_spec(name, path, target)
        if spec is None:
            return None
        if package == "numpy":
            if isinstance(spec.loader, ExtensionFileLoader):
                spec.loader = _LoaderWithRoom(name, spec.loader.path)
        elif isinstance(spec.loader, ExtensionFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
            _add(package)
        elif path is None and any(map(_has_extensions, spec.submodule_search_locations or ())):
            _add(package)
        return spec


class _LoaderWithRoom(ExtensionFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        # In a full heap, dlopen writes over Python's memory. This raises MemoryError before it can.
        np.empty(2 * Path(self.path).stat().st_size + 2**20, np.uint8)
        return super().create_module(spec)


class _Loader(_LoaderWithRoom):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        # Each version of Cython keeps the types of its functions in a module.
        for name in [name for name in sys.modules if name.startswith("_cython_")]:
            for function_type in ("cython_function_or_method", "fused_cython_function"):
                if found := getattr(sys.modules[name], function_type, None):
                    _multiarray._watch_calls(found)


def _has_extensions(folder: str) -> bool:
    # A bare ".so" may be a library for the desktop, which a pure package carries along.
    suffixes = tuple(suffix for suffix in EXTENSION_SUFFIXES if suffix != ".so")
    return any(name.endswith(suffixes) for _, _, names in Path(folder).walk() for name in names)


def _add(package: str) -> None:
    if package in _packages:
        return
    _packages.add(package)
    _multiarray._set_module_kinds(_Kinds(), _retry_with_int32)
    # NumPy's __getattr__ then answers by the caller.
    for alias in _ALIASES:
        vars(np).pop(alias, None)


def _retry_with_int32(
    error: ValueError,
    refused: int,
    function: Callable[..., object],
    args: tuple[object, ...],
    keywords: dict[str, object] | None,
) -> object:
    """Gives a Cython function a copy of the int64 array that it refused as an `intp_t[:]`."""
    keywords = keywords or {}
    wide = next((each for each in (*args, *keywords.values()) if id(each) == refused), None)
    if not (isinstance(wide, np.ndarray) and _was_refused_at_once(function, error)):
        raise error
    narrow = wide.astype(f"{wide.dtype.kind}4", casting="same_value")
    narrow.flags.writeable = wide.flags.writeable
    try:
        return function(
            *(narrow if each is wide else each for each in args),
            **{name: narrow if each is wide else each for name, each in keywords.items()},
        )
    finally:
        if wide.flags.writeable and (wide != narrow).any():
            wide[...] = narrow


def _was_refused_at_once(function: Any, error: ValueError) -> bool:
    """Only a call that failed in its signature has done nothing that a second would repeat."""
    text, traceback = str(error), error.__traceback__
    if not (text.startswith("Buffer dtype mismatch") and text.endswith("long long'")):
        return False
    # Cython records where the body's lines are since 3.1.
    start = function.__code__.co_firstlineno
    body = min((line for _, _, line in function.__code__.co_lines() if line > start), default=0)
    return bool(traceback and not traceback.tb_next and traceback.tb_lineno < max(body, start + 1))
