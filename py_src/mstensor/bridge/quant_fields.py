"""QuantParams as JavaScript spells them."""

import dataclasses
import re
from collections.abc import Mapping
from typing import Any

from ..quant_param import QuantParam

_FIELDS = {
    re.sub("_(.)", lambda match: match[1].upper(), field.name): field.name
    for field in dataclasses.fields(QuantParam)
}


def to_fields(param: QuantParam) -> dict[str, Any]:
    return {key: getattr(param, name) for key, name in _FIELDS.items()}


def from_fields(fields: Mapping[str, Any]) -> QuantParam:
    for key in fields:
        if key not in _FIELDS:
            raise TypeError(f"expected quant param fields among {', '.join(_FIELDS)}; got {key!r}")
    return QuantParam(**{_FIELDS[key]: value for key, value in fields.items()})
