"""Formats and quant params as text, for the metadata block of a safetensors file.

The text is a JSON object from tensor name to {"format", "quant_axis", "quant_params"}, each
optional. "quant_params" has a list for every field in use, with one value a channel.
"""

import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ..dtypes import Format
from ..errors import FormatError, label
from ..limits import MAX_QUANT_PARAMS
from ..quant_param import QuantParam
from ..tensor import Tensor, derive
from .json_header import parse_object
from .refusals import check_limit, naming

ANNOTATIONS_KEY = "mstensor"
_DEFAULTS = {field.name: field.default for field in fields(QuantParam)}


def write_annotations(tensors: Mapping[str, Tensor]) -> str:
    """The empty string if there is nothing to say."""
    notes = {key: note for key, tensor in tensors.items() if (note := _note(tensor))}
    return json.dumps(notes, ensure_ascii=False, separators=(",", ":")) if notes else ""


def parse_annotations(text: object) -> dict[str, dict[str, Any]]:
    what = f"the metadata {ANNOTATIONS_KEY!r}"
    if not isinstance(text, str):
        raise FormatError(f"expected a string as {what}, got {type(text).__name__}")
    notes, total = parse_object(text.encode(errors="replace"), what, objects_per_tensor=2), 0
    for name, note in notes.items():
        columns = note.get("quant_params", {}) if isinstance(note, dict) else None
        if not isinstance(columns, dict) or not all(type(x) is list for x in columns.values()):
            raise FormatError(f"{label(name)}: {what} is damaged, got {str(note)[:80]}")
        total += max(map(len, columns.values()), default=0)
    check_limit(total, MAX_QUANT_PARAMS, "quant params in a file")
    return notes


def annotate(tensor: Tensor, notes: Mapping[str, dict[str, Any]]) -> Tensor:
    if tensor.name not in notes:
        return tensor
    note = notes[tensor.name]
    columns = note.get("quant_params", {})
    with naming(label(tensor.name)):
        if len(set(map(len, columns.values()))) > 1:
            raise FormatError("expected as many values for each field of its quant params")
        rows = zip(*columns.values(), strict=True)
        return derive(
            tensor,
            tensor.numpy(),
            format=note.get("format", Format.DEFAULT_FORMAT),
            quant_params=[QuantParam(**dict(zip(columns, row, strict=True))) for row in rows],
            quant_axis=note.get("quant_axis"),
        )


def _note(tensor: Tensor) -> dict[str, Any]:
    note: dict[str, Any] = {}
    if tensor.format is not Format.DEFAULT_FORMAT:
        note["format"] = tensor.format.name
    if tensor.quant_axis is not None:
        note["quant_axis"] = tensor.quant_axis
    if tensor.quant_params:
        columns = {key: [getattr(each, key) for each in tensor.quant_params] for key in _DEFAULTS}
        note["quant_params"] = {
            key: column
            for key, column in columns.items()
            if key == "scale" or any(value != _DEFAULTS[key] for value in column)
        }
    return note
