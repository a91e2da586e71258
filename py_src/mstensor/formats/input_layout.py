"""Which axis of a model's input holds an image's channels."""

from ..dtypes import Format
from .ms import TensorEntry

_CHANNEL_COUNTS = range(1, 5)


def layout_of(entry: TensorEntry) -> str | None:
    """NCHW or NHWC, for an input with four axes.

    A converter may label any input NHWC, such as [1, 3, 224, 224], so the shape comes first.
    """
    shape = entry.shape or ()
    if len(shape) != 4:
        return None
    first, last = shape[1] in _CHANNEL_COUNTS, shape[3] in _CHANNEL_COUNTS
    is_channels_first = entry.format == Format.NCHW if first == last else first
    return "NCHW" if is_channels_first else "NHWC"
