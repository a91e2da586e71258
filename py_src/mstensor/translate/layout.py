"""Moving and renaming axes.

Transpositions are lazy. A convolution asks for its input in NCHW and labels its result as a
transposition back; whatever follows works on the stored form and passes the label on. Neighbouring
transpositions cancel, and the writer drops those that nothing reads.
"""

from collections.abc import Sequence

from ..errors import FormatError
from .dims import positions, product
from .graph import Value, emit

TO_NCHW = (0, 3, 1, 2)
TO_NHWC = (0, 2, 3, 1)


def peel(x: Value) -> tuple[Value, tuple[int, ...]]:
    """`x` as it is stored, and the stored position of each of its axes."""
    return x.transposed or (x, tuple(range(x.rank)))


def inverse(order: Sequence[int]) -> tuple[int, ...]:
    return tuple(sorted(range(len(order)), key=order.__getitem__))


def transpose(x: Value, order: Sequence[int]) -> Value:
    if len(order) != x.rank:
        raise FormatError(f"expected an input of rank {len(order)}, got shape {list(x.shape)}")
    stored, earlier = peel(x)
    order = tuple([earlier[axis] for axis in order])
    if order == tuple(range(len(order))):
        return stored
    data, shape = stored.data, stored.shape
    if data is not None:
        return x.graph.constant(data.transpose(order), (stored.id, order))
    result = emit("Transpose", [stored], [shape[axis] for axis in order], perm=order)
    result.transposed = stored, order
    return result


def as_stored_like(x: Value, order: Sequence[int]) -> Value:
    """`x`, which broadcasts against a peeled value, lined up with that value's stored form."""
    if set(x.shape) <= {1}:
        return x
    return transpose(unsqueeze(x, range(len(order) - x.rank)), inverse(order))


def unsqueeze(x: Value, axes: Sequence[int]) -> Value:
    added = sorted(positions(axes, x.rank + len(axes)))
    dims = list(x.shape)
    for axis in added:
        dims.insert(axis, 1)
    return regroup("Unsqueeze", x, x.graph.integers(added), dims) if added else x


def squeeze(x: Value, axes: Sequence[int]) -> Value:
    removed = sorted(positions(axes, x.rank))
    if any(x.shape[axis] not in (1, None) for axis in removed):
        raise FormatError(f"expected length 1 on axes {removed}, got shape {list(x.shape)}")
    dims = [length for axis, length in enumerate(x.shape) if axis not in removed]
    return regroup("Squeeze", x, x.graph.integers(removed), dims) if removed else x


def reshape(x: Value, lengths: Sequence[int]) -> Value:
    """As NumPy's reshape, for lengths that are known now."""
    if x.dims is not None and (x.dims == tuple(lengths) or (x.rank == 1 and [*lengths] == [-1])):
        return x
    dims = reshaped_dims(x, lengths)
    return regroup("Reshape", x, x.graph.integers(lengths), dims)


def reshaped_dims(x: Value, lengths: Sequence[int | None]) -> tuple[int | None, ...]:
    """`lengths` with its -1 worked out, where that can be done."""
    total = None if x.dims is None else product(x.dims)
    given = product([length for length in lengths if length != -1])
    free = list(lengths).count(-1)
    if free > 1 or any(length is not None and length < -1 for length in lengths):
        raise FormatError(f"expected a shape with at most one -1, got {list(lengths)}")
    rest = None
    if total is not None and given is not None:
        rest = total // given if free and given else 1
        if rest * given != total or (free and not given):
            raise FormatError(f"cannot view shape {list(x.shape)} as {list(lengths)}")
    return tuple(rest if length == -1 else length for length in lengths)


def regroup(op: str, x: Value, argument: Value, dims: Sequence[int | None] | None) -> Value:
    """Emit an operator that keeps the elements and their order."""
    if dims is None or None in dims:
        return emit(op, [x, argument], dims)
    shape = tuple(length or 0 for length in dims)
    result = emit(op, [x, argument], dims)
    if x.data is not None and (x.data.flags.c_contiguous or x.known is not None):
        return x.graph.constant(x.data.reshape(shape), result.id)
    if x.known is not None:
        result.known = x.known.reshape(shape)
    return result
