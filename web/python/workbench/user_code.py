"""Runs the editor's code on the open tensors."""

import ast
import linecache
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from mstensor import Tensor, ops

from .library import Array, Ref, tensor_at
from .printer import Printer
from .transfer import WritePiece, send_tensors
from .wording import in_plain_words

_FILENAME = "<editor>"


class OpenTensors(Mapping[str, Array]):
    """The open tensors by name. Each is copied on first use, so code cannot spoil open work."""

    def __init__(self, refs: Mapping[str, Ref]) -> None:
        self._refs = refs
        self._copies: dict[str, tuple[Tensor, Array]] = {}
        self._were_listed = False

    def tensor(self, name: str) -> Tensor:
        """With its format and quant params."""
        return self._copy(name)[0]

    def __getitem__(self, name: str) -> Array:
        return self._copy(name)[1]

    def __contains__(self, name: object) -> bool:
        return name in self._names()

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __repr__(self) -> str:
        return f"<open tensors {list(self._names())}>"

    def _names(self) -> Mapping[str, Ref]:
        self._were_listed = True
        return self._refs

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


async def run_code(
    code: str, refs: list[tuple[str, Ref]], show: Callable[[str], object], write_piece: WritePiece
) -> dict[str, Any]:
    """Sends the arrays that the code leaves in variables, or returns its traceback."""
    tensors = OpenTensors({name: (source, index) for name, (source, index) in refs})
    printer = Printer(show, _FILENAME)
    variables: dict[str, Any] = {"__name__": "__main__", "np": np, "ops": ops, "tensors": tensors}
    linecache.cache[_FILENAME] = (len(code), None, code.splitlines(keepends=True), _FILENAME)
    try:
        started = time.perf_counter()
        with redirect_stdout(printer), redirect_stderr(printer):
            _execute(code, variables)
        milliseconds = (time.perf_counter() - started) * 1000
        results = _results(variables, tensors, printer)
    except BaseException as error:
        return _failure(error)
    finally:
        printer.finish()
        # Functions and their globals form a cycle, which would hold large arrays until collected.
        variables.clear()
    return {
        "milliseconds": milliseconds,
        "results": await send_tensors(results, write_piece),
        "read": list(tensors._copies),
        "wereListed": tensors._were_listed,
    }


def _execute(code: str, variables: dict[str, Any]) -> None:
    """Prints the value of a last expression, as a notebook does."""
    module = compile(code, _FILENAME, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    assert isinstance(module, ast.Module)
    last = module.body[-1] if module.body else None
    if isinstance(last, ast.Expr):
        module.body.pop()
    exec(compile(module, _FILENAME, "exec", dont_inherit=True), variables)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), _FILENAME, "eval"), variables)
        if value is not None:
            print(repr(value))


def _results(variables: dict[str, Any], tensors: OpenTensors, printer: Printer) -> list[Tensor]:
    results = []
    for name, value in variables.items():
        wanted = isinstance(value, np.ndarray | Tensor) and not name.startswith("_")
        if wanted and not tensors._is_unchanged_input(value):
            try:
                results.append(ops.rename(value, name))
            except (TypeError, ValueError) as error:
                print(f"{name} is not listed: {in_plain_words(str(error))}", file=printer)
    return results


def _failure(error: BaseException) -> dict[str, Any]:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename != __file__]
    lines = [frame.lineno for frame in report.stack if frame.filename == _FILENAME]
    if isinstance(error, SyntaxError) and error.filename == _FILENAME:
        lines.append(error.lineno)
    return {"traceback": "".join(report.format()), "line": lines[-1] if lines else None}
