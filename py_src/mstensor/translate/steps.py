"""Quantised tensors: integers that count steps from a zero point.

Both int8 and uint8 are held as uint8, since only for those are the engine's kernels exact on every
processor.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from ..dtypes import Array, DataType
from ..errors import FormatError
from ..formats.ms import TensorEntry
from .arithmetic import apply, cast
from .graph import FLOAT, INT32, DType, Value, emit
from .layout import transpose

UINT8: DType = np.dtype("uint8")
# What is added to each type's integers to hold them as uint8.
OFFSETS: dict[int, int] = {DataType.NUMBER_TYPE_INT8: 128, DataType.NUMBER_TYPE_UINT8: 0}
# As a scale, this makes ties round away from zero, as on a device, and not to even.
TIES_AWAY = 1 - 2**-24


class Grid(NamedTuple):
    """Scalars, or with an `axis`, one scale and zero point for each index along it."""

    scale: Array
    zero: Array
    axis: int | None = None

    def matches(self, other: "Grid") -> bool:
        return self.axis is other.axis is None and self[:2] == other[:2]


class Steps(NamedTuple):
    stored: Value
    grid: Grid

    def real(self) -> Value:
        """By plain arithmetic, which the engine folds for a constant and otherwise leaves alone.

        Next to a DequantizeLinear, it would take it upon itself to quantise float weights.
        """
        scale, zero, axis = self.grid
        shape = () if axis is None else (-1, *[1] * (self.stored.rank - axis - 1))
        x = cast(self.stored, FLOAT)
        for op, term, neutral in (("Sub", zero, 0), ("Mul", scale, 1)):
            if (term != neutral).any():
                x = apply(op, x, x.graph.constant(term.astype(FLOAT).reshape(shape)))
        return x

    def counted(self) -> Value:
        """The count of steps from the zero point, as floats."""
        return Steps(self.stored, self.grid._replace(scale=np.ones((), FLOAT))).real()

    def fusable(self) -> Value:
        """The real values in the form that lets the engine run their reader on the integers."""
        x, (scale, zero, axis) = self.stored, self.grid
        if x.transposed:
            return transpose(Steps(x.transposed[0], self.grid).fusable(), x.transposed[1])
        inputs = [x, x.graph.constant(scale), x.graph.constant(zero.astype(x.dtype))]
        if axis is None:
            return emit("DequantizeLinear", inputs, x.dims, dtype=FLOAT)
        return emit("DequantizeLinear", inputs, x.dims, dtype=FLOAT, axis=axis)

    def transposed(self, order: tuple[int, ...]) -> "Steps":
        stored, axis = transpose(self.stored, order), self.grid.axis
        return Steps(stored, self.grid._replace(axis=None if axis is None else order.index(axis)))

    def integers(self, dtype: DType) -> Value:
        """As a tensor of the file's type holds them."""
        if dtype == UINT8:
            return self.stored
        return cast(apply("Sub", cast(self.stored, INT32), 128), dtype)


class DynamicSteps(NamedTuple):
    """Steps up from `lowest`, on a grid that is fitted while the model runs."""

    stored: Value
    scale: Value
    lowest: Value

    def real(self) -> Value:
        return apply("Add", apply("Mul", cast(self.stored, FLOAT), self.scale), self.lowest)


Operand: TypeAlias = Value | Steps | DynamicSteps


def real(x: Operand) -> Value:
    return x if isinstance(x, Value) else x.real()


def grid_of(entry: TensorEntry) -> Grid:
    params, axis = entry.quant_params, entry.quant_axis if entry.is_constant else None
    if len(params) != 1 and axis is None:
        expected = "one quant param" + (", or one for each channel" if entry.is_constant else "")
        raise FormatError(f"expected {expected}, got {len(params)}")
    shape, offset = () if axis is None else (-1,), OFFSETS.get(entry.dtype, 0)
    scale = np.array([each.scale for each in params], FLOAT).reshape(shape)
    zero = np.array([each.zero_point + offset for each in params], np.int64).reshape(shape)
    # A weight's channel of zeros can have a scale of 0.
    usable = np.isfinite(scale) & (scale >= 0 if entry.is_constant else scale > 0)
    if not usable.all():
        raise FormatError(f"expected a positive, finite scale, got {scale[~usable][0]}")
    if ((zero < 0) | (zero > 255)).any():
        found = zero[(zero < 0) | (zero > 255)][0] - offset
        raise FormatError(f"expected a zero point from {-offset} to {255 - offset}, got {found}")
    return Grid(scale, zero, axis)


def from_integers(x: Value, grid: Grid) -> Steps:
    return Steps(x if x.dtype == UINT8 else cast(apply("Add", cast(x, INT32), 128), UINT8), grid)


def quantise(x: Value, grid: Grid) -> Steps:
    """The nearest steps. Ties go to the even one."""
    if x.transposed:
        stored, order = x.transposed
        axis = None if grid.axis is None else order[grid.axis]
        return quantise(stored, grid._replace(axis=axis)).transposed(order)
    inputs = [x, x.graph.constant(grid.scale), x.graph.constant(grid.zero.astype(UINT8))]
    if grid.axis is None:
        return Steps(emit("QuantizeLinear", inputs, x.dims, dtype=UINT8), grid)
    return Steps(emit("QuantizeLinear", inputs, x.dims, dtype=UINT8, axis=grid.axis), grid)


def quantise_input(x: Value, grid: Grid) -> Steps:
    """With ties away from zero, as on a device: pixels scaled to -1 to 1 can all be ties."""
    signed = apply("Add", apply("Mul", x, float(1 / grid.scale)), float(grid.zero - 128))
    return Steps(quantise(signed, Grid(np.array(TIES_AWAY, FLOAT), np.array(128))).stored, grid)


def clamp(x: Steps, low: float, high: float) -> Steps:
    """To real bounds. Mostly the grid ends there anyway."""
    bounds = np.clip(np.round(np.array([low, high]) / x.grid.scale) + x.grid.zero, 0, 255).tolist()
    return x if bounds == [0, 255] else Steps(apply("Clip", x.stored, *bounds), x.grid)
