"""Outputs that are lists, such as a classifier's dicts. The browser's engine gives only tensors.

So the tensors that go into such a list become outputs too, and Python makes the list of them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import Array
from .model import Model
from .protobuf import Message, message, text

_MAKERS = {"ZipMap", "SequenceConstruct"}


class Container(NamedTuple):
    # The names of the added outputs.
    parts: list[str]
    # ZipMap's keys. None for a list of tensors.
    labels: Sequence[int | str] | None

    def build(self, parts: list[Array]) -> list[Any]:
        if self.labels is None:
            return parts
        # The engine's maps are sorted by key.
        columns = sorted({label: at for at, label in enumerate(self.labels)}.items())
        return [{key: row[at] for key, at in columns} for row in np.atleast_2d(parts[0]).tolist()]


def find_containers(model: Model) -> tuple[dict[str, Container], bytes]:
    """Each by its output's name, and the fields that add their parts to the model's outputs."""
    if not any(kind.startswith("seq") for kind in model.port_types().values()):
        return {}, b""
    # In a graph's order, so that an Identity finds what made its input.
    makers: dict[str, Message | None] = {}
    for node in model.graph.children(1):
        if node.text(4) in _MAKERS:
            makers[node.text(2)] = node
        elif node.text(4) == "Identity":
            makers[node.text(2)] = makers.get(node.text(1))
    containers, fields = {}, []
    for name in (port.text(1) for port in model.graph.children(12)):
        if maker := makers.get(name):
            sources = {f"{name}, part {at}": each for at, each in enumerate(maker.texts(1))}
            containers[name] = Container(list(sources), _labels(maker))
            for part, source in sources.items():
                identity = message(1, text(1, source), text(2, part), text(4, "Identity"))
                fields += [identity, message(12, text(1, part))]
    # A second graph in a model's bytes is merged into the first.
    return containers, message(7, *fields) if fields else b""


def _labels(node: Message) -> Sequence[int | str] | None:
    if node.text(4) != "ZipMap":
        return None
    lists = Message(*node.views[5])
    return lists.texts(9) or lists.integers(8)
