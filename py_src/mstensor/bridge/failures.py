"""Python exceptions as messages for JavaScript."""

import json
import traceback

from ..errors import FormatError
from .handles import DisposedError, Handles


def describe(error: BaseException, handles: Handles) -> str:
    """The error's node: text alone, so that it keeps no Python object alive."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    report = traceback.TracebackException(type(error), error, frames, compact=True)
    kind, message = type(error).__name__, str(report)
    if isinstance(error, MemoryError):
        kind = "MemoryError"
        message = (
            f"out of memory{f' ({message})' if message else ''}: {len(handles.tensors)} tensors "
            f"are live and hold {handles.tensor_bytes()} bytes. Free each one with dispose() or "
            "a `using` declaration; the garbage collector cannot see Python's heap filling"
        )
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
