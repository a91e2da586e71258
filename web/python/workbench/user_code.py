"""Runs the editor's code on the open tensors."""

import io
import linecache
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from mstensor import Tensor, ops

from .export import as_module
from .library import Array, Ref, tensor_at
from .transfer import WritePiece, send_tensors

_FILENAME = "<editor>"
_PROMPT_LINES = 200
_BATCH_SECONDS = 0.1
_MAX_BATCH_CHARACTERS = 50_000


class OpenTensors(Mapping[str, Array]):
    """The open tensors by name. Each is copied on first use, so code cannot spoil open work."""

    def __init__(self, refs: Mapping[str, Ref]) -> None:
        self._refs = refs
        self._copies: dict[str, tuple[Tensor, Array]] = {}

    def tensor(self, name: str) -> Tensor:
        """With its format and quant params."""
        return self._copy(name)[0]

    def __getitem__(self, name: str) -> Array:
        return self._copy(name)[1]

    def __contains__(self, name: object) -> bool:
        return name in self._refs

    def __iter__(self) -> Iterator[str]:
        return iter(self._refs)

    def __len__(self) -> int:
        return len(self._refs)

    def __repr__(self) -> str:
        return f"<open tensors {list(self._refs)}>"

    def _copy(self, name: str) -> tuple[Tensor, Array]:
        if name not in self._refs:
            raise KeyError(f"no open tensor is named {name!r}; list(tensors) gives the names")
        if name not in self._copies:
            copy = tensor_at(self._refs[name]).clone()
            self._copies[name] = copy, copy.numpy()
        return self._copies[name]

    def _is_unchanged_input(self, value: object) -> bool:
        return any(
            (value is tensor or value is array) and tensor.equals(tensor_at(self._refs[name]))
            for name, (tensor, array) in self._copies.items()
        )


class _Printer(io.TextIOBase):
    """Passes on each line at once, and a flood of them in batches."""

    def __init__(self, show: Callable[[str], object]) -> None:
        self._show = show
        self._pending: list[str] = []
        self._sent, self._sent_at = 0, time.monotonic()

    def write(self, text: str) -> int:
        self._pending.append(text)
        if "\n" in text or len(self._pending) > _PROMPT_LINES:
            self.flush()
        return len(text)

    def flush(self) -> None:
        if self._sent < _PROMPT_LINES or time.monotonic() - self._sent_at > _BATCH_SECONDS:
            self.drain()

    def drain(self) -> None:
        if self._pending:
            self._show("".join(self._pending)[-_MAX_BATCH_CHARACTERS:])
            self._pending.clear()
            self._sent, self._sent_at = self._sent + 1, time.monotonic()


async def run_code(
    code: str, refs: dict[str, Ref], show: Callable[[str], object], write_piece: WritePiece
) -> dict[str, Any]:
    """Sends the arrays that the code leaves in variables, or returns its traceback."""
    tensors, printer = OpenTensors(refs), _Printer(show)
    variables: dict[str, Any] = {"__name__": "__main__", "np": np, "ops": ops, "tensors": tensors}
    linecache.cache[_FILENAME] = (len(code), None, code.splitlines(keepends=True), _FILENAME)
    try:
        started = time.perf_counter()
        with redirect_stdout(printer), redirect_stderr(printer):
            exec(compile(code, _FILENAME, "exec", dont_inherit=True), variables)
        milliseconds = (time.perf_counter() - started) * 1000
        results = _results(variables, tensors, printer)
    except BaseException as error:
        return _failure(error)
    finally:
        printer.drain()
        # Functions and their globals form a cycle, which would hold large arrays until collected.
        variables.clear()
    names = await send_tensors(results, write_piece)
    module, described = as_module(code, names)
    recipe = {"module": module, "described": described, "keys": list(tensors._copies)}
    return {"milliseconds": milliseconds, "names": names, "recipe": recipe}


def _results(variables: dict[str, Any], tensors: OpenTensors, printer: _Printer) -> list[Tensor]:
    results = []
    for name, value in variables.items():
        wanted = isinstance(value, np.ndarray | Tensor) and not name.startswith("_")
        if wanted and not tensors._is_unchanged_input(value):
            try:
                results.append(ops.rename(value, name))
            except (TypeError, ValueError) as error:
                print(f"{name} is not listed: {error}", file=printer)
    return results


def _failure(error: BaseException) -> dict[str, Any]:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename != __file__]
    lines = [frame.lineno for frame in report.stack if frame.filename == _FILENAME]
    if isinstance(error, SyntaxError) and error.filename == _FILENAME:
        lines.append(error.lineno)
    return {"traceback": "".join(report.format()), "line": lines[-1] if lines else None}
