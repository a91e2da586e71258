"""Conversions between real values and quantised integers, by MindSpore Lite's formulas."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..checks import checked_quantisation, checked_shape
from ..dtypes import NUMPY_DTYPES, Array, DataType, DataTypeLike, to_data_type
from ..errors import label
from ..quant_param import QuantParam
from ..tensor import Tensor, as_tensor, derive

_MAX_VAR_CORR = 10
_BLOCK_ELEMENTS = 16_384


class _Terms(NamedTuple):
    """The terms of (q - zero_point) * scale * var_corr + mean_corr, shaped to broadcast."""

    zero_point: Array
    scale: Array
    var_corr: Array
    mean_corr: Array


def is_quantised(tensor: Tensor) -> bool:
    """Quant params on a float tensor are a placeholder, which older converters leave."""
    return bool(tensor.quant_params) and NUMPY_DTYPES[tensor.dtype].kind in "iu"


def dequantize(tensor: Tensor) -> Tensor:
    """The real values, as float32. A float tensor keeps its values and its dtype.

    >>> stored = Tensor(np.int8([2, 4]), quant_params=[QuantParam(scale=0.5, zero_point=1)])
    >>> dequantize(stored).numpy().tolist()
    [0.5, 1.5]
    """
    tensor = as_tensor(tensor)
    subject, stored = label(tensor.name), tensor.numpy()
    if stored.dtype.kind == "f":
        return derive(tensor, stored.copy(), quant_params=())
    if not is_quantised(tensor):
        raise ValueError(
            f"{subject}: expected integers with quant params, got {stored.dtype} with "
            f"{len(tensor.quant_params)}; with_quant_params sets them"
        )
    real = np.empty(checked_shape(tensor.shape, DataType.NUMBER_TYPE_FLOAT32, subject), np.float32)
    terms = _terms(tensor.quant_params, tensor.quant_axis, stored.ndim)
    with np.errstate(all="ignore"):
        for out, q, zero_point, scale, var_corr, mean_corr in _blocks(real, stored, *terms):
            out[...] = (q - zero_point) * scale * var_corr + mean_corr
    return derive(tensor, real, quant_params=())


def quantize(
    tensor: Tensor,
    quant_params: Iterable[QuantParam] | None = None,
    quant_axis: int | None = None,
    dtype: DataTypeLike | None = None,
) -> Tensor:
    """The integers nearest to a float tensor's values; halves round away from zero.

    Without `quant_params` it fits them to the data, one for each index along `quant_axis`.
    `dtype` defaults to the smallest signed one that holds `num_bits`.

    >>> quantize(np.array([-1.0, 0.25, 1.0])).numpy().tolist()
    [-127, 32, 127]
    """
    tensor = as_tensor(tensor)
    subject, real = label(tensor.name), tensor.numpy()
    if real.dtype.kind != "f":
        raise TypeError(f"{subject}: expected floats to quantize, got {real.dtype}")
    if quant_params is None:
        quant_params = _fitted_params(real, quant_axis, _storage(dtype, 8, subject), subject)
    params, axis = checked_quantisation(quant_params, quant_axis, tensor.shape, subject)
    widths = {param.num_bits for param in params}
    if len(widths) != 1:
        raise ValueError(
            f"{subject}: expected quant params with one num_bits, got {sorted(widths) or 'none'}"
        )
    storage = _storage(dtype, params[0].num_bits, subject)
    low, high = _bounds(storage, params[0].num_bits)
    terms = _terms(params, axis, real.ndim)
    stored = np.empty(checked_shape(real.shape, to_data_type(storage), subject), storage)
    with np.errstate(all="ignore"):
        _check_invertible(terms, subject)
        for out, x, zero_point, scale, var_corr, mean_corr in _blocks(stored, real, *terms):
            exact = np.clip((x - mean_corr) / (scale * var_corr) + zero_point, low, high)
            if np.isnan(exact).any():
                raise ValueError(f"{subject}: expected numbers to quantize, got NaN")
            whole = np.trunc(exact)
            out[...] = whole + np.trunc(2 * (exact - whole))
    return derive(tensor, stored, quant_params=params, quant_axis=axis)


def _terms(params: tuple[QuantParam, ...], axis: int | None, rank: int) -> _Terms:
    if axis is None:
        # The runtime applies the corrections only per channel.
        rows = [(params[0].zero_point, params[0].scale, 1.0, 0.0)]
    else:
        rows = [(each.zero_point, each.scale, each.var_corr, each.mean_corr) for each in params]
    shape = [len(rows) if index == axis else 1 for index in range(rank)]
    zero_point, scale, var_corr, mean_corr = (
        column.reshape(shape) for column in np.array(rows, np.float64).T
    )
    var_corr = np.where((var_corr < 0) | (var_corr > _MAX_VAR_CORR), 1.0, var_corr)
    return _Terms(zero_point, scale, var_corr, mean_corr)


def _blocks(target: Array, *sources: Array) -> Iterator[tuple[Array, ...]]:
    """Matching float64 pieces: the runtime's precision, without a float64 copy of the tensor."""
    access: Any = [["writeonly"]] + [["readonly"]] * len(sources)
    with np.nditer(
        [target, *sources],
        ["external_loop", "buffered", "zerosize_ok"],
        access,
        op_dtypes=[np.float64] * len(access),
        casting="unsafe",
        buffersize=_BLOCK_ELEMENTS,
    ) as blocks:
        yield from blocks


def _check_invertible(terms: _Terms, subject: str) -> None:
    step = terms.scale * terms.var_corr
    usable = (step > 0) & np.isfinite(step) & np.isfinite(terms.mean_corr)
    if not usable.all():
        index = int(usable.argmin())
        _, scale, var_corr, mean_corr = (term.flat[index] for term in terms)
        raise ValueError(
            f"{subject}: expected a finite quant param with a positive scale and var_corr; "
            f"param {index} has scale {scale}, var_corr {var_corr} and mean_corr {mean_corr}"
        )


def _storage(dtype: DataTypeLike | None, num_bits: int, subject: str) -> np.dtype[Any]:
    if dtype is None:
        dtype = "int8" if num_bits <= 8 else "int16" if num_bits <= 16 else "int32"
    storage = NUMPY_DTYPES[to_data_type(dtype, subject)]
    if storage.kind not in "iu" or storage.itemsize > 4:
        raise TypeError(f"{subject}: expected an integer dtype of 8 to 32 bits, got {storage}")
    if not 0 < num_bits <= 8 * storage.itemsize:
        raise ValueError(
            f"{subject}: expected num_bits from 1 to {8 * storage.itemsize} for {storage}, "
            f"got {num_bits}"
        )
    return storage


def _bounds(storage: np.dtype[Any], num_bits: int) -> tuple[int, int]:
    # 8 is also the value of a num_bits that nobody set, as on the int32 biases of real models.
    bits = 8 * storage.itemsize if num_bits == 8 else num_bits
    return (0, 2**bits - 1) if storage.kind == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def _fitted_params(
    real: Array, axis: int | None, storage: np.dtype[Any], subject: str
) -> list[QuantParam]:
    """Params that span the values and hold zero exactly; symmetric for a signed dtype."""
    checked_quantisation([QuantParam()], axis, real.shape, subject)
    others = None if axis is None else tuple(set(range(real.ndim)) - {axis % real.ndim})
    lows = np.ravel(real.min(others, initial=0)).tolist()
    highs = np.ravel(real.max(others, initial=0)).tolist()
    if not np.isfinite([lows, highs]).all():
        raise ValueError(f"{subject}: expected finite values to fit a scale to, got NaN or inf")
    top, params = np.iinfo(storage).max, []
    for low, high in zip(lows or [0], highs or [0], strict=True):
        unsigned = storage.kind == "u"
        scale = (high - low if unsigned else max(high, -low)) / top or 1.0
        zero_point = round(-low / scale) if unsigned else 0
        params.append(QuantParam(scale, zero_point, 8 * storage.itemsize, low, high, inited=True))
    return params
