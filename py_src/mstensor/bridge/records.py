"""TensorRecord, as `rt.record` reaches it."""

import copy
from typing import Any

from ..formats.record import TensorRecord
from .quant_fields import from_fields

from_bytes = TensorRecord.from_bytes
from_tensor = TensorRecord.from_tensor


def create(**fields: Any) -> TensorRecord:
    record = TensorRecord()
    _assign(record, fields)
    return record


def update(record: TensorRecord, **fields: Any) -> None:
    # Tried on a copy first, so that one bad field changes none.
    _assign(copy.copy(record), fields)
    _assign(record, fields)


def _assign(record: TensorRecord, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if name == "quant_params" and isinstance(value, list):
            value = [from_fields(each) if isinstance(each, dict) else each for each in value]
        setattr(record, name, value)
