"""Tensors and operations as JavaScript spells them, for the code that the page offers to copy."""

import dataclasses
import re
from typing import Any

from mstensor import Format, QuantParam, Tensor
from mstensor.layers import Step

_DEFAULTS = dataclasses.asdict(QuantParam())


def spec_of(tensor: Tensor) -> dict[str, Any]:
    """What `rt.tensor` takes, but the data."""
    spec = {"name": tensor.name, "shape": tensor.shape, "dtype": tensor.numpy().dtype.name}
    optional = {
        "format": None if tensor.format is Format.DEFAULT_FORMAT else tensor.format.name,
        "quantParams": _plain(tensor.quant_params) or None,
        "quantAxis": tensor.quant_axis,
    }
    return spec | {key: value for key, value in optional.items() if value is not None}


def call_of(step: Step) -> list[Any]:
    """The name in `rt.ops`, then the arguments."""
    return [_camel_case(step.operation), *_plain(step.arguments)]


def _plain(value: Any) -> Any:
    if isinstance(value, QuantParam):
        fields = dataclasses.asdict(value).items()
        return {_camel_case(key): each for key, each in fields if each != _DEFAULTS[key]}
    return list(map(_plain, value)) if isinstance(value, tuple) else value


def _camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda found: found[1].upper(), name)
