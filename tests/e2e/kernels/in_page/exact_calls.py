"""Seeded calls whose bits the kernels may not change. Each family yields (label, result)."""

from itertools import product
from operator import getitem, setitem

import numpy as np
from samples import LENGTHS, REALS, laid_out, numbers, sample, whole_numbers

UNARY = (
    "negative absolute square sqrt reciprocal floor ceil trunc rint isnan isfinite invert "
    "logical_not sign"
)
BINARY = (
    "add subtract multiply divide floor_divide remainder fmod maximum minimum fmax fmin "
    "bitwise_and bitwise_or bitwise_xor logical_and logical_or hypot equal not_equal less "
    "less_equal greater greater_equal"
)
FOLDED = "add subtract multiply divide maximum minimum fmax logical_and logical_or bitwise_xor"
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
    except (ValueError, TypeError, IndexError, ArithmeticError) as error:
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
    for source, target, length in product(REALS + "e", REALS + "e", [1, 5, 64, 67]):
        yield f"{source} {target} {length}", sample(rng, source, length).astype(target)
    for source, target, power in product("fd", REALS, [7, 8, 15, 16, 31, 32, 51, 52, 63, 64]):
        edge = np.array([2.0**power, -(2.0**power)], source)
        for value in (*edge, *np.nextafter(edge, 0), *(edge - 1), -0.5):
            yield f"{source} {target} {value}", np.full(9, value, source).astype(target)
            yield f"apart {source} {target} {value}", np.full(18, value, source)[::2].astype(target)
    yield "same_value", _tried(np.arange(8.5).__mul__(0.5).astype, "l", casting="same_value")


def halves(rng):
    every = np.arange(2**16, dtype="H").view("e")
    wide = every.astype("f")
    yield "widened", wide
    between = (wide[:-1] + wide[1:]) / 2
    for label, x in ("whole", wide), ("ties", between), ("near", np.nextafter(between, 0)):
        yield f"narrowed {label}", x.astype("e")
    for ufunc, part in product(_loops("add subtract multiply divide", "e"), np.split(every, 32)):
        yield f"{ufunc[0].__name__} {part[0]}", ufunc[0](part, rng.choice(every, len(part)))


def divisions(rng):
    for letter in "BhHiIq":
        limits = np.iinfo(letter)
        any_size = rng.integers(limits.min, limits.max, 300, letter) >> rng.integers(
            0, 64, 300, "B"
        )
        for by in 1, 2, 3, 7, 10, 64, 255, 2**15 - 1, 2**31 - 1, 2**31, 10**9 + 7, 2**63 - 1, 0, -7:
            if not limits.min <= by <= limits.max:
                continue
            for a in any_size, sample(rng, letter, 200), any_size.astype("i").astype(letter):
                near = a // by * by - 1
                yield f"{letter} {by}", (a // by, a % by, near // by, near % by)
    for by in range(1, 256):
        every = np.arange(256, dtype="B")
        yield f"bytes {by}", (every // by, every % by)
    for letter, by in product("fd", [0.1, -0.3, 1, 2 * np.pi, 360, 1e-30]):
        whole = rng.integers(-(2**21), 2**21, 500) >> rng.integers(0, 22, 500)
        a = (whole * by).astype(letter)
        for x in a, np.nextafter(a, 0), np.nextafter(a, np.inf):
            yield f"{letter} {by}", (x // by, x % by, np.fmod(x, by))


def powers(rng):
    for letter, exponent, length in product("fdiqB", [0, 1, 2, 0.5, -1], [1, 9, 600]):
        yield f"{letter} {exponent}", _tried(np.power, sample(rng, letter, length), exponent)
    for letter, exponent in product("iIqQ", [3, 8, 40]):
        a = sample(rng, letter, 2100)
        yield f"{letter} {exponent}", (a**exponent, np.power(a, exponent, out=a))
    odd = [0, -0.0, 1, np.inf, -np.inf, np.nan]
    for letter, y in product("fd", [*odd, 2.4, -2.4, 11, -11, 12, 1e30]):
        yield f"special {letter} {y}", np.array([*odd, -1], letter) ** np.full(7, y, letter)
    for letter in "fd":
        whole = np.arange(-10, 11, dtype=letter)
        exact = [2**whole, np.exp2(whole), np.log2(2**whole), np.cbrt(whole**3)]
        yield f"exact {letter}", (*exact, 10 ** abs(whole), (whole**2) ** 1.5, (-3) ** abs(whole))


def choices(rng):
    for letter, length in product(REALS, [999, 5000]):
        a, b = sample(rng, letter, (2, length)), sample(rng, letter, (2, length))
        mask = sample(rng, "?", (2, length))
        for pair in (a, b), (a, 0), (1.5, b), (-1, b), (a[0], b[:, :1]), (a, b[:, :2]):
            yield f"where {letter} {length}", _tried(np.where, mask, *pair)


def _rows(rng, letter, length):
    yield sample(rng, letter, (2, length))
    yield numbers(rng, letter, length, 0)
    yield np.round(numbers(rng, letter, length, 0) / 4).astype(letter)
    yield np.sort(numbers(rng, letter, length, 0))
    yield abs(np.arange(length) - length // 2).astype(letter)
    yield np.nan_to_num(numbers(rng, letter, length, 0.5))


def orders(rng):
    """Only a stable sort fixes the order of ties, among which are 0.0 and -0.0."""
    for letter, length, descending in product(REALS[1:], [24, 300, 2100], [False, True]):
        for a in _rows(rng, letter, length):
            label, way = f"{letter} {length} {descending}", {"descending": descending}
            stable = np.sort(a, stable=True, **way), a.argsort(stable=True, **way)
            ranks = np.sort(rng.choice([0, 1, length - 1, *rng.integers(0, length, 4)], 3))
            ranks = ranks[: rng.integers(1, 4)]
            places = a.argsort(**way), a.argpartition(ranks, **way)
            unstable = [np.sort(a, **way), np.take_along_axis(a, places[0], -1)]
            for parted in np.partition(a, ranks, **way), np.take_along_axis(a, places[1], -1):
                parts = np.split(parted, np.sort([*ranks, *ranks + 1]), -1)
                unstable += [np.sort(part, stable=True) for part in parts]
            yield label, (*stable, *np.sort(places), *[each + 0 for each in unstable])
    for letter, mode, k in product("iqfd", ["largest", "smallest"], [1, 9, 70]):
        for a in np.argsort(rng.random(5000)).astype(letter), numbers(rng, letter, 5000, 0):
            rank = k if mode == "smallest" else -k
            parted = np.partition(a, rank)
            sides = np.sort(parted[:rank]), parted[rank], np.sort(parted[rank:])
            yield f"{mode} {k} {letter}", (np.top_k(a, k, mode=mode)[0], *sides)


def _assigned(a, key, value):
    a = a.copy()
    return _tried(setitem, a, key, value), a


def _keys(rng, shape):
    for letter, count in product("qiBh", [1, 6, 1100]):
        keys = [
            rng.integers(-n * (letter != "B"), min(n, 256), count).astype(letter) for n in shape
        ]
        yield from (keys[0], tuple(keys[:2]), tuple(keys), keys[0].reshape(-1, 1), keys[0][::-1])
    for wrong, count in product([shape[0], -shape[0] - 1, 2**32, -(2**63)], [1, 9]):
        yield np.array([wrong, *[0] * (count - 1)])
    for share, axes in product([0, 0.01, 0.5, 1], [1, len(shape)]):
        yield rng.random(shape[:axes]) < share
    yield (rng.integers(0, 3, shape[0]).astype("B") * 64).view(bool)
    yield from (np.ones(shape[0] + 1, bool), np.zeros(0, int), (), -1, shape[0], True)
    yield from ([0, -1, 2], [], [shape[0]], [True] * shape[0], [[0], [1]])
    yield from (tuple(n - 1 for n in shape), tuple(-n for n in shape), shape)


def indexing(rng):
    for letter, shape in zip("?BefDfqB", 2 * [(5,), (1300,), (70, 3), (9, 8, 17)], strict=True):
        dense = numbers(rng, letter, shape).copy()
        for turn, key in enumerate(_keys(rng, shape)):
            a, label = dense if turn % 4 else laid_out(rng, dense), f"{letter} {shape} {turn}"
            yield label, (picked := _tried(getitem, a, key))
            yield f"take {label}", _tried(np.take, a, key, rng.choice([0, None]))
            value = picked if isinstance(picked, str) else np.flip(picked).copy()
            yield f"set {label}", [_assigned(a, key, each) for each in (value, 300, 1.5)]
    a = rng.permutation(600)
    a[a] = a
    yield "its own index and values", a
    a.flags.writeable = False
    yield "read-only", [_tried(setitem, a, key, 0) for key in (0, a, a > 5)]


def counts(rng):
    for letter, shape, share in product(
        "?Bqf", [1, 70, 1300, (40, 50), (9, 8, 17)], [0, 0.02, 0.6, 1]
    ):
        a = (rng.random(shape) < share).astype(letter)
        yield f"{letter} {shape} {share}", (a.nonzero(), np.where(a.T), np.argwhere(a))
    for letter, end, least in product("Biq", [1, 200, 50_000, -1], [0, 300, -1]):
        a = np.append(rng.integers(0, abs(end), 5000), end).astype(letter)
        yield f"{letter} {end} {least}", _tried(np.bincount, a, minlength=least)
        yield f"weighted {letter} {end}", _tried(np.bincount, a, rng.random(len(a)))


def plain_calls(rng):
    """Those that reach a loop with no search, and their near neighbours."""
    scalars = [3, -1, 2**40, 0.1, 1e300, True, np.float32(0.1), np.float64(0.1), np.array(2.5)]
    for name, letter in product(["add", "divide", "remainder", "maximum", "less"], "?Biqfd"):
        ufunc, a = getattr(np, name), numbers(rng, letter, (4, 6)).copy()
        row = a.ravel()
        pairs = [(a, other) for other in (*scalars, a[::-1], a[0], a.astype("e"), a.T.copy().T)]
        pairs += [(row[1:], row[:-1]), (row[::2], row[::-2]), (row[:0], 1), (2, a), (a, a)]
        for turn, (x, y) in enumerate([*pairs, *zip(scalars, [0.5, 2] * 5, strict=False)]):
            yield f"{name} {letter} {turn}", _tried(ufunc, x, y)
            yield f"{name} {letter} {turn} in place", np.array(_tried(ufunc, x, y, x))
    for letter, length in product([np.int32, *REALS], [1, 17, 70_001]):
        a = numbers(rng, letter, length, 0.5)
        yield f"whole {letter} {length}", (a.sum(), np.sum(a), a.max(), a.min(0), a.cumsum())
    yield "a fault", _tried(np.power, np.arange(3), -1)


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
