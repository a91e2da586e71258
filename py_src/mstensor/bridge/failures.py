"""Python exceptions as messages for JavaScript."""

import json
import traceback

from ..errors import FormatError
from .handles import DisposedError, Handles

# With less than this in tensors, they are not why the heap is full.
_MANY_BYTES = 2**30


def describe(error: BaseException, handles: Handles) -> str:
    """The error's node: text alone, so that it keeps no Python object alive."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    report = traceback.TracebackException(type(error), error, frames, compact=True)
    kind, message = type(error).__name__, str(report)
    if isinstance(error, MemoryError):
        kind = "MemoryError"
        message = f"out of memory{f' ({message})' if message else ''}: {_what_fills(handles)}"
    elif isinstance(error, SyntaxError):
        message = str(error)
    elif isinstance(error, FormatError):
        # Its causes' frames form a cycle, which would keep the whole file until a collection.
        cause: BaseException | None = error
        while cause is not None:
            cause.__traceback__, cause = None, cause.__context__
    return json.dumps(
        {
            "error": kind,
            "message": message,
            "traceback": "".join(report.format()),
            "disposed": isinstance(error, DisposedError),
        }
    )


def _what_fills(handles: Handles) -> str:
    count, size = len(handles.tensors), handles.tensor_bytes()
    tensors = (
        f"{count} tensors are live and hold {size} bytes. Free each one with dispose() or a "
        "`using` declaration; the garbage collector cannot see Python's heap filling"
    )
    if size >= _MANY_BYTES:
        return tensors
    python = (
        "Python's heap holds at most 4 GB, and its own variables hold or ask for more. Let go of "
        "arrays that it keeps, and $dispose() of modules and objects that are no longer needed "
        f"({len(handles.objects)} live)"
    )
    return f"{python}. Besides, {tensors}" if count else python
