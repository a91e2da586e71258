"""Keeps a difference that nothing comes of from hiding the one that reaches the result."""

import ast
from typing import NamedTuple

from .compare import Finding
from .probes import Site


class Parting(NamedTuple):
    file: str
    line: int
    # The variable, and before it the part of its expression that differed first.
    findings: list[Finding]
    cause: str
    # An earlier difference that nothing came of.
    after: "Parting | None" = None


class Leads:
    """The statements whose values differ, in order, and which of them later code has used."""

    def __init__(self) -> None:
        self._partings: dict[str, Parting] = {}
        # For each lead that nothing has used yet, the variables that hold its value.
        self._unused: dict[str, set[str]] = {}

    def __contains__(self, key: str) -> bool:
        return key in self._partings

    def add(self, key: str, parting: Parting, statement: ast.AST | None = None) -> None:
        """Any statement but an assignment to plain names may have effects that cannot be seen."""
        if key in self:
            return
        self._partings[key] = parting
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            stored = [
                node
                for node in ast.walk(statement)
                if isinstance(getattr(node, "ctx", None), ast.Store)
                and not isinstance(node, ast.Tuple | ast.List | ast.Starred)
            ]
            if all(isinstance(node, ast.Name) for node in stored):
                self._unused[key] = set(map(ast.unparse, stored))

    def use(self, site: Site) -> None:
        """What that code reads may have reached the result."""
        if self._unused:
            read = {
                node.id if isinstance(node, ast.Name) else node.attr
                for node in ast.walk(site.node)
                if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)
            }
            self._unused = {key: names for key, names in self._unused.items() if not names & read}

    def is_settled(self) -> bool:
        """Whether nothing that comes later can change `best`."""
        return bool(self._partings) and next(iter(self._partings)) not in self._unused

    def best(self) -> Parting | None:
        first = next(iter(self._partings.values()), None)
        used = next(
            (each for key, each in self._partings.items() if key not in self._unused), first
        )
        return used._replace(after=first) if used and used is not first else first
