"""JSON from a file, measured before it is parsed: deep nesting would kill Pyodide."""

import json
from typing import Any

import numpy as np

from ..errors import FormatError
from ..limits import MAX_HEADER_DEPTH, MAX_TENSORS
from .refusals import check_limit

_ALL_BUT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
# An object and a few lists a tensor.
_MAX_CONTAINERS = 16 * MAX_TENSORS


def parse_object(text: bytes, what: str, objects_per_tensor: int = 1) -> dict[str, Any]:
    _check_structure(text, what, objects_per_tensor)
    try:
        parsed = json.loads(text.decode(), object_pairs_hook=_without_repeats)
    except ValueError as error:
        raise FormatError(f"{what} is damaged: {error}") from error
    if not isinstance(parsed, dict):
        raise FormatError(f"expected a JSON object as {what}, got {text[:24]!r}")
    return parsed


def _check_structure(text: bytes, what: str, objects_per_tensor: int) -> None:
    unescaped = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _ALL_BUT_STRUCTURE), np.uint8)
    quotes = marks == ord('"')
    brackets = marks[~(np.logical_xor.accumulate(quotes) | quotes)]
    objects = brackets == ord("{")
    steps = np.where((objects | (brackets == ord("[")))[: 2 * _MAX_CONTAINERS], 1, -1)
    check_limit(int(steps.cumsum().max(initial=0)), MAX_HEADER_DEPTH, f"nested levels in {what}")
    # Beside the tensors, there are the header itself and its metadata.
    tensors = (int(np.count_nonzero(objects)) - 2) // objects_per_tensor
    check_limit(tensors, MAX_TENSORS, f"tensors in {what}")
    check_limit(-(-brackets.size // 2), _MAX_CONTAINERS, f"lists and objects in {what}")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = {}
    for key, value in pairs:
        if key in result:
            raise ValueError(f"it has the key {key!r} twice")
        result[key] = value
    return result
