"""Makes the standard library work without threads, processes and sockets, or say why it cannot.

Every start runs this file, so it only lays the hooks. The others are imported on first use.
"""

import asyncio
import errno
import functools
import importlib
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from importlib.machinery import BuiltinImporter, ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, NoReturn

# A module of the standard library, and our function that changes it once it is imported.
_ADAPTERS = {
    "concurrent.futures.process": "executors.adapt_processes",
    "concurrent.futures.thread": "executors.adapt_threads",
    "getpass": "terminal.adapt_getpass",
    "mmap": "maps.adapt",
    "multiprocessing": "pools.adapt_multiprocessing",
    "multiprocessing.pool": "pools.adapt_pools",
    "queue": "workers.adapt_queues",
    "urllib.request": "urls.adapt",
}

NO_THREADS = (
    "can't start new thread: Python has only one here. Call the function directly or through a "
    "ThreadPoolExecutor, which runs its tasks in turn. To work in the background, start Python "
    "with spawn()"
)
NO_PROCESSES = (
    "this runtime does not support processes. Call a Python function directly or through a "
    "multiprocessing.Pool, which runs its tasks in turn. Leave other programs to JavaScript or a "
    "server, and pass in what they give"
)
_NO_SOCKETS = (
    "this runtime has no sockets. Use urllib.request.urlopen, or pass in a JavaScript function "
    "that makes the connection"
)
_NO_INPUT = (
    "input() and sys.stdin have no terminal to read here. Take the value as an argument, or take "
    "a JavaScript function that asks for it"
)
_NO_DEBUGGER = (
    "breakpoint() has no terminal here. print() goes to the console, and a PythonError has the "
    "traceback. To step through the function, run it on a desktop"
)

# What JavaScript does for these modules; js/python/system.ts is the other side.
system: Any = None


class DeadlockError(RuntimeError):
    """A wait that only another thread could end."""


def install(javascript: object, is_ours: bool) -> None:
    """A page's own Pyodide keeps what it may have made work: its input, sockets and debugger."""
    global system
    was_installed, system = system is not None, javascript
    if was_installed:
        return
    sys.meta_path.insert(0, _Finder())
    for name in _ADAPTERS.keys() & sys.modules.keys():
        _ours(_ADAPTERS[name])(sys.modules[name])
    webloop = sys.modules["pyodide.webloop"]
    _hook(asyncio, "run", "event_loop.run")
    _hook(asyncio.Runner, "__init__", "event_loop.new_runner")
    for name in ("run", "close"):
        _hook(asyncio.Runner, name, "event_loop.in_runner")
    _hook(webloop.WebLoop, "run_until_complete", "event_loop.run_until_complete")
    _hook(webloop.WebLoopPolicy, "new_event_loop", "event_loop.new_event_loop")
    _hook(threading.Condition, "wait", "workers.wait")
    refuse(threading.Thread, "start", RuntimeError, NO_THREADS)
    refuse(subprocess.Popen, "__init__", OSError, errno.ENOTSUP, NO_PROCESSES)
    if not is_ours:
        return
    for name in ("execv", "execve", "fork", "system"):
        refuse(os, name, OSError, errno.ENOTSUP, NO_PROCESSES)
    for name in ("connect", "connect_ex", "listen", "sendto"):
        refuse(socket.socket, name, OSError, errno.ENOTSUP, _NO_SOCKETS)
    refuse(sys, "breakpointhook", RuntimeError, _NO_DEBUGGER)
    for name in ("read", "readline", "readlines"):
        setattr(sys.stdin, name, _explaining_no_input(getattr(sys.stdin, name)))


def refuse(owner: object, name: str, kind: type[Exception], *arguments: object) -> None:
    def refusal(*_: object, **__: object) -> NoReturn:
        raise kind(*arguments)

    setattr(owner, name, refusal)


def _explaining_no_input(read: Callable[..., object]) -> Callable[..., object]:
    """Reading fails, unless the page has called Pyodide's `setStdin`."""

    def explaining(*arguments: object) -> object:
        try:
            return read(*arguments)
        except OSError:
            raise OSError(errno.ENOTSUP, _NO_INPUT) from None

    return explaining


def _ours(dotted: str) -> Any:
    module, _, function = dotted.partition(".")
    return getattr(importlib.import_module(f"{__name__}.{module}"), function)


def _hook(owner: object, name: str, dotted: str) -> None:
    """Replaces a function with ours, which gets the original as its first argument."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def hooked(*arguments: object, **keywords: object) -> object:
        return _ours(dotted)(original, *arguments, **keywords)

    setattr(owner, name, hooked)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name == "_posixshmem":
            raise ModuleNotFoundError(f"shared memory cannot work: {NO_PROCESSES}", name=name)
        if name not in _ADAPTERS:
            return None
        spec: Any = BuiltinImporter.find_spec(name) or PathFinder.find_spec(name, path)
        if spec:
            spec.loader = _AdaptingLoader(spec.loader)
        return spec  # type: ignore[no-any-return]


class _AdaptingLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> object:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        _ours(_ADAPTERS[module.__name__])(module)
