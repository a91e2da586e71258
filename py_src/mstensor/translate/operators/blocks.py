"""Moves blocks of an image's pixels into the batch, and back."""

from collections.abc import Sequence

from ...errors import FormatError
from ..arithmetic import apply
from ..dims import agree
from ..graph import Value
from ..layout import transpose
from ..registry import integer_rows, integers, operator
from ..vectors import fixed, join, pick, size_of, vector
from .padding import pad
from .shapes import reshape
from .slicing import slice_axes


def _settings(
    x: Value, given: Sequence[Value | None], block: Sequence[int], margins: Sequence[int]
) -> tuple[Sequence[int], Value]:
    """The block's lengths and the margins before and after each axis; inputs come first."""
    lengths = block if given[0] is None else fixed(given[0], "the block")
    if not 0 < len(lengths) < x.rank or min(lengths) < 1:
        raise FormatError(f"a block of {list(lengths)} does not fit shape {list(x.shape)}")
    amounts = vector(given[1] or x.graph.integers(margins), "the margins")
    agree([2 * len(lengths), amounts.shape[0]], "the count of margins and twice the block's axes")
    return lengths, amounts


@operator("SpaceToBatch", block=integers(), margins=integer_rows())
@operator("SpaceToBatchND", block=integers(), margins=integer_rows())
def space_to_batch(
    x: Value,
    given_block: Value | None = None,
    given_margins: Value | None = None,
    *,
    block: Sequence[int],
    margins: Sequence[int],
) -> Value:
    block, amounts = _settings(x, [given_block, given_margins], block, margins)
    listed, inner = x.graph.integers, len(block) + 1
    amounts = join([listed([0, 0]), amounts, listed([0, 0] * (x.rank - inner))])
    x = pad(x, amounts, padding_mode="constant", constant_value=0)
    counts = apply("Div", size_of(x, *range(1, inner)), listed(block))
    rest = size_of(x, *range(inner, x.rank))
    pairs = [join([pick(counts, [axis]), listed([each])]) for axis, each in enumerate(block)]
    y = reshape(x, join([size_of(x, 0), *pairs, rest]))
    end = 2 * inner - 1
    y = transpose(y, [*range(2, end, 2), 0, *range(1, end, 2), *range(end, y.rank)])
    return reshape(y, join([listed([-1]), counts, rest]))


@operator("BatchToSpace", block=integers(), margins=integer_rows())
@operator("BatchToSpaceND", block=integers(), margins=integer_rows())
def batch_to_space(
    x: Value,
    given_block: Value | None = None,
    given_margins: Value | None = None,
    *,
    block: Sequence[int],
    margins: Sequence[int],
) -> Value:
    block, crops = _settings(x, [given_block, given_margins], block, margins)
    listed, count = x.graph.integers, len(block)
    axes = range(1, count + 1)
    y = reshape(x, join([listed([*block, -1]), size_of(x, *range(1, x.rank))]))
    interleaved = [each for axis in axes for each in (count + axis, axis - 1)]
    y = transpose(y, [count, *interleaved, *range(2 * count + 1, y.rank)])
    lengths = apply("Mul", size_of(x, *axes), listed(block))
    y = reshape(y, join([listed([-1]), lengths, size_of(x, *range(count + 1, x.rank))]))
    begins, afters = (pick(crops, range(side, 2 * count, 2)) for side in (0, 1))
    return slice_axes(y, begins, apply("Sub", lengths, afters), axes, listed([1] * count))
