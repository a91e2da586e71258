"""Resizing images."""

from functools import reduce

from ...errors import FormatError
from ..arithmetic import apply, cast, floats, scalar
from ..dims import replaced
from ..graph import FLOAT, INT64, Value, emit
from ..layout import TO_NCHW, TO_NHWC, peel, reshape, transpose, unsqueeze
from ..registry import choice, flag, ignored, integer, only, operator, real
from ..vectors import count_up, entries, join, length, pick, size_of


@operator(
    "Resize",
    format=ignored(),
    method=choice("linear", "nearest", "cubic"),
    new_height=integer(),
    new_width=integer(),
    preserve_aspect_ratio=only(flag(), False),
    coordinate_transform_mode=choice("asymmetric", "align_corners", "half_pixel"),
    cubic_coeff=real(),
    exclude_outside=ignored(),
    extrapolation_value=ignored(),
    nearest_mode=ignored(),
)
def resize(
    x: Value,
    size: Value | None = None,
    *,
    method: str,
    new_height: int,
    new_width: int,
    coordinate_transform_mode: str,
    cubic_coeff: float,
) -> Value:
    x, mode = transpose(floats(x), TO_NCHW), coordinate_transform_mode
    target = _target_size(x, size or x.graph.integers([new_height, new_width]))
    lengths = entries(target, "the size")
    if any(each is not None and each < 1 for each in lengths):
        raise FormatError(f"expected a positive size, got {lengths}")
    # ONNX's Resize would differ here: cubic at the border, and nearest where a place is a tie.
    if method == "cubic" or (method, mode) == ("nearest", "align_corners"):
        for axis in (3, 2):
            places = _coordinates(size_of(x, axis), pick(target, [axis - 2]), mode)
            x = (
                _cubic(x, axis, places, cubic_coeff)
                if method == "cubic"
                else _nearest(x, axis, places)
            )
        return transpose(x, TO_NHWC)
    y = emit(
        "Resize",
        [x, None, None, join([size_of(x, 0, 1), target])],
        (*x.shape[:2], *lengths),
        mode=method,
        coordinate_transformation_mode=mode,
        nearest_mode="floor",
    )
    return transpose(y, TO_NHWC)


def _target_size(x: Value, size: Value) -> Value:
    """The new height and width, from sizes, factors or one zoom."""
    count, current = length(size, "the size"), size_of(x, 2, 3)
    size = reshape(size, [count])
    if count == 1 and size.dtype.kind == "i":
        return apply("Add", apply("Mul", apply("Sub", current, 1), cast(size, INT64)), 1)
    if count not in (2, 4):
        raise FormatError(f"expected a size of 2 or 4 values, got {count} of {size.dtype}")
    size = pick(size, [1, 2]) if count == 4 else size
    if size.dtype == FLOAT:
        size = apply("Floor", apply("Add", apply("Mul", cast(current, FLOAT), size), 0.5))
    return cast(size, INT64)


def _coordinates(old: Value, new: Value, mode: str) -> Value:
    """Where each new place lies on the old axis, rounded as on a device."""
    places = cast(count_up(new.graph.integers(0), new, new.graph.integers(1)), FLOAT)
    if mode == "align_corners":
        old, new = apply("Sub", old, 1), apply("Max", apply("Sub", new, 1), 1)
    scale = apply("Div", cast(new, FLOAT), cast(old, FLOAT))
    if mode == "half_pixel":
        return apply("Max", apply("Sub", apply("Div", apply("Add", places, 0.5), scale), 0.5), 0)
    return apply("Div", places, scale)


def _lines(x: Value, axis: int, places: Value) -> Value:
    """The rows or columns at these places, which stop at the border."""
    last = apply("Sub", size_of(x, axis), 1)
    places = apply("Min", apply("Max", cast(places, INT64), 0), last)
    stored, order = peel(x)
    dims = replaced(stored.shape, order[axis], *places.shape)
    return transpose(emit("Gather", [stored, places], dims, axis=order[axis]), order)


def _nearest(x: Value, axis: int, coordinates: Value) -> Value:
    # Rounds halves up. Adding 0.5 would itself round.
    halves = cast(apply("Mul", coordinates, 2), INT64)
    return _lines(x, axis, apply("Div", apply("Add", halves, 1), 2))


def _cubic(x: Value, axis: int, coordinates: Value, a: float) -> Value:
    terms = []
    for offset in (-1, 0, 1, 2):
        places = apply("Add", apply("Floor", coordinates), offset)
        distance = apply("Abs", apply("Sub", coordinates, places))
        # Keys's kernel, by Horner's rule.
        leading, *others = (a + 2, -a - 3, 0, 1) if offset in (0, 1) else (a, -5 * a, 8 * a, -4 * a)
        weight = scalar(distance, leading)
        for coefficient in others:
            weight = apply("Add", apply("Mul", weight, distance), coefficient)
        terms.append(apply("Mul", _lines(x, axis, places), unsqueeze(weight, range(1, 4 - axis))))
    return reduce(lambda total, term: apply("Add", total, term), terms)
