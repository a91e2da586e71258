"""Turns a tensor into a model's input, by steps that JavaScript can repeat with `ops`."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import ops
from ..dtypes import Format
from ..formats.input_layout import layout_of
from ..formats.ms import ModelFile, TensorEntry
from ..formats.weights import type_name
from ..ops.quantisation import is_quantised
from ..tensor import Tensor
from .activations import described

LAYOUTS = ("NCHW", "NHWC")


class Step(NamedTuple):
    """A function of `ops`, and its arguments after the tensor."""

    operation: str
    arguments: tuple[Any, ...] = ()


def fit_input(
    entry: TensorEntry, given: Tensor, layout: str | None = None
) -> tuple[Tensor, list[Step]]:
    """`given` in the input's shape, layout and dtype, and the steps that made it so.

    `layout` is that of `given`: by default its label, or else the input's own.
    """
    steps = [Step("dequantize")] if is_quantised(given) else []
    dtype = "float32" if steps else type_name(given.dtype)
    shape, moves = _arrangement(entry, given, layout)
    steps += moves + _conversion(entry, dtype)
    tensor = given
    for operation, arguments in steps:
        before, tensor = tensor, getattr(ops, operation)(tensor, *arguments)
        values = tensor.numpy()
        is_cast_to_whole = operation == "astype" and values.dtype.kind != "f"
        if is_cast_to_whole and not np.array_equal(values, before.numpy()):
            raise ValueError(
                f"input {entry.name!r} is {values.dtype}, which cannot hold these {dtype} values"
            )
    fitted = described(tensor.numpy().reshape(shape), entry)
    return ops.with_format(fitted, layout_of(entry) or Format.DEFAULT_FORMAT), steps


def counterparts(first: ModelFile, second: ModelFile) -> list[int]:
    """For each input of `second`, the position of the same one in `first`."""
    ours, theirs = ([entry.name for entry in model.inputs] for model in (first, second))
    if len(ours) != len(theirs):
        raise ValueError(
            f"expected two models with the same inputs, but one takes {ours} and the other {theirs}"
        )
    if set(ours) == set(theirs) and len(set(ours)) == len(ours):
        return [ours.index(name) for name in theirs]
    return list(range(len(ours)))


def _arrangement(
    entry: TensorEntry, given: Tensor, layout: str | None
) -> tuple[tuple[int, ...], list[Step]]:
    """The input's shape, and the steps that put the values in its order."""
    own, wanted = layout_of(entry), entry.shape
    label = given.format.name if given.format.name in LAYOUTS and len(given.shape) == 4 else None
    layout = (layout or label or own) if own else None
    if own and layout and wanted:
        wanted = _permuted(wanted, own, layout)
    shape = _fitted_shape(given.shape, wanted)
    if shape is None:
        remedy = "give its layout, or reshape it" if own else "reshape or transpose it"
        if len(given.shape) == 1:
            remedy = "flat data must fill a known shape exactly"
        raise ValueError(
            f"input {entry.name!r} needs shape {list(wanted or ())}{f' in {layout}' if own else ''}"
            f", but {repr(given.name) if given.name else 'the tensor'} is {list(given.shape)}; "
            f"{remedy}"
        )
    if not (own and layout) or layout == own:
        return shape, []
    moves = [Step("reshape", (shape,)), Step("with_format", (layout,)), Step("to_format", (own,))]
    return _permuted(shape, layout, own), moves


def _permuted(shape: Sequence[int], source: str, target: str) -> tuple[int, ...]:
    return tuple(shape[source.index(axis)] for axis in target)


def _fitted_shape(given: tuple[int, ...], wanted: Sequence[int] | None) -> tuple[int, ...] | None:
    """It adds or drops axes of length 1, folds flat data, and sets dynamic axes."""
    if wanted is None:
        return given
    if min(wanted, default=0) >= 0 and [n for n in given if n != 1] == [
        n for n in wanted if n != 1
    ]:
        return tuple(wanted)
    known = math.prod(length for length in wanted if length >= 0)
    if len(given) == 1 and known and list(wanted).count(-1) <= 1:
        folded = tuple(given[0] // known if length < 0 else length for length in wanted)
        return folded if math.prod(folded) == given[0] else None
    shape = (1,) * (len(wanted) - len(given)) + given
    fits = len(shape) == len(wanted) and all(
        length in (-1, found) for length, found in zip(wanted, shape, strict=True)
    )
    return shape if fits else None


def _conversion(entry: TensorEntry, dtype: str) -> list[Step]:
    """Integers of a quantised input's own dtype are taken as its stored values."""
    wanted = type_name(entry.dtype)
    if dtype == wanted:
        return []
    if not entry.is_quantised:
        return [Step("astype", (wanted,))]
    cast = [] if dtype == "float32" else [Step("astype", ("float32",))]
    return [*cast, Step("quantize", (entry.quant_params[:1], None, wanted))]
