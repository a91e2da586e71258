"""Where an image lands when it is fitted to a size, and the resizing that puts it there."""

from dataclasses import dataclass

from ..checks import checked_shape
from ..dtypes import Array, to_data_type
from .resampling import planes_like, resample_planes
from .taps import Filter

_FITS = ("fill", "contain", "cover")
_JSON = '{"scaleX":%r,"scaleY":%r,"left":%d,"top":%d,"width":%d,"height":%d}'


@dataclass(frozen=True)
class Placement:
    """Where a source lies in a result: its `x` is at `x * scale_x + left`, and `y` likewise.

    `width` and `height` are the whole source's after scaling. `left` and `top` are negative
    where a part of it is cut off.
    """

    scale_x: float
    scale_y: float
    left: int
    top: int
    width: int
    height: int


def place(old: tuple[int, int], new: tuple[int, int], fit: str | None, subject: str) -> Placement:
    """Both sizes are `(width, height)`. An odd pixel of margin or excess goes right, or below."""
    if fit is not None and fit not in _FITS:
        raise ValueError(f"{subject}: expected fit to be one of {', '.join(_FITS)}; got {fit!r}")
    width, height = new
    if fit in ("contain", "cover"):
        zoom = (min if fit == "contain" else max)(width / old[0], height / old[1])
        width, height = (max(round(side * zoom), 1) for side in old)
    left, top = int((new[0] - width) / 2), int((new[1] - height) / 2)
    return Placement(width / old[0], height / old[1], left, top, width, height)


def as_json(placement: Placement) -> str:
    """With JavaScript's names. One string crosses the bridge much sooner than six fields."""
    return _JSON % tuple(vars(placement).values())


def fit_planes(
    source: Array, target: Array, placement: Placement, filter: Filter, pad: Array, subject: str
) -> None:
    """Fill `target`, `[C, H, W]`, with the source at its place and each channel's pad around it."""
    left, top, width, height = placement.left, placement.top, placement.width, placement.height
    _, rows, columns = target.shape
    if width > columns or height > rows:
        checked_shape((len(source), height, width), to_data_type(source.dtype), subject)
        whole = planes_like(target, height, width)
        resample_planes(source, whole, filter)
        target[...] = whole[:, -top : rows - top, -left : columns - left]
        return
    if (width, height) != (columns, rows):
        # Whole rows are copied, since NumPy is slow to repeat one short pixel.
        target[:, 0] = pad[:, None]
        target[:, 1:] = target[:, :1].copy(order="K")
        target = target[:, top : top + height, left : left + width]
    resample_planes(source, target, filter)
