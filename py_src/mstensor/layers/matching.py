"""Which layer of one model is which layer of another."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Sequence

from .activations import Activation

# Quantising adds these nodes. They compute nothing that the float model does.
_CASTS = ("QuantDTypeCast", "DynamicQuant")


def match_layers(
    first: Sequence[Activation], second: Sequence[Activation]
) -> list[tuple[int, int]]:
    """Pairs of positions, in the first model's graph order. A layer in doubt is left out.

    Names alone mislead: converted from TFLite, `CONV_2D-1` of an int8 model can be `CONV_2D-0`
    of its float twin. So the place in the graph counts first.
    """
    known: dict[Hashable, int] = {}
    places = [_places(layers, known) for layers in (first, second)]
    pairs: dict[int, int] = {}

    def pair_by(key: Callable[[Activation, int | None], Hashable | None]) -> None:
        """Pairs the free layers that are alone, on each side, in their key and shape."""
        found: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        sides = [(first, set(pairs)), (second, set(pairs.values()))]
        for side, (layers, taken) in enumerate(sides):
            for position, layer in enumerate(layers):
                value = None if position in taken else key(layer, places[side][position])
                if value is not None:
                    found[value, _shape(layer)][side].append(position)
        pairs.update({a[0]: b[0] for a, b in found.values() if len(a) == len(b) == 1})

    pair_by(lambda layer, place: place)
    names = [{layer.node.name for layer in layers} for layers in (first, second)]
    names_mislead = any(
        first[a].node.name != second[b].node.name
        and (first[a].node.name in names[1] or second[b].node.name in names[0])
        for a, b in pairs.items()
    )
    if not names_mislead:
        pair_by(lambda layer, place: place and (layer.tensor.name or None))
        pair_by(lambda layer, place: place and (layer.node.name or None))
    paired_outputs = [
        any(layer.is_output for layer in (first[a], second[b])) for a, b in pairs.items()
    ]
    if sum(paired_outputs) < sum(layer.is_output for layer in first):
        pair_by(lambda layer, place: layer.tensor.name if layer.is_output else None)
        pair_by(lambda layer, place: layer.is_output or None)
    return sorted(pairs.items())


def count_layers(layers: Sequence[Activation], paired: Container[int]) -> int:
    """A cast counts only if it has a partner, as one that gives an output may."""
    return sum(at in paired or layer.node.type not in _CASTS for at, layer in enumerate(layers))


def _shape(layer: Activation) -> tuple[int, ...]:
    return tuple(length for length in layer.tensor.shape if length != 1)


def _places(layers: Sequence[Activation], known: dict[Hashable, int]) -> list[int | None]:
    """Numbers from 1, equal where the same operators lead from the inputs to the same shape."""
    ancestry: dict[int, tuple[int, ...]] = {}
    places: list[int | None] = []
    for layer in layers:
        node = layer.node
        parents = tuple(sorted({each for index in node.inputs for each in ancestry.get(index, ())}))
        key = (node.type, node.outputs.index(layer.index), _shape(layer), parents)
        place = known.setdefault(key, len(known) + 1)
        # A model may transpose an input that the other takes as it is.
        is_passed_over = node.type in (*_CASTS, "Transpose")
        ancestry[layer.index] = parents if is_passed_over else (place,)
        places.append(None if node.type in _CASTS else place)
    return places
