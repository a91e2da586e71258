"""The part of a test file or script that one function needs.

The runtime cannot import such a file: it needs pytest, or starts its work when it is imported.
Nor can it take the desktop's bytecode, which belongs to one version of Python.
"""

import ast
import copy
import dis
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from .user_code import EXCERPT, Rewrite

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef
_FOR_PYTEST = re.compile(r"(@.*\n)*(@pytest\.|@fixture|(async )?def test)")


class Excerpt:
    def __init__(self, name: str, package: str | None, file: str, rewrite: Rewrite) -> None:
        self._name, self._file, self._rewrite = name, file, rewrite
        self._tree = ast.parse(Path(file).read_bytes(), file)
        self._waiting = list(_top_level(self._tree.body))
        self._future = [node for node in self._waiting if vars(node).get("module") == "__future__"]
        self._module = ModuleType(name)
        vars(self._module).update({"__file__": file, "__package__": package, EXCERPT: True})

    def named(self, name: str) -> Any:
        self._define([name.partition(".")[0]])
        return eval(name, vars(self._module))

    def defined_at(self, place: tuple[int, int], free_names: tuple[str, ...] = ()) -> Any:
        """A local class; or a lambda or inner function, with empty cells and no defaults."""
        nodes = (node for node in ast.walk(self._tree) if isinstance(node, Definition))
        node = copy.deepcopy(next(n for n in nodes if (n.lineno, n.col_offset) == place))
        if isinstance(node, ast.ClassDef):
            self._define(_names(self._compile([node]), "LOAD"))
            self._run([node])
            return getattr(self._module, node.name)
        # Inside a function that has those names, they compile as a closure's.
        outer: Any = ast.parse(f"def outer({', '.join(free_names)}): pass").body[0]
        inner = ast.copy_location(ast.Expr(node), node) if isinstance(node, ast.Lambda) else node
        outer.body = self._rewrite([inner], self._name, self._file)
        # Code for its decorators, defaults and annotations comes before its own.
        code = _inner_code(_inner_code(self._compile([outer]))[0])[-1]
        self._define(_names(code, "LOAD"))
        cells = tuple(CellType() for _ in code.co_freevars)
        return FunctionType(code, vars(self._module), closure=cells)

    def _define(self, names: Iterable[str]) -> None:
        """Run the statements that make or change those names, and those that they need in turn."""
        needed = {"*", *names}
        codes = {node: self._compile([node]) for node in self._waiting}
        changes = {node: _names_changed(node, code) for node, code in codes.items()}
        chosen: set[ast.stmt] = set()
        while more := [node for node in codes if node not in chosen and changes[node] & needed]:
            chosen.update(more)
            needed.update(name for node in more for name in _names(codes[node], "LOAD"))
        self._waiting = [node for node in codes if node not in chosen]
        self._run(copy.deepcopy([node for node in codes if node in chosen]))

    def _run(self, statements: list[ast.stmt]) -> None:
        name = self._name
        # A dataclass looks its module up by name.
        before, sys.modules[name] = sys.modules.get(name), self._module
        try:
            exec(self._compile(self._rewrite(statements, name, self._file)), vars(self._module))
        finally:
            del sys.modules[name]
            sys.modules.update({name: before} if before else {})

    def _compile(self, statements: list[ast.stmt]) -> CodeType:
        tree = ast.Module(self._future + statements, [])
        return compile(tree, self._file, "exec", dont_inherit=True)


def _top_level(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in statements:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
            yield from _top_level(node.body)
        elif isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        else:
            if isinstance(node, ast.ClassDef) and node.name.startswith("Test"):
                # Of a class of tests, only the helpers, which need no pytest.
                node = copy.copy(node)
                helpers = [each for each in node.body if not _FOR_PYTEST.match(ast.unparse(each))]
                node.decorator_list, node.body = [], [*helpers, ast.copy_location(ast.Pass(), node)]
            yield node


def _inner_code(code: CodeType) -> list[CodeType]:
    return [each for each in code.co_consts if isinstance(each, CodeType)]


def _names(code: CodeType, verb: str) -> set[str]:
    """The global names that it or its functions LOAD or STORE."""
    kinds = (f"{verb}_NAME", f"{verb}_GLOBAL", f"{verb}_FROM_DICT_OR_GLOBALS")
    names = {step.argval for step in dis.get_instructions(code) if step.opname in kinds}
    return names.union(*(_names(each, verb) for each in _inner_code(code)))


def _names_changed(statement: ast.stmt, code: CodeType) -> set[str]:
    """Those that it binds, and `x` in `x[0] = 1` or `x.append(1)`."""
    if isinstance(statement, Definition):
        return {statement.name}
    if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
        return {"*"}
    names = _names(code, "STORE")
    for node in ast.walk(statement):
        is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        if is_call or isinstance(getattr(node, "ctx", None), ast.Store):
            names.update(re.findall(r"^(\w+)[.\[]", ast.unparse(node)))
    # Python 3.14 keeps names of its own for a module's annotations.
    return {name for name in names if not re.match("__.*annotat|annotations$", name)}
