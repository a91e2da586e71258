"""The part of a test file or script that one function needs.

The runtime cannot import such a file: it needs pytest, or starts its work when it is imported.
Nor can it take the desktop's bytecode, which belongs to one version of Python.
"""

import __future__

import ast
import copy
import dis
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from .user_code import EXCERPT, Rewrite

_LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef


class Excerpt:
    def __init__(self, name: str, package: str | None, file: str, rewrite: Rewrite | None) -> None:
        self._file = file
        self._rewrite = rewrite
        self._tree = ast.parse(Path(file).read_bytes(), file)
        self._waiting = list(_top_level(self._tree.body))
        self._flags = sum(
            getattr(__future__, alias.name).compiler_flag
            for node in self._tree.body
            if isinstance(node, ast.ImportFrom) and node.module == "__future__"
            for alias in node.names
        )
        self._module = ModuleType(name)
        vars(self._module).update({"__file__": file, "__package__": package, EXCERPT: True})

    def named(self, qualified_name: str) -> Any:
        first, *others = qualified_name.split(".")
        self._define([first])
        found = getattr(self._module, first)
        for name in others:
            found = getattr(found, name)
        return found

    def function_at(self, line: int, column: int, free_names: tuple[str, ...]) -> FunctionType:
        """A lambda or an inner function, with no decorators, and with empty cells and defaults."""
        node = self._definition_at(line, column)
        assert not isinstance(node, ast.ClassDef)
        node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
        for each in ast.walk(node.args):
            if isinstance(each, ast.arg):
                each.annotation = None
        if not isinstance(node, ast.Lambda):
            node.decorator_list, node.returns = [], None
        statement = (
            ast.copy_location(ast.Expr(node), node) if isinstance(node, ast.Lambda) else node
        )
        # Inside a function that has those names, they compile as a closure's.
        outer: Any = ast.parse(f"def outer({', '.join(free_names)}): pass").body[0]
        outer.body = self._rewritten([statement])
        code = next(_inner_code(next(_inner_code(self._compile([outer])))))
        self._define(_names_read(code))
        cells = tuple(CellType() for _ in code.co_freevars)
        return FunctionType(code, vars(self._module), closure=cells)

    def class_at(self, line: int, column: int) -> Any:
        """A class that is defined inside a function."""
        node = self._definition_at(line, column)
        assert isinstance(node, ast.ClassDef)
        self._define(_names_read(self._compile([node])))
        self._run([node])
        return getattr(self._module, node.name)

    def _definition_at(self, line: int, column: int) -> Definition:
        return copy.deepcopy(
            next(
                node
                for node in ast.walk(self._tree)
                if isinstance(node, Definition) and (node.lineno, node.col_offset) == (line, column)
            )
        )

    def _define(self, names: Iterable[str]) -> None:
        """Run the statements that make or change those names, and those that they need in turn."""
        needed = {"*", *names}
        codes = {node: self._compile([node]) for node in self._waiting}
        changes = {node: _names_changed(node, code) for node, code in codes.items()}
        chosen: set[ast.stmt] = set()
        while more := [node for node in codes if node not in chosen and changes[node] & needed]:
            chosen.update(more)
            needed.update(name for node in more for name in _names_read(codes[node]))
        self._waiting = [node for node in codes if node not in chosen]
        self._run(copy.deepcopy([node for node in codes if node in chosen]))

    def _run(self, statements: list[ast.stmt]) -> None:
        name = self._module.__name__
        # A dataclass looks its module up by name.
        before, sys.modules[name] = sys.modules.get(name), self._module
        try:
            exec(self._compile(self._rewritten(statements)), vars(self._module))
        finally:
            del sys.modules[name]
            if before:
                sys.modules[name] = before

    def _rewritten(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        if not self._rewrite:
            return statements
        return self._rewrite(statements, self._module.__name__, self._file)

    def _compile(self, statements: list[ast.stmt]) -> CodeType:
        return compile(ast.Module(statements, []), self._file, "exec", self._flags, True)


def _top_level(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in statements:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
            yield from _top_level(node.body)
        elif isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        elif isinstance(node, ast.ClassDef) and node.name.startswith("Test"):
            yield _without_tests(node)
        else:
            yield node


def _without_tests(node: ast.ClassDef) -> ast.ClassDef:
    """A class of tests with only its helpers, which need no pytest."""

    def is_for_pytest(member: ast.stmt) -> bool:
        marks = map(ast.unparse, getattr(member, "decorator_list", ()))
        is_test = getattr(member, "name", "").startswith("test")
        return is_test or any(mark.startswith(("pytest.", "fixture")) for mark in marks)

    bare = copy.copy(node)
    bare.decorator_list = []
    bare.body = [each for each in node.body if not is_for_pytest(each)]
    bare.body.append(ast.copy_location(ast.Pass(), node))
    return bare


def _inner_code(code: CodeType) -> Iterator[CodeType]:
    return (each for each in code.co_consts if isinstance(each, CodeType))


def _names_read(code: CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname in _LOADS}
    return names.union(*map(_names_read, _inner_code(code)))


def _names_changed(statement: ast.stmt, code: CodeType) -> set[str]:
    """Those that it binds, and `x` in `x[0] = 1` or `x.append(1)`."""
    stores = ("STORE_NAME", "STORE_GLOBAL")
    names = {step.argval for step in dis.get_instructions(code) if step.opname in stores}
    if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
        return {"*"}
    if isinstance(statement, Definition):
        return {statement.name}
    for node in ast.walk(statement):
        target: ast.AST
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = node.value.func
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            target = node
        else:
            continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
            if isinstance(target, ast.Name):
                names.add(target.id)
    # Python 3.14 keeps names of its own for a module's annotations.
    return {name for name in names if "annotat" not in name or not name.startswith("__")}
