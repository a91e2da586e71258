"""`read` and `write`, for every kind of tensor file."""

import io
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import IO, TypeAlias, overload

import numpy as np

from ..checks import checked_shape
from ..dtypes import NUMPY_DTYPES, DataTypeLike, to_data_type
from ..errors import FormatError, label
from ..limits import MAX_BUFFER_BYTES, MAX_FILE_BYTES, MAX_TENSORS
from ..ops.metadata import rename
from ..ops.quantisation import is_quantised
from ..tensor import SupportsDLPack, Tensor, TensorLike, as_tensor
from .elements import checked_size, copy_elements, tensor_bytes
from .kinds import checked_kind, detect_kind, kind_by_name
from .left_out import LeftOut, readable
from .ms import read_ms
from .npy import read_npy, write_npy
from .npz import read_npz, write_npz
from .record import TensorRecord, read_record
from .refusals import check_limit, naming
from .safetensors import read_safetensors, write_safetensors
from .sources import Source, file_name, load
from .targets import buffered, replacing

Tensors: TypeAlias = TensorLike | Iterable[TensorLike] | Mapping[str, TensorLike]
Target: TypeAlias = str | os.PathLike[str] | IO[bytes]

_READERS: dict[str, Callable[[memoryview], Sequence[Tensor | LeftOut]]] = {
    "npz": read_npz,
    "safetensors": read_safetensors,
    "record": read_record,
    "ms": read_ms,
}
_WRITERS_OF_MANY = {"npz": write_npz, "safetensors": write_safetensors}
_KEEP_QUANT_PARAMS = ("safetensors", "record")


def read(
    source: Source,
    *,
    filename: str | None = None,
    kind: str | None = None,
    shape: Iterable[int] | None = None,
    dtype: DataTypeLike | None = None,
) -> list[Tensor]:
    """Copies of the tensors in a path, a buffer or a binary file; of a model, its constants.

    Without `kind`, the content tells it, or else the extension. Raw bytes need `shape` and `dtype`.
    What a tensor cannot hold, such as an archive's strings, is left out with a warning.

    >>> read(bytes([1, 2, 3, 4]), shape=[2, 2], dtype="uint8")[0].numpy().tolist()
    [[1, 2], [3, 4]]
    """
    filename = filename or file_name(source)
    return readable(read_parts(load(source), filename, kind, shape, dtype), filename)


def read_parts(
    data: memoryview,
    filename: str,
    kind: str | None,
    shape: Iterable[int] | None,
    dtype: DataTypeLike | None,
) -> Sequence[Tensor | LeftOut]:
    """The tensors of a file, and what else it holds."""
    has_layout = shape is not None or dtype is not None
    kind = detect_kind(data, filename, has_layout) if kind is None else checked_kind(kind)
    name = PurePath(filename).stem
    if not (data or has_layout):
        raise FormatError("the file is empty")
    if kind == "raw":
        return [_read_raw(data, name, shape, dtype)]
    if has_layout:
        raise ValueError(f"expected a shape and a dtype only with raw bytes, got them with {kind}")
    return read_npy(data, name) if kind == "npy" else _READERS[kind](data)


@overload
def write(tensors: Tensors, target: None = None, *, kind: str | None = None) -> bytes: ...
@overload
def write(tensors: Tensors, target: Target, *, kind: str | None = None) -> None: ...
def write(
    tensors: Tensors, target: Target | None = None, *, kind: str | None = None
) -> bytes | None:
    """Write to a path, all or nothing, or to a binary file; with no target, return the bytes.

    Without `kind`, the extension tells it. A quantised tensor needs a kind that holds its scale.

    >>> data = write({"bias": np.zeros(3, np.float32)}, kind="safetensors")
    >>> [tensor.name for tensor in read(data)]
    ['bias']
    """
    if not (target is None or isinstance(target, str | os.PathLike) or hasattr(target, "write")):
        raise TypeError(f"expected a path or a binary file, got {type(target).__name__}")
    listed = _listed(tensors)
    kind = kind_to_write(kind, "" if target is None else file_name(target))
    _check_fit(listed, kind, MAX_BUFFER_BYTES if target is None else MAX_FILE_BYTES)
    if isinstance(target, str | os.PathLike):
        with replacing(target) as file:
            _write(listed, kind, file)
    elif target is not None:
        with buffered(target) as file:
            _write(listed, kind, file)
    else:
        buffer = io.BytesIO()
        _write(listed, kind, buffer)
        return buffer.getvalue()
    return None


def write_with_metadata(
    tensors: Sequence[Tensor], path: os.PathLike[str], metadata: Mapping[str, object]
) -> None:
    """A safetensors file that keeps what other programs had noted in its source."""
    _check_fit(tensors, "safetensors", MAX_FILE_BYTES)
    with replacing(path) as file:
        write_safetensors(tensors, file, metadata)


def _read_raw(
    data: memoryview, name: str, shape: Iterable[int] | None, dtype: DataTypeLike | None
) -> Tensor:
    subject = label(name)
    if shape is None or dtype is None:
        missing = "shape" if shape is None else "dtype"
        raise FormatError(f"{subject}: raw bytes need a shape and a dtype, got no {missing}")
    data_type = to_data_type(dtype, subject)
    axes = checked_shape(shape, data_type, subject)
    # A DataType has no byte order, but ">f4" says how the file is stored.
    is_swapped = isinstance(dtype, str | np.dtype) and not np.dtype(dtype).isnative
    stored = NUMPY_DTYPES[data_type].newbyteorder("S" if is_swapped else "=")
    size = checked_size(axes, stored, subject)
    if len(data) < size:
        fault = "truncated, or has another shape or dtype" if data else "empty"
        need = f"shape {axes} of {stored} needs {size:,} bytes, got {len(data):,}"
        raise FormatError(f"{subject}: the file is {fault}: {need}")
    with naming(subject):
        values = copy_elements(data, axes, stored)
        # A mask is often saved as 0 and 255.
        return Tensor(
            values.view(np.uint8).astype(bool) if stored.kind == "b" else values, name=name
        )


def _listed(tensors: Tensors) -> list[Tensor]:
    if isinstance(tensors, Mapping):
        return [rename(as_tensor(tensor), name) for name, tensor in tensors.items()]
    # An array is iterable too, by its rows.
    if isinstance(tensors, SupportsDLPack) or not isinstance(tensors, Iterable):
        return [as_tensor(tensors)]
    return [as_tensor(tensor) for tensor in tensors]


def kind_to_write(kind: str | None, filename: str) -> str:
    found = kind_by_name(filename) if kind is None else checked_kind(kind)
    if found is None or found == "ms":
        raise ValueError(
            "expected npy, npz, safetensors, record or raw as the kind or the extension to write, "
            f"got {repr(kind or filename) if kind or filename else 'neither'}"
        )
    return found


def _check_fit(tensors: Sequence[Tensor], kind: str, max_bytes: int) -> None:
    if kind not in _WRITERS_OF_MANY and len(tensors) != 1:
        raise ValueError(
            f"expected one tensor for {kind}, got {len(tensors)}; npz and safetensors hold several"
        )
    check_limit(len(tensors), MAX_TENSORS, "tensors in a file")
    check_limit(sum(tensor.data_size for tensor in tensors), max_bytes, "bytes in a file")
    if lost := lost_scales(tensors, kind):
        raise ValueError(
            f"{lost}. Write safetensors, which keeps them, or dequantize first. For the bare "
            "integers, remove the params with ops.with_quant_params(tensor, []), which is "
            "ops.withQuantParams in JavaScript"
        )


def lost_scales(tensors: Sequence[Tensor], kind: str) -> str:
    """Words for the quantised tensors that `kind` cannot hold, if there are any."""
    quantised = [] if kind in _KEEP_QUANT_PARAMS else list(filter(is_quantised, tensors))
    if not quantised:
        return ""
    others = f" and {len(quantised) - 1} more" if quantised[1:] else ""
    return (
        f"{label(quantised[0].name)}{others}: {kind} would hold the integers without their quant "
        "params, the scale and the zero point"
    )


def _write(tensors: Sequence[Tensor], kind: str, file: IO[bytes]) -> None:
    if kind in _WRITERS_OF_MANY:
        _WRITERS_OF_MANY[kind](tensors, file)
    elif kind == "npy":
        write_npy(tensors[0], file)
    elif kind == "record":
        file.write(TensorRecord.from_tensor(tensors[0]).to_bytes())
    else:
        file.write(tensor_bytes(tensors[0]))
