"""What JavaScript offers the bridge; js/python/interpreter.ts is the other side."""

import ctypes
from collections.abc import Awaitable
from typing import Protocol

from ..dtypes import Array

# Containers inside containers, in either direction. Deep native recursion kills Pyodide.
MAX_NESTING = 64


class Port(Protocol):
    """The buffers and files that came with a message."""

    def fill(self, index: int, address: int, size: int) -> None: ...

    def loan(self, index: int) -> int:
        """The number under which a tensor's buffer was lent, or 0 if it takes no writes."""

    def create_file(self, index: int, path: str) -> None: ...


class Deferred(Protocol):
    # Asks JavaScript to call `Bridge.start`.
    unstarted: bool

    def resolve(self, packet: object) -> None: ...


class Engine(Protocol):
    """Runs ONNX models for `import onnxruntime`; js/engine/python-sessions.ts describes it."""

    def open(self, text: str) -> str: ...

    def run(self, session: int, text: str, *addresses: int) -> str | None: ...

    def collect(self, *addresses: int) -> None: ...

    def release(self, session: int) -> None: ...

    def close(self) -> None: ...


class Host(Protocol):
    def pack(self, text: str, spans: str) -> object:
        """A packet of `text` and a copy of each [address, size] in the JSON list `spans`."""

    def defer(self) -> Deferred:
        """A stand-in for a reply that comes later."""

    def invoke(self, callback: int, invocation: int, packet: object) -> None:
        """Run a JavaScript function. Its reply goes to `Bridge.settle`, now or later."""

    def forget(self, callback: int) -> None: ...

    def write_back(self, loan: int, address: int, size: int, is_last: bool) -> bool:
        """Give a tensor what has changed in its copy, and tell whether anything has."""

    def keep_loan(self, loan: int, address: int, size: int) -> None: ...

    def end_loan(self, loan: int) -> None: ...

    def is_aborted(self, ticket: int) -> bool:
        """Ask the page from a busy worker, which takes milliseconds."""

    def install(self, bundle: str) -> None:
        """Fetch and unpack a bundle of Python code, blocking until it is there."""

    def start_engine(self) -> Awaitable[Engine]: ...


def address_of(array: Array) -> int:
    """Where a contiguous array's data starts."""
    try:
        # Several times as fast as the array interface, but it needs a writable byte.
        return ctypes.addressof(ctypes.c_char.from_buffer(array))
    except (TypeError, ValueError):
        address: int = array.__array_interface__["data"][0]
        return address
