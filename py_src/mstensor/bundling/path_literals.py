"""The relative paths that a module's source spells out."""

import ast
import re
from collections.abc import Iterator
from itertools import groupby

_TAKES_PATHS = re.compile(
    r"(^|\.)(Path|PurePath|joinpath|listdir|scandir|walk|i?glob)$|path\.(join|append|insert)$"
)


def paths_in(nodes: list[ast.AST]) -> set[str]:
    """`nodes` come parents first. A path that may be a folder's ends in a slash.

    A word such as "data" may be the name of a folder by chance, so it must be used as a path.
    """
    constants = {
        target.id: node.value
        for node in nodes
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value and _text(node.value)
        for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
        if isinstance(target, ast.Name)
    }
    paths: set[str] = set()
    inner: set[ast.AST] = set()
    for node in nodes:
        if text := _text(node):
            paths.update(_file_or_folder(text) if "/" in text else [text])
        elif isinstance(node, ast.JoinedStr):
            parts = (_text(part) or "*" for part in node.values)
            paths.update(_file_or_folder("".join(parts).removeprefix("*/")))
        elif node not in inner and _operands(node):
            operands = _flattened(node, inner)
            texts = [_text(constants.get(getattr(each, "id", ""), each)) for each in operands]
            for is_spelt, run in groupby(texts, bool):
                paths.update(_file_or_folder("/".join(run)) if is_spelt else [])
    return {
        path
        for path in paths
        if path.strip("./") and len(path) < 200 and path.isprintable() and path[0] != "/"
    }


def _file_or_folder(pattern: str) -> list[str]:
    """Of a pattern or a template, the folder."""
    path = re.sub(r"[^/]*[*{%].*", "", pattern)
    return [path, f"{path.rstrip('/')}/"]


def _operands(node: ast.AST) -> list[ast.expr]:
    """Of `a / b`, or of a call that takes paths."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        return [node.left, node.right]
    if isinstance(node, ast.Call) and _TAKES_PATHS.search(_dotted(node.func)):
        return node.args
    return []


def _flattened(node: ast.AST, inner: set[ast.AST]) -> Iterator[ast.AST]:
    for operand in _operands(node):
        inner.add(operand)
        yield from _flattened(operand, inner) if _operands(operand) else [operand]


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _text(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
