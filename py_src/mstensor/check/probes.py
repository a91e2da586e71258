"""Rewrites the user's code so that it reports each value that it computes.

Working on the syntax tree gives the same reports from every version of Python, which tracing lines
does not, and shows the parts of an expression.
"""

import ast
import copy
import re
from typing import Any, NamedTuple

# Built-in while the code runs: `VALUE(site, value)` returns the value, and `ERROR()` reports the
# exception that is being handled.
VALUE, ERROR = "__mstensor_value__", "__mstensor_error__"
_ONLY_SHOWS = re.compile(r"(print|warnings\.warn|_?log(ger|ging)?\.\w+)$", re.IGNORECASE)
_UNINITIALISED = re.compile(r"(np\.|numpy\.)?(empty|empty_like|ndarray)$")
_LEFT_ALONE = ("annotation", "returns", "pattern", "type_params", "decorator_list")


class Site(NamedTuple):
    """A place that reports. Its node is as the user wrote it."""

    module: str
    file: str
    node: ast.expr | ast.stmt
    # The key of the site that ends its statement. A part can differ while the whole does not.
    whole: str
    # What the report calls the value, or each value of a tuple.
    names: tuple[str, ...]
    is_uninitialised: bool = False


class Probes:
    """Rewrites code, and keeps the sites that it made by their keys."""

    def __init__(self) -> None:
        self.sites: dict[str, Site] = {}

    def rewrite(self, statements: list[ast.stmt], module: str, file: str) -> list[ast.stmt]:
        tree = _Rewriter(self.sites, module, file).visit(ast.Module(statements, []))
        body: list[ast.stmt] = ast.fix_missing_locations(tree).body
        return body


def key_of(module: str, node: ast.expr | ast.stmt, role: str = "part") -> str:
    return (
        f"{module} {node.lineno} {node.col_offset} {node.end_lineno} {node.end_col_offset} {role}"
    )


class _Rewriter(ast.NodeTransformer):
    def __init__(self, sites: dict[str, Site], module: str, file: str) -> None:
        self._sites = sites
        self._module = module
        self._file = file
        # Empty where each part counts by itself.
        self._whole = ""

    def generic_visit(self, node: ast.AST) -> Any:
        kept = {name: getattr(node, name) for name in _LEFT_ALONE if getattr(node, name, None)}
        for name in kept:
            setattr(node, name, None)
        outer = self._whole
        if isinstance(node, ast.stmt):
            self._whole = ""
        super().generic_visit(node)
        self._whole = outer
        for name, value in kept.items():
            setattr(node, name, value)
        return node

    def _as_written(self, node: ast.AST) -> ast.AST:
        return node

    # Positions inside an f-string depend on the version of Python.
    visit_JoinedStr = visit_TemplateStr = visit_TypeAlias = _as_written

    def _part(self, node: ast.expr) -> Any:
        if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return self.generic_visit(node)
        if isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant):
            return node
        key = key_of(self._module, node)
        is_empty = isinstance(node, ast.Call) and _UNINITIALISED.match(ast.unparse(node.func))
        site = self._site(node, self._whole or key, [ast.unparse(node)])
        self._sites[key] = site._replace(is_uninitialised=bool(is_empty))
        return _report(key, self.generic_visit(node), node)

    visit_Call = visit_BinOp = visit_UnaryOp = visit_Compare = visit_Subscript = _part

    def visit_Return(self, node: ast.Return | ast.Yield) -> Any:
        if node.value:
            verb = "returned" if isinstance(node, ast.Return) else "yielded"
            key = self._end(node, [f"the {verb} value"])
            node.value = _report(key, self._within(key, node.value), node)
        return node

    def visit_Yield(self, node: ast.Yield) -> Any:
        return self.visit_Return(node)

    def _branch(self, node: ast.If | ast.While) -> Any:
        test, node.test = node.test, ast.Constant(True)
        key = self._end(test, [ast.unparse(test)])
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
        self.generic_visit(node)
        node.body.insert(0, first)
        return node

    visit_For = visit_AsyncFor = _loop

    def visit_Expr(self, node: ast.Expr) -> Any:
        call = node.value
        if not isinstance(call, ast.Call):
            return self.generic_visit(node)
        if _ONLY_SHOWS.match(ast.unparse(call.func)):
            return node
        # What a call such as `a.sort()` or `np.add(a, b, out=c)` may write to.
        written = [each.value for each in call.keywords if each.arg == "out"]
        if isinstance(call.func, ast.Attribute) and call.func.attr not in ("append", "add"):
            written += [call.func.value, *call.args[:1]]
        places: list[ast.expr] = [each for each in written if isinstance(each, ast.Name)]
        _, after = self._read_back(node, places)
        return [self.generic_visit(node), after] if places else self.generic_visit(node)

    def _guarded(self, node: Any) -> Any:
        """Exceptions are reported before anything can catch them."""
        self.generic_visit(node)
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        start = 1 if is_function and ast.get_docstring(node) is not None else 0
        if node.body[start:]:
            guard: Any = ast.parse(f"try: pass\nexcept Exception: {ERROR}(); raise").body[0]
            for each in ast.walk(guard):
                ast.copy_location(each, node)
            guard.body, node.body[start:] = node.body[start:], [guard]
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = visit_Try = visit_With = _guarded

    def _within(self, whole: str, node: ast.expr) -> Any:
        outer, self._whole = self._whole, whole
        rewritten = self.visit(node)
        self._whole = outer
        return rewritten

    def _site(self, node: ast.expr | ast.stmt, whole: str, names: list[str]) -> Site:
        return Site(self._module, self._file, copy.deepcopy(node), whole, tuple(names))

    def _end(self, node: ast.expr | ast.stmt, names: list[str], role: str = "whole") -> str:
        key = key_of(self._module, node, role)
        self._sites[key] = self._site(node, key, names)
        return key

    def _read_back(self, node: ast.expr | ast.stmt, places: list[ast.expr]) -> tuple[str, ast.stmt]:
        names = [ast.unparse(place) for place in places]
        key = self._end(node, names, "stored")
        values = [ast.parse(name, mode="eval").body for name in names]
        value = values[0] if len(values) == 1 else ast.Tuple(values, ast.Load())
        for each in ast.walk(value):
            ast.copy_location(each, node)
        return key, ast.copy_location(ast.Expr(_report(key, value, node)), node)


def _report(key: str, value: ast.expr, place: ast.AST) -> ast.expr:
    call = ast.Call(ast.Name(VALUE, ast.Load()), [ast.Constant(key), value], [])
    return ast.copy_location(call, place)


def _places(target: ast.expr) -> list[ast.expr]:
    """What can be read to see an assignment's effect, without calling anything again."""
    if isinstance(target, ast.Tuple | ast.List):
        return [place for each in target.elts for place in _places(each)]
    if isinstance(target, ast.Starred):
        return _places(target.value)
    acts = (ast.Call, ast.NamedExpr, ast.Await, ast.Yield, ast.YieldFrom)
    if not any(isinstance(each, acts) for each in ast.walk(target)):
        return [target]
    return _places(target.value) if isinstance(target, ast.Subscript | ast.Attribute) else []
