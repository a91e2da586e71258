"""Runs a script as the workbench's editor does."""

from collections.abc import Mapping, Sequence
from contextvars import copy_context
from typing import Any

import numpy as np

from mstensor import Tensor, ops


class Tensors(dict[str, Any]):
    def __init__(self, given: Mapping[str, Tensor], names: Sequence[str]) -> None:
        copies = {name: tensor.clone() for name, tensor in given.items()}
        arrays = {name: copy.numpy() for name, copy in copies.items()}
        super().__init__(dict.fromkeys(names) | arrays)
        self.tensor = copies.__getitem__


def run(
    code: str, given: dict[str, Tensor], results: list[str], names: Sequence[str] = ()
) -> list[Tensor]:
    """`names` are those that the code lists or counts, but need not read."""
    tensors = Tensors(given, names)
    variables: dict[str, Any] = {"__name__": "__main__", "np": np, "ops": ops, "tensors": tensors}
    # In the editor, neither `np.pi = 3` nor `np.seterr` reaches the next script.
    before = {module: dict(vars(module)) for module in (np, ops)}
    try:
        copy_context().run(exec, code, variables)
    finally:
        for module, attributes in before.items():
            vars(module).update(attributes)
    return [ops.rename(variables[name], name) for name in results]
