"""Hugging Face's .safetensors files: a header's length, the JSON header, then the elements."""

import json
from collections.abc import Mapping, Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from ..dtypes import NUMPY_DTYPES
from ..errors import FormatError, label
from ..limits import MAX_QUANT_PARAMS, MAX_SAFETENSORS_HEADER_BYTES, MAX_TENSORS
from ..tensor import Tensor
from .annotations import ANNOTATIONS_KEY, annotate, parse_annotations, write_annotations
from .elements import check_size, checked_size, copy_elements, tensor_bytes, widen_bfloat16
from .json_header import parse_object
from .left_out import LeftOut
from .names import check_name, unique_keys
from .refusals import check_limit, naming, preview

_METADATA = "__metadata__"
_CODES = {
    member: "BOOL" if dtype.kind == "b" else f"{dtype.kind.upper()}{8 * dtype.itemsize}"
    for member, dtype in NUMPY_DTYPES.items()
}
_DTYPES = {code: NUMPY_DTYPES[member] for member, code in _CODES.items()}
_DTYPES["BF16"] = np.dtype(np.float32)
# The format's other types, which a tensor cannot have, and their bits.
_OTHER_BITS = {
    **dict.fromkeys(["F8_E4M3", "F8_E5M2", "F8_E8M0", "F8_E4M3FNUZ", "F8_E5M2FNUZ"], 8),
    **dict.fromkeys(["F6_E2M3", "F6_E3M2"], 6),
    "F4": 4,
    "C64": 64,
}


class _Entry(NamedTuple):
    start: int
    end: int
    name: str
    code: str
    shape: tuple[int, ...]


def read_safetensors(data: memoryview) -> list[Tensor | LeftOut]:
    header, body = _split(data)
    metadata = header.pop(_METADATA, None) or {}
    if not isinstance(metadata, dict):
        raise FormatError(f"expected an object as {_METADATA}, got {type(metadata).__name__}")
    check_limit(len(header), MAX_TENSORS, "tensors in a file")
    entries = [_parse_entry(name, fields) for name, fields in header.items()]
    _check_coverage(entries, len(body))
    annotations = parse_annotations(metadata.get(ANNOTATIONS_KEY, "{}"))
    return [
        annotate(_tensor(entry, body), annotations) if entry.code in _DTYPES else _left_out(entry)
        for entry in entries
    ]


def foreign_metadata(data: memoryview) -> dict[str, Any]:
    """What other programs have noted in a file that `read_safetensors` accepts."""
    metadata = _split(data)[0].get(_METADATA) or {}
    return {key: value for key, value in metadata.items() if key != ANNOTATIONS_KEY}


def write_safetensors(
    tensors: Sequence[Tensor], file: IO[bytes], foreign: Mapping[str, Any] | None = None
) -> None:
    keys = unique_keys([tensor.name for tensor in tensors], [_METADATA])
    keyed = dict(zip(keys, tensors, strict=True))
    params = sum(len(tensor.quant_params) for tensor in tensors)
    check_limit(params, MAX_QUANT_PARAMS, "quant params in a file")
    # Wide elements go first, so that every tensor is aligned; the header keeps the given order.
    laid_out = sorted(keyed, key=lambda key: -keyed[key].item_size)
    spans, end = {}, 0
    for key in laid_out:
        spans[key] = (end, end := end + keyed[key].data_size)
    metadata = dict(foreign or {})
    if annotations := write_annotations(keyed):
        metadata[ANNOTATIONS_KEY] = annotations
    header: dict[str, Any] = {_METADATA: metadata} if metadata else {}
    for key, tensor in keyed.items():
        code = _CODES[tensor.dtype]
        header[key] = {"dtype": code, "shape": tensor.shape, "data_offsets": spans[key]}
    text = json.dumps(header, ensure_ascii=False, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    check_limit(len(text), MAX_SAFETENSORS_HEADER_BYTES, "bytes in a safetensors header")
    file.write(len(text).to_bytes(8, "little") + text)
    for key in laid_out:
        file.write(tensor_bytes(keyed[key]))


def _split(data: memoryview) -> tuple[dict[str, Any], memoryview]:
    length = int.from_bytes(data[:8], "little")
    if len(data) < 8 or length >= 2**32:
        raise FormatError(f"expected a safetensors file, got {preview(data)}")
    check_limit(length, MAX_SAFETENSORS_HEADER_BYTES, "bytes in a safetensors header")
    if 8 + length > len(data):
        raise FormatError(
            f"the file is truncated: expected a header of {length:,} bytes, got {len(data) - 8:,}"
        )
    return parse_object(bytes(data[8 : 8 + length]), "the safetensors header"), data[8 + length :]


def _parse_entry(name: str, fields: object) -> _Entry:
    with naming(label(name)):
        check_name(name)
        match fields:
            case {"dtype": str(code), "shape": list(shape), "data_offsets": [start, end]} if (
                type(start) is type(end) is int
            ):
                check_size(end - start, tuple(shape), code, _stored_size(name, code, shape))
                return _Entry(start, end, name, code, tuple(shape))
        raise FormatError(f"expected dtype, shape and data_offsets, got {str(fields)[:80]}")


def _stored_size(name: str, code: str, shape: list[int]) -> int:
    if code in _OTHER_BITS:
        return checked_size(shape, np.dtype(np.uint8), label(name)) * _OTHER_BITS[code] // 8
    if code not in _DTYPES:
        raise FormatError(f"expected a dtype among {', '.join(_DTYPES)}; got {code!r}")
    size = checked_size(shape, _DTYPES[code], label(name))
    return size // 2 if code == "BF16" else size


def _check_coverage(entries: Sequence[_Entry], size: int) -> None:
    """The format allows neither holes nor overlaps."""
    end = 0
    for entry in sorted(entries):
        if entry.start != end:
            raise FormatError(
                f"{label(entry.name)}: expected its data at offset {end}, got {entry.start}"
            )
        end = entry.end
    if end != size:
        raise FormatError(
            f"the file is truncated or damaged: expected {end:,} bytes of data, got {size:,}"
        )


def _left_out(entry: _Entry) -> LeftOut:
    reason = f"expected bools, integers or floats of 16 to 64 bits, got {entry.code}"
    return LeftOut(label(entry.name), reason)


def _tensor(entry: _Entry, body: memoryview) -> Tensor:
    data = body[entry.start : entry.end]
    if entry.code == "BF16":
        return Tensor(widen_bfloat16(data, entry.shape), name=entry.name)
    return Tensor(copy_elements(data, entry.shape, _DTYPES[entry.code]), name=entry.name)
