"""Errors in units of the last place, against NumPy's own loops in a wider type."""

import hashlib

import numpy as np
from samples import laid_out

WIDER = {"f": np.float64, "d": np.longdouble, "F": np.complex128, "D": np.clongdouble}
WITH_TWO = {
    "cube": lambda x: x**3,
    "eighth": lambda x: x**8,
    "gamma": lambda x: x**2.375,
    "growth": lambda x: 1.0625**x,
    "steep": lambda x: x**-301,
    "softplus": lambda x: np.logaddexp(0, x),
    "turn": lambda x: np.exp(x).imag.copy(),
    "angle": lambda x: np.arctan2(x, -0.75),
    "slope": lambda x: np.arctan2(1.5, x),
    "flat": lambda x: np.arctan2(np.trunc(x), -x),
}


def function(name):
    return WITH_TWO.get(name) or getattr(np, name)


def arguments(letter, count):
    """Any bits at all, then the usual ranges, then the neighbours of where results are delicate."""
    rng, dtype = np.random.default_rng(0), np.dtype(letter.lower())
    parts = [np.frombuffer(rng.bytes(count * dtype.itemsize), dtype)]
    parts += [rng.uniform(-end, end, count) for end in (1e-3, 1, 10, 110, 760, 2e5)]
    parts += [1 + rng.uniform(-1, 1, count) * 2.0 ** -rng.integers(1, 30, count)]
    parts += [rng.integers(0, 80000, count) * (np.pi / 2), [0, -0.0, np.inf, -np.inf, np.nan, 1]]
    with np.errstate(all="ignore"):
        return np.concatenate(parts, dtype=dtype).view(letter)


def steps_between(ours, right):
    """As NumPy's tests count an error: the floats between a result and the rightly rounded one."""
    assert (np.isnan(ours) == np.isnan(right)).all()
    assert (np.isinf(ours) == np.isinf(right)).all()
    bits = f"i{ours.itemsize}"
    steps = abs(ours.view(bits).astype(np.int64) - right.view(bits)).view(np.uint64)
    return np.where(np.isnan(right), 0, steps)


def worst_error(name, letter, count):
    x = arguments(letter, count)
    with np.errstate(all="ignore"):
        ours = function(name)(x)
        right = function(name)(x.astype(WIDER[letter])).astype(ours.dtype)
        if name == "arccosh":
            # The C library's long double one is finite for some large negative numbers.
            right[x < 1] = np.nan
        steps = steps_between(ours, right)
    return int(steps.max()), str(x[steps.argmax()])


def depends_on_place(name, letter):
    rng = np.random.default_rng(1)
    x = rng.permutation(arguments(letter, 200))
    with np.errstate(all="ignore"):
        dense = function(name)(x)
        others = [np.concatenate([function(name)(x[i : i + 1]) for i in range(len(x))])]
        others += [function(name)(laid_out(rng, x)) for _ in range(6)]
    return not all(np.array_equal(dense, other, equal_nan=True) for other in others)


def digest(functions):
    """Of every result that the kernels round in their own way."""
    rng, results = np.random.default_rng(2), []
    with np.errstate(all="ignore"):
        results += [function(name)(arguments(letter, 2000)) for name, letter in functions]
    for letter in "fd":
        a, b = rng.random((2, 301, 301), letter)
        results += [a @ b, a @ b[0], a[0] @ b, np.vdot(a, b), np.linalg.solve(a, b)]
        results += [np.convolve(a.ravel(), b[0]), np.linalg.svd(a[:40])[0], np.fft.rfft2(b).real]
    canonical = [np.where(np.isnan(result), np.nan, result).tobytes() for result in results]
    return hashlib.sha1(b"".join(canonical)).hexdigest()


def errors_of_long_sums():
    """Relative errors of the norm of a 1080p image, and of a million squares of 0.1."""
    image = np.random.default_rng(0).random((1080, 1920, 3), "f")
    tenths = np.full(1_000_000, 0.1, "f")
    squares = 1_000_000 * float(tenths[0]) ** 2
    wide = np.stack([tenths] * 5)
    ratios = [np.linalg.norm(image) / np.sqrt(np.square(image, dtype="d").sum())]
    for total in tenths @ tenths, np.vdot(tenths, tenths), wide @ tenths, tenths @ wide.T.copy():
        ratios += list(np.ravel(total) / np.float64(squares))
    ratios += list(np.ravel(wide @ wide.T) / np.float64(squares))
    return [abs(float(ratio) - 1) for ratio in ratios]


def recorded_error(name, letter, rows):
    """The largest share of its bound that an error takes, on rows of NumPy's validation sets."""
    bits = f"u{np.dtype(letter).itemsize}"
    x, right = (np.array([int(row[i], 16) for row in rows], bits).view(letter) for i in (0, 1))
    with np.errstate(all="ignore"):
        steps = steps_between(function(name)(x), right)
    return float((steps / [int(row[2]) for row in rows]).max())
