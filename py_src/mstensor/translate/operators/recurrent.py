"""Recurrent layers."""

from ...errors import FormatError
from ..arithmetic import apply, floats, scalar, select
from ..dims import agree
from ..graph import FLOAT, Value, emit_many
from ..layout import unsqueeze
from ..registry import flag, ignored, integer, only, operator, real
from ..vectors import count_up, size_of, vector


@operator(
    "LSTM",
    bidirectional=flag(),
    has_bias=ignored(),
    input_size=ignored(),
    hidden_size=ignored(),
    num_layers=only(integer(), 0, 1),
    num_directions=ignored(),
    dropout=ignored(),
    zoneout_cell=only(real(), 0),
    zoneout_hidden=only(real(), 0),
    proj_size=only(integer(), 0),
)
def lstm(
    x: Value, w: Value, r: Value, bias: Value, h: Value, c: Value, *, bidirectional: bool
) -> list[Value]:
    return _layer("LSTM", 4, x, [w, r, bias], [h, c], bidirectional)


@operator("GRU", bidirectional=flag())
def gru(
    x: Value,
    w: Value,
    r: Value,
    bias: Value,
    h: Value,
    lengths: Value | None = None,
    *,
    bidirectional: bool,
) -> list[Value]:
    y, last = _layer("GRU", 3, x, [w, r, bias], [h], bidirectional)
    if lengths is not None:
        # A device runs every step in both directions, and only blanks the output.
        steps = count_up(x.graph.integers(0), size_of(x, 0), x.graph.integers(1))
        ends = unsqueeze(vector(lengths, "the lengths"), [1])
        y = select(apply("Less", unsqueeze(steps, [1, 2, 3]), ends), y, scalar(y, 0))
    return [y, last]


def _layer(
    op: str, gates: int, x: Value, weights: list[Value], states: list[Value], bidirectional: bool
) -> list[Value]:
    w, r, bias = weights
    agree([3, x.rank, r.rank], "the ranks of the input and the weights")
    (steps, batch, width), hidden = x.shape, r.shape[2]
    if not hidden:
        raise FormatError(f"expected a recurrent weight of fixed shape, got {list(r.shape)}")
    directions = 2 if bidirectional else 1
    state = (directions, batch, hidden)
    for what, value, expected in [
        ("the input weight", w, (directions, gates * hidden, width)),
        ("the recurrent weight", r, (directions, gates * hidden, hidden)),
        ("the bias", bias, (directions, 2 * gates * hidden)),
        *(("a state", each, state) for each in states),
    ]:
        agree([value.rank, len(expected)], f"the rank of {what} and the layer")
        for lengths in zip(value.shape, expected, strict=True):
            agree(lengths, f"the shape of {what} and the layer")
    return emit_many(
        op,
        [*map(floats, (x, *weights)), None, *map(floats, states)],
        [(FLOAT, (steps, *state)), *[(FLOAT, state)] * len(states)],
        hidden_size=hidden,
        direction="bidirectional" if bidirectional else "forward",
    )
