"""The order in which a model's nodes run, which need not be the file's."""

import heapq
from collections import defaultdict

from .ms import ModelFile, Node


def running_order(model: ModelFile) -> tuple[list[Node], list[Node]]:
    """The nodes, each after those that it reads from, and the nodes that a cycle holds up."""
    nodes = model.nodes
    computed = {index for node in nodes for index in node.outputs}
    computed -= {entry.index for entry in model.inputs}
    readers: dict[int, list[int]] = defaultdict(list)
    waiting = [0] * len(nodes)
    for number, node in enumerate(nodes):
        for index in computed.intersection(node.inputs):
            readers[index].append(number)
            waiting[number] += 1
    ready = [number for number, count in enumerate(waiting) if not count]
    ordered = []
    while ready:
        ordered.append(nodes[heapq.heappop(ready)])
        for index in ordered[-1].outputs:
            for number in readers.pop(index, ()):
                waiting[number] -= 1
                if not waiting[number]:
                    heapq.heappush(ready, number)
    return ordered, [node for node, count in zip(nodes, waiting, strict=True) if count]
