"""Seeded arrays that hold the awkward values, in the awkward layouts."""

import numpy as np

REALS = "?bBhHiIqQfd"
LENGTHS = [0, 1, 2, 3, 4, 7, 8, 15, 16, 17, 33, 64, 67, 129, 513, 1100]


def numbers(rng, letter, shape, awkward=0.2):
    dtype = np.dtype(letter)
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    if dtype.kind == "c":
        parts = numbers(rng, letter.lower(), (*np.empty(shape).shape, 2), awkward)
        return parts.view(dtype)[..., 0]
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        plain = (rng.standard_normal(shape) * 3).astype(dtype)
        odd = [0, -0.0, np.nan, np.inf, -np.inf, 1, -1, 0.5, 2.5, limits.max, limits.min]
        odd += [limits.tiny, limits.smallest_subnormal, -limits.tiny / 4]
    else:
        limits = np.iinfo(dtype)
        plain = rng.integers(max(limits.min, -100), 100, shape, dtype)
        odd = [0, 1, limits.max, limits.min, limits.max // 2 + 1, limits.max // 3]
    return np.where(rng.random(shape) < awkward, rng.choice(np.array(odd, dtype), shape), plain)


def laid_out(rng, array):
    """The same values, with other strides and at another address."""
    order = rng.permutation(array.ndim) if rng.random() < 0.4 else np.arange(array.ndim)
    steps = rng.choice([1, 1, 1, 2, 3, -1, -2], array.ndim)
    offset, shape = rng.integers(3), np.array(array.shape)[order]
    room = np.zeros(shape * abs(steps) + offset, array.dtype)
    view = room[tuple(slice(offset, None) for _ in steps)]
    view = view[tuple(slice(None, None, step) for step in steps)].transpose(np.argsort(order))
    view[...] = array
    return view


def sample(rng, letter, shape):
    return laid_out(rng, numbers(rng, letter, shape, rng.choice([0, 0.01, 0.3])))


def whole_numbers(rng, letter, shape):
    """Their products and sums are exact in any order."""
    values = rng.integers(-4, 5, shape)
    if letter in "FD":
        values = values + 1j * rng.integers(-4, 5, shape)
    return laid_out(rng, values.astype(letter))
