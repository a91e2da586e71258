"""Rewrites the user's code so that it reports each value that it computes.

Working on the syntax tree gives the same steps in every version of Python, which tracing lines
does not, and shows the parts of an expression.
"""

import ast
import copy
import re
from typing import Any, NamedTuple

# Built-in while the code runs: `VALUE(key, value)` returns the value, and `ERROR()` reports the
# exception that is being handled.
VALUE, ERROR = "__mstensor_value__", "__mstensor_error__"
_LOGS = re.compile(r"(?i)warnings\.warn$|.*log\w*\.(debug|info|warning|error|exception|critical)$")
_LEFT_ALONE = ("annotation", "returns", "pattern", "type_params", "decorator_list")


class Site(NamedTuple):
    """A place that reports. Its node is as the user wrote it."""

    module: str
    file: str
    node: ast.expr | ast.stmt
    # The key of the site that ends its statement. A part can differ while the whole does not.
    statement: str
    # What the report calls the value, or each value of a tuple.
    names: list[str]


def key_of(module: str, node: ast.expr | ast.stmt, role: str = "part") -> str:
    return str((module, node.lineno, node.col_offset, node.end_lineno, node.end_col_offset, role))


class Probes(ast.NodeTransformer):
    def __init__(self) -> None:
        self.sites: dict[str, Site] = {}
        # The statement is empty where each part counts by itself.
        self._module = self._file = self._statement = ""

    def rewrite(self, statements: list[Any], module: str, file: str) -> Any:
        self._module, self._file = module, file
        return ast.fix_missing_locations(self.visit(ast.Module(statements, []))).body

    def generic_visit(self, node: ast.AST) -> Any:
        kept = {name: vars(node).pop(name) for name in _LEFT_ALONE if name in vars(node)}
        if type(node).__name__ not in ("JoinedStr", "TemplateStr", "TypeAlias"):
            super().generic_visit(node)  # Positions inside those depend on the version of Python.
        vars(node).update(kept)
        return node

    def _part(self, node: ast.expr) -> Any:
        is_literal = isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant)
        if is_literal or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return self.generic_visit(node)
        key = self._add_site(node, [ast.unparse(node)], "part")
        return _report(key, self.generic_visit(node), node)

    visit_Call = visit_BinOp = visit_UnaryOp = visit_Compare = visit_Subscript = _part
    visit_JoinedStr = _part

    def _result(self, node: ast.Return | ast.Yield) -> Any:
        if node.value:
            verb = "returned" if isinstance(node, ast.Return) else "yielded"
            key = self._add_site(node, [f"the {verb} value"], "whole")
            node.value = _report(key, self._within(key, node.value), node)
        return node

    visit_Return = visit_Yield = _result

    def _branch(self, node: ast.If | ast.While) -> Any:
        test, node.test = node.test, ast.Constant(True)
        key = self._add_site(test, [ast.unparse(test)], "whole")
        self.generic_visit(node)
        truth = ast.IfExp(self._within(key, test), ast.Constant(True), ast.Constant(False))
        node.test = _report(key, truth, test)
        return node

    visit_If = visit_While = _branch

    def _assignment(self, node: ast.Assign | ast.AugAssign | ast.AnnAssign) -> Any:
        if node.value is None:
            return node
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        key, after = self._read_back(node, [each for one in targets for each in _places(one)])
        node.value = self._within(key, node.value)
        return [node, after]

    visit_Assign = visit_AugAssign = visit_AnnAssign = _assignment

    def _loop(self, node: ast.For | ast.AsyncFor) -> Any:
        header = ast.copy_location(ast.Tuple([node.target, node.iter], ast.Load()), node.target)
        _, first = self._read_back(header, _places(node.target))
        self.generic_visit(node).body.insert(0, first)
        return node

    visit_For = visit_AsyncFor = _loop

    def visit_Expr(self, node: ast.Expr) -> Any:
        if not isinstance(call := node.value, ast.Call):
            return self.generic_visit(node)
        if _LOGS.match(ast.unparse(call.func)):
            return node
        # What a call such as `a.sort()` or `np.add(a, b, out=c)` may write to.
        written = [each.value for each in call.keywords if each.arg == "out"]
        if isinstance(call.func, ast.Attribute) and call.func.attr not in ("append", "add"):
            written += [call.func.value, *call.args[:1]]
        places: list[ast.expr] = [each for each in written if isinstance(each, ast.Name)]
        after = [self._read_back(node, places)[1]] if places else []
        return [self.generic_visit(node), *after]

    def _guarded(self, node: Any) -> Any:
        """Exceptions are reported before anything can catch them."""
        self.generic_visit(node)
        start = int(hasattr(node, "name") and ast.get_docstring(node) is not None)
        if node.body[start:]:
            guard = _parsed(f"try: pass\nexcept Exception: {ERROR}(); raise", node)
            guard.body, node.body[start:] = node.body[start:], [guard]
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = visit_Try = visit_With = _guarded

    def _within(self, statement: str, node: ast.expr) -> Any:
        outer, self._statement = self._statement, statement
        rewritten, self._statement = self.visit(node), outer
        return rewritten

    def _add_site(self, node: ast.expr | ast.stmt, names: list[str], role: str) -> str:
        key = key_of(self._module, node, role)
        statement = self._statement or key if role == "part" else key
        self.sites[key] = Site(self._module, self._file, copy.deepcopy(node), statement, names)
        return key

    def _read_back(self, node: ast.expr | ast.stmt, places: list[ast.expr]) -> tuple[str, ast.stmt]:
        names = [ast.unparse(place) for place in places]
        key = self._add_site(node, names, "stored")
        return key, _parsed(f"{VALUE}({key!r}, ({', '.join(names)}))", node)


def _parsed(source: str, place: ast.AST) -> Any:
    statement = ast.parse(source).body[0]
    for each in ast.walk(statement):
        ast.copy_location(each, place)
    return statement


def _report(key: str, value: ast.expr, place: ast.AST) -> ast.expr:
    call = ast.Call(ast.Name(VALUE, ast.Load()), [ast.Constant(key), value], [])
    return ast.copy_location(call, place)


def _places(target: ast.expr) -> list[ast.expr]:
    """What can be read to see an assignment's effect, without calling anything again."""
    if isinstance(target, ast.Tuple | ast.List):
        return [place for each in target.elts for place in _places(each)]
    acts = (ast.Starred, ast.Call, ast.NamedExpr, ast.Await, ast.Yield, ast.YieldFrom)
    if not any(isinstance(each, acts) for each in ast.walk(target)):
        return [target]
    has_base = isinstance(target, ast.Starred | ast.Subscript | ast.Attribute)
    return _places(vars(target)["value"]) if has_base else []
