"""An annotation, together with all that is needed to read it."""

import ast
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .modules import Defined, Meaning, Module, short_name


class Scope(NamedTuple):
    module: Module
    # What type variables and `Self` stand for.
    variables: Mapping[str, "Annotation"]

    def at(self, node: ast.expr | None) -> "Annotation":
        """With quotes taken off. Prose counts as no annotation."""
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            try:
                return self.at(ast.parse(f"({node.value}\n)", mode="eval").body)
            except (SyntaxError, ValueError):
                node = None
        if isinstance(node, ast.Name) and node.id in self.variables:
            return self.variables[node.id]
        return Annotation(node, self)

    def inside(self, node: ast.stmt) -> "Scope":
        """With the type parameters of `def f[T: float]` standing for their bounds."""
        bounds = {}
        for each in getattr(node, "type_params", ()):
            bound = getattr(each, "bound", None)
            bounds[each.name] = self.union(bound.elts if isinstance(bound, ast.Tuple) else [bound])
        return Scope(self.module, {**self.variables, **bounds})

    def union(self, nodes: Sequence[ast.expr | None]) -> "Annotation":
        first, *others = nodes or [None]
        for other in others:
            first = first and other and ast.BinOp(first, ast.BitOr(), other)
        return self.at(first)


class Annotation(NamedTuple):
    node: ast.expr | None
    scope: Scope

    @property
    def head(self) -> Meaning:
        """What `list` in `list[int]` stands for."""
        head = self.node.value if isinstance(self.node, ast.Subscript) else self.node
        return self.scope.module.meaning(head) if head else ""

    @property
    def name(self) -> str:
        return short_name(self.head)

    @property
    def nodes(self) -> list[ast.expr]:
        """Those in its brackets."""
        if not isinstance(self.node, ast.Subscript):
            return []
        inner = self.node.slice
        return list(inner.elts) if isinstance(inner, ast.Tuple) else [inner]

    def argument(self, index: int) -> "Annotation":
        nodes = self.nodes
        return self.scope.at(nodes[index] if -len(nodes) <= index < len(nodes) else None)


def scope_of(defined: Defined, use: Annotation | None = None) -> Scope:
    """Inside a class or an alias, with its type variables as `use` gives them."""
    scope = Scope(defined.module, {}).inside(defined.node)
    given = [use.scope.at(node) for node in use.nodes] if use else []
    names = list(scope.variables) or _type_variables(defined)
    return Scope(defined.module, {**scope.variables, **dict(zip(names, given, strict=False))})


def _type_variables(defined: Defined) -> list[str]:
    """In the order in which a class's bases, or an alias, mention them."""
    node, module = defined.node, defined.module
    found = [
        name
        for part in (node.bases if isinstance(node, ast.ClassDef) else [node])
        for name in ast.walk(part)
        if isinstance(name, ast.Name)
        and isinstance(meaning := module.look_up(name.id), Defined)
        and isinstance(call := getattr(meaning.node, "value", None), ast.Call)
        and short_name(module.meaning(call.func)) == "TypeVar"
    ]
    found.sort(key=lambda name: (name.lineno, name.col_offset))
    return list(dict.fromkeys(name.id for name in found))
