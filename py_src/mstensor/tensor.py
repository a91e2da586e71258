"""The tensor: fixed metadata over mutable, C-contiguous, little-endian memory."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeAlias, runtime_checkable

import numpy as np

from .checks import check_image_rank, checked_format, checked_quantisation, checked_shape
from .dtypes import NUMPY_DTYPES, Array, DataType, DataTypeLike, Format, FormatLike, to_data_type
from .errors import label
from .quant_param import QuantParam

if TYPE_CHECKING:
    from typing_extensions import Buffer


@runtime_checkable
class SupportsDLPack(Protocol):
    """An array of NumPy, PyTorch, JAX or the like."""

    def __dlpack__(self) -> Any: ...


AnyArray: TypeAlias = Array | np.generic | SupportsDLPack


class Tensor:
    """A named array. It shares `array`'s memory if that is writable and in the right layout.

    >>> Tensor(np.zeros((2, 3), np.float32), name="x")
    Tensor(name='x', shape=(2, 3), dtype=float32, format=DEFAULT_FORMAT)
    """

    __slots__ = (
        "__weakref__",
        "_array",
        "_dtype",
        "_format",
        "_name",
        "_quant_axis",
        "_quant_params",
    )

    def __init__(
        self,
        array: AnyArray,
        *,
        name: str = "",
        format: FormatLike = Format.DEFAULT_FORMAT,
        quant_params: Iterable[QuantParam] = (),
        quant_axis: int | None = None,
    ) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a tensor's name must be a str, got {name!r}")
        subject = label(name)
        source = _plain_array(array, subject)
        self._name = name
        self._dtype = to_data_type(source.dtype, subject)
        shape = checked_shape(source.shape, self._dtype, subject)
        self._format = checked_format(format, subject)
        self._quant_params, self._quant_axis = checked_quantisation(
            quant_params, quant_axis, shape, subject
        )
        flags, dtype = source.flags, NUMPY_DTYPES[self._dtype]
        usable = flags.c_contiguous and flags.aligned and flags.writeable and source.dtype == dtype
        # A view of our own, so that reshaping the caller's array in place cannot reach us.
        self._array: Array = source.view() if usable else np.array(source, dtype, order="C")

    @classmethod
    def zeros(
        cls,
        shape: Iterable[int],
        dtype: DataTypeLike = DataType.NUMBER_TYPE_FLOAT32,
        *,
        name: str = "",
        format: FormatLike = Format.DEFAULT_FORMAT,
    ) -> Self:
        """A tensor that owns its memory.

        >>> Tensor.zeros([2, 3], "int16").data_size
        12
        """
        data_type = to_data_type(dtype, label(name))
        axes = checked_shape(shape, data_type, label(name))
        return cls(np.zeros(axes, NUMPY_DTYPES[data_type]), name=name, format=format)

    @classmethod
    def from_buffer(
        cls,
        buffer: Buffer,
        shape: Iterable[int],
        dtype: DataTypeLike = DataType.NUMBER_TYPE_FLOAT32,
        format: FormatLike = Format.DEFAULT_FORMAT,
        device: str = "cpu",
        *,
        name: str = "",
    ) -> Self:
        """A tensor on borrowed memory. It never copies, so it refuses what it cannot share.

        >>> Tensor.from_buffer(bytearray([1, 0, 0, 1]), [2], "uint16").numpy().tolist()
        [1, 256]
        """
        subject = label(name)
        if device != "cpu":
            raise ValueError(f"{subject}: expected device 'cpu', got {device!r}")
        data_type = to_data_type(dtype, subject)
        axes = checked_shape(shape, data_type, subject)
        check_image_rank(checked_format(format, subject), axes, subject)
        memory = _memory(buffer, subject)
        _check_size(memory, axes, data_type, subject)
        if memory.readonly or not memory.c_contiguous:
            fault = "read-only" if memory.readonly else "strided"
            raise ValueError(
                f"{subject}: expected a writable, contiguous buffer; got a {fault} one"
            )
        array = np.frombuffer(memory, NUMPY_DTYPES[data_type]).reshape(axes)
        if not array.flags.aligned:
            raise ValueError(
                f"{subject}: expected a buffer aligned to {array.itemsize} bytes; "
                "got a misaligned one"
            )
        return cls(array, name=name, format=format)

    @property
    def name(self) -> str:
        """Empty if it has none."""
        return self._name

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._array.shape)

    @property
    def dtype(self) -> DataType:
        return self._dtype

    @property
    def format(self) -> Format:
        """What the axes mean, such as NHWC. It is a label: the data is always row-major."""
        return self._format

    @property
    def element_num(self) -> int:
        return self._array.size

    @property
    def data_size(self) -> int:
        """In bytes."""
        return self._array.nbytes

    @property
    def item_size(self) -> int:
        """The bytes of one element."""
        return self._array.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """Row-major steps in elements. NumPy's own are arbitrary on axes of length 0 or 1."""
        shape = self.shape
        return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))

    @property
    def byte_strides(self) -> tuple[int, ...]:
        return tuple(stride * self.item_size for stride in self.strides)

    @property
    def device(self) -> str:
        return "cpu"

    @property
    def quant_params(self) -> tuple[QuantParam, ...]:
        """How the integers stand for real values: none, one for all, or one a channel."""
        return self._quant_params

    @property
    def quant_axis(self) -> int | None:
        """The channel axis, if there is one quant param a channel."""
        return self._quant_axis

    def numpy(self) -> Array:
        """A fresh view on the tensor's memory."""
        return self._array.view()

    def get_data(self) -> bytes:
        """A copy of the bytes."""
        return self._array.tobytes()

    def set_data(self, buffer: Buffer | AnyArray) -> None:
        """Copy in raw bytes, or the elements of an array of this dtype in row-major order.

        >>> x = Tensor.zeros([2], "int16")
        >>> x.set_data(np.int16([1, 256]))
        >>> x.get_data().hex()
        '01000001'
        """
        subject = label(self._name)
        memory = _memory(buffer, subject)
        source, dtype = np.asarray(memory), self._array.dtype
        is_raw = source.dtype in ("u1", "S1") or (source.dtype == "u2" and dtype == "f2")
        if not is_raw and source.dtype.newbyteorder("<") != dtype:
            raise TypeError(
                f"{subject}: expected raw bytes or {dtype} elements, got {source.dtype}"
            )
        _check_size(memory, self.shape, self._dtype, subject)
        if is_raw:
            source = np.ascontiguousarray(source).reshape(-1).view(dtype)
        self._array[...] = source.reshape(self.shape)

    def clone(self) -> Tensor:
        """A deep copy."""
        return derive(self, self._array.copy())

    def equals(self, other: Tensor) -> bool:
        """Whether dtype, shape and bytes are the same. Names play no part, and NaN equals NaN."""
        if not isinstance(other, Tensor):
            raise TypeError(f"{label(self._name)}: expected a Tensor, got {type(other).__name__}")
        bits = f"u{self.item_size}"
        return self._dtype is other._dtype and np.array_equal(
            self._array.view(bits), other._array.view(bits)
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.numpy(), dtype=dtype, copy=copy)

    def __buffer__(self, flags: int, /) -> memoryview:
        return self.numpy().data

    def __dlpack__(self, **options: Any) -> Any:
        return self.numpy().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._array.__dlpack_device__()

    def __reduce__(self) -> tuple[Any, ...]:
        # Only public names go into a pickle, so that it outlives changes to the slots.
        return Tensor, (self._array,), _metadata(self)

    def __setstate__(self, metadata: dict[str, Any]) -> None:
        Tensor.__init__(self, self._array, **metadata)

    def __repr__(self) -> str:
        return (
            f"Tensor(name={self._name!r}, shape={self.shape}, dtype={self._array.dtype}, "
            f"format={self._format.name})"
        )


def derive(tensor: Tensor, array: Array, **changes: Any) -> Tensor:
    """A tensor on `array` with `tensor`'s metadata, but for `changes`."""
    return Tensor(array, **(_metadata(tensor) | changes))


# Tensor is named although it has DLPack: only then does JavaScript pass one with its metadata.
TensorLike: TypeAlias = Tensor | AnyArray


def as_tensor(value: TensorLike) -> Tensor:
    """Let operations take a plain array too."""
    return value if isinstance(value, Tensor) else Tensor(value)


def _metadata(tensor: Tensor) -> dict[str, Any]:
    return {key: getattr(tensor, key) for key in ("name", "format", "quant_params", "quant_axis")}


def _plain_array(array: object, subject: str) -> Array:
    is_numpy = isinstance(array, np.ndarray | np.generic | Tensor)
    if not (is_numpy or isinstance(array, SupportsDLPack)):
        raise TypeError(
            f"{subject}: expected a NumPy array or one with __dlpack__, "
            f"got {type(array).__name__}; use np.asarray(values, dtype) or ops.from_sequence"
        )
    _check_unmasked(array, subject)
    plain = np.asarray(array) if is_numpy else _from_dlpack(array, subject)
    if plain.dtype.kind not in "biuf":
        way = (
            "use .real and .imag, or np.stack([z.real, z.imag], axis=-1)"
            if plain.dtype.kind == "c"
            else "convert it with .astype(...) or .tolist()"
        )
        raise TypeError(f"{subject}: expected bools, integers or floats, got {plain.dtype}; {way}")
    return plain


def _from_dlpack(array: Any, subject: str) -> Array:
    try:
        return np.from_dlpack(array)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise TypeError(
            f"{subject}: expected an array on the CPU with one of NumPy's dtypes, but this "
            f"{type(array).__name__} cannot be shared through DLPack: {error}"
        ) from error


def _check_unmasked(array: object, subject: str) -> None:
    # By attribute, since importing numpy.ma would slow every start.
    if hasattr(array, "mask"):
        raise TypeError(f"{subject}: a masked array would lose its mask; use its filled() method")


def _memory(buffer: Any, subject: str) -> memoryview:
    if hasattr(buffer, "__dlpack__") and not isinstance(buffer, np.ndarray):
        buffer = _plain_array(buffer, subject)
    try:
        memory = memoryview(buffer)
    except (TypeError, ValueError):
        raise TypeError(f"{subject}: expected a buffer, got {type(buffer).__name__}") from None
    if "O" in memory.format:
        raise TypeError(f"{subject}: expected a buffer of numbers, got Python objects")
    _check_unmasked(buffer, subject)
    return memory


def _check_size(memory: memoryview, shape: tuple[int, ...], dtype: DataType, subject: str) -> None:
    size = math.prod(shape) * NUMPY_DTYPES[dtype].itemsize
    if memory.nbytes != size:
        raise ValueError(
            f"{subject}: shape {shape} of {NUMPY_DTYPES[dtype]} needs {size} bytes, "
            f"got {memory.nbytes}"
        )
