"""Seeded calls whose bits the kernels may not change. Each family yields (label, result)."""

from itertools import product

import numpy as np
from samples import LENGTHS, REALS, laid_out, numbers, sample, whole_numbers

UNARY = (
    "negative absolute square sqrt reciprocal floor ceil trunc rint isnan isfinite invert "
    "logical_not sinh arccos tan"
)
BINARY = (
    "add subtract multiply divide floor_divide remainder maximum minimum bitwise_and bitwise_or "
    "bitwise_xor logical_and logical_or left_shift lcm hypot equal not_equal less less_equal "
    "greater greater_equal"
)
FOLDED = "add subtract multiply divide maximum minimum logical_and logical_or bitwise_xor"
TABLES = [
    (1, 1),
    (3, 5),
    (40, 8),
    (9, 70),
    (1100, 2),
    (1001, 3),
    (1200, 9),
    (1000, 33),
    (3, 400, 5),
]


def _loops(names, letters=REALS + "eFD"):
    for name, letter in product(names.split(), letters):
        ufunc = getattr(np, name)
        is_inexact = name == "absolute" and letter == "D"
        if not is_inexact and any(types.startswith(letter * ufunc.nin) for types in ufunc.types):
            yield ufunc, letter


def _tried(function, *args, **kwargs):
    try:
        return function(*args, **kwargs)
    except (ValueError, TypeError, IndexError, OverflowError) as error:
        return repr(error)


def unary(rng):
    for (ufunc, letter), length in product(_loops(UNARY), LENGTHS):
        label, a = f"{ufunc.__name__} {letter} {length}", sample(rng, letter, length)
        yield label, (result := ufunc(a))
        yield f"{label} out", ufunc(a, out=laid_out(rng, np.zeros_like(result)))
        yield f"{label} in place", ufunc(a, out=a, casting="unsafe")


def binary(rng):
    for (ufunc, letter), length in product(_loops(BINARY), LENGTHS):
        label = f"{ufunc.__name__} {letter} {length}"
        a, b = sample(rng, letter, length), sample(rng, letter, length)
        scalar = numbers(rng, letter, 1)[0]
        yield label, (result := ufunc(a, b))
        yield f"{label} scalar", (ufunc(a, scalar), ufunc(scalar, b.copy()), ufunc(a.copy(), 3))
        yield f"{label} out", ufunc(a, b, out=laid_out(rng, np.zeros_like(result)))
        yield f"{label} in place", ufunc(a, b, out=b, casting="unsafe")


def overlapping(rng):
    for (ufunc, letter), shift in product(_loops("add multiply maximum less"), [1, 3, 16, 70]):
        a = numbers(rng, letter, 300)
        early, late = a[:-shift], a[shift:]
        for x, y, out in (early, late, early), (early, late, late), (late, late[::-1], early):
            ufunc(x, y, out=out, casting="unsafe")
            yield f"{ufunc.__name__} {letter} {shift}", a.copy()


def reductions(rng):
    for ufunc, letter in _loops(FOLDED):
        for length in LENGTHS[1:]:
            label, a = f"{ufunc.__name__} {letter} {length}", sample(rng, letter, length)
            yield f"{label} reduce", ufunc.reduce(a)
            yield f"{label} accumulate", ufunc.accumulate(a)
        yield f"{label} reduceat", ufunc.reduceat(a, [0, 5, 5, 90, 30])
        ufunc.at(a, rng.integers(-9, 9, 40), numbers(rng, letter, 40))
        yield f"{label} at", a


def axes(rng):
    yield "results own their data", np.ones((3, 400, 5)).sum(-1).flags.owndata
    for name, letter, shape in product(["sum", "max", "min", "mean"], REALS, TABLES):
        dense = numbers(rng, letter, shape, rng.choice([0, 0.02]))
        for a, axis in product([dense, laid_out(rng, dense)], [0, -1, None, (0, 1)]):
            keepdims = bool(rng.integers(2))
            yield (
                f"{name} {letter} {shape} {a.strides} {axis}",
                getattr(a, name)(axis, keepdims=keepdims),
            )


def extremes(rng):
    for letter, length in product(REALS, [*LENGTHS[1:], 5000]):
        label, a = f"{letter} {length}", sample(rng, letter, length)
        yield f"places {label}", (a.argmax(), a.argmin())
        low, high = numbers(rng, letter, 2, 0.5)
        yield f"clip {label}", a.clip(low, high)
        yield f"clip to arrays {label}", a.clip(*sample(rng, letter, (2, length)))
    for letter, shape in product(REALS, TABLES):
        a = sample(rng, letter, shape)
        yield f"places {letter} {shape}", (a.argmax(-1), a.argmin(0), a.argmax())


def casts(rng):
    for source, target, length in product(REALS + "e", REALS, [1, 5, 64, 67]):
        yield f"{source} {target} {length}", sample(rng, source, length).astype(target)
    for source, target, power in product("fd", REALS, [7, 8, 15, 16, 31, 32, 51, 52, 63, 64]):
        edge = np.array([2.0**power, -(2.0**power)], source)
        for value in (*edge, *np.nextafter(edge, 0), *(edge - 1), -0.5):
            yield f"{source} {target} {value}", np.full(9, value, source).astype(target)
            yield f"apart {source} {target} {value}", np.full(18, value, source)[::2].astype(target)
    yield "same_value", _tried(np.arange(8.5).__mul__(0.5).astype, "l", casting="same_value")


def powers(rng):
    for letter, exponent, length in product("fdlqB", [0, 1, 2, 0.5, -1, 1.7, 40], [1, 9, 600]):
        yield f"{letter} {exponent}", _tried(np.power, sample(rng, letter, length), exponent)
    a = sample(rng, "l", 300)
    yield "arrays", np.power(a, rng.integers(0, 35, 300))


def selections(rng):
    for letter, length in product(REALS, [999, 1000, 5000]):
        a, b = sample(rng, letter, (2, length)), sample(rng, letter, (2, length))
        label, mask = f"{letter} {length}", sample(rng, "?", (2, length))
        for choices in (a, b), (a, 0), (1.5, b), (-1, b), (a[0], b[:, :1]), (a, b[:, :2]):
            yield f"where {label}", _tried(np.where, mask, *choices)
        yield f"sort {label}", (np.sort(a), np.sort(a, kind="stable"), np.sort(a, axis=0))
        yield f"argsort {label}", (a.argsort(), a.argsort(kind="stable"), b[0].argsort(stable=True))
        yield f"sorted {label}", np.sort(a)[:, ::-1].argsort(stable=True)


def products(rng):
    lengths = [1, 2, 3, 5, 8, 17, 64, 70, 261]
    for letter, _ in product("fdFDiqQe", range(30)):
        m, k, n = rng.choice(lengths, 3)
        label = f"{letter} {m}x{k}x{n}"
        a, b = whole_numbers(rng, letter, (m, k)), whole_numbers(rng, letter, (k, n))
        yield f"matmul {label}", np.matmul(a, b, out=whole_numbers(rng, letter, (m, n)))
        yield f"dot {label}", (np.dot(a, b), a.dot(b), np.inner(a, b.T), np.tensordot(a, b, 1))
        yield f"vectors {label}", (a @ b[:, 0], a[0] @ b, a.dot(b[:, 0]), np.vdot(a[0], b[:, 0]))
        yield f"kin {label}", (np.matvec(a, b.T), np.vecmat(a, b), np.vecdot(a, b[:, 0]))
        yield f"einsum {label}", (np.einsum("ij,jk", a, b), np.einsum("ij,jk->ki", a, b))
        stack = whole_numbers(rng, letter, (3, k, min(n, 17)))
        yield f"stack {label}", (a @ stack, np.dot(a, stack), np.einsum("ij,...jk", a, stack))
        yield f"refused {label}", _tried(np.dot, a, b, np.empty((m, n), "e"))
    for bits in 20, 23, 24, 25, 40, 62:
        # Around where float64 stops being exact, and where int64 wraps.
        a, b = rng.integers(2 ** (bits - 1), 2**bits, (2, 40, 40))
        yield f"{bits} bits", (a @ b, -a @ b.T, a @ b[0], a.astype("i") @ b[:, :5].astype("i"))
    rows = whole_numbers(rng, "d", (3, 40, 40))
    for spec in "nk,ni,nj->kij", "ia,ja,ka->ijk", "ij,jk,kl->", "ij,jk,kl":
        yield f"three operands {spec}", np.einsum(spec, *rows)
    rows[0, 0, 0] = np.inf
    yield "an infinity", np.einsum("ij,jk,kl->i", *rows)
    square = whole_numbers(rng, "f", (70, 70)).copy()
    yield "into an operand", (np.dot(square, square, out=square), np.matmul(square, square, square))
    longs = whole_numbers(rng, "l", (5, 5)) * 2**27
    yield "views", [np.shares_memory(np.einsum(spec, longs), longs) for spec in ("ii->i", "ij->i")]
    yield "one operand", [np.einsum(spec, longs) for spec in ("ii", "ji", "ij->", "ij->j")]


def signals(rng):
    for letter, length, taps in product("fd", [40, 1024, 3001], [1, 4, 17, 64, 129, 600]):
        a, v = whole_numbers(rng, letter, length), whole_numbers(rng, letter, taps)
        for mode in "valid", "same", "full":
            label = f"{letter} {length} {taps} {mode}"
            yield label, (np.convolve(a, v, mode), np.correlate(a, v, mode))
    minute = whole_numbers(rng, "d", 48_000 * 60)
    yield "a minute of sound", np.convolve(minute, np.ones(101), "same")
    yield "unaligned", np.convolve(np.frombuffer(bytes(16_001), "d", offset=1), np.ones(20))
