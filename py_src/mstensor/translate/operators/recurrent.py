"""Recurrent layers."""

from ...errors import FormatError
from ..arithmetic import floats
from ..dims import agree
from ..graph import FLOAT, Value, emit_many
from ..registry import flag, ignored, integer, only, operator, real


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
    agree([3, x.rank, r.rank], "the ranks of the input and the weights")
    (steps, batch, width), hidden = x.shape, r.shape[2]
    if not hidden:
        raise FormatError(f"expected a recurrent weight of fixed shape, got {list(r.shape)}")
    directions = 2 if bidirectional else 1
    state = (directions, batch, hidden)
    for what, value, expected in [
        ("the input weight", w, (directions, 4 * hidden, width)),
        ("the recurrent weight", r, (directions, 4 * hidden, hidden)),
        ("the bias", bias, (directions, 8 * hidden)),
        ("the hidden state", h, state),
        ("the cell state", c, state),
    ]:
        agree([value.rank, len(expected)], f"the rank of {what} and the layer")
        for lengths in zip(value.shape, expected, strict=True):
            agree(lengths, f"the shape of {what} and the layer")
    return emit_many(
        "LSTM",
        [*map(floats, (x, w, r, bias)), None, floats(h), floats(c)],
        [(FLOAT, (steps, *state)), (FLOAT, state), (FLOAT, state)],
        hidden_size=hidden,
        direction="bidirectional" if bidirectional else "forward",
    )
