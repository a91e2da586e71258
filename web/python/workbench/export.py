"""The editor's code as a module for the user's own page."""

import ast
from collections.abc import Sequence

_IMPORTS = ["import numpy as np", "from mstensor import ops"]


def as_module(code: str, results: Sequence[str]) -> tuple[str, bool]:
    """Source with a function `compute`, and whether that takes the tensors a second time.

    JavaScript's tensors arrive as ndarrays, or as Tensors where a parameter is so annotated.
    """
    statements = ast.parse(code).body
    imports = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
    described = "tensors.tensor(" in ast.unparse(ast.Module(statements, []))
    parameters = "tensors, described: dict[str, Tensor]" if described else "tensors"
    returned = ", ".join(f"ops.rename({name}, {name!r})" for name in results)
    function = ast.parse(f"def compute({parameters}): return [{returned}]").body[0]
    assert isinstance(function, ast.FunctionDef)
    function.body[:0] = [each for each in statements if each not in imports]
    header = dict.fromkeys([*map(ast.unparse, imports), *_IMPORTS])
    if described:
        header["from mstensor import Tensor"] = None
    body = ast.unparse(function).replace("tensors.tensor(", "described.get(")
    return "\n".join([*header, "", body]), described
