"""Each patch of numpy_build/ gives the values, dtypes, warnings and errors of this desktop."""
# ruff: noqa: E501

import platform
from itertools import product

import pytest

from tests.e2e.our_numpy.in_page import expressions

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the desktop is x86-64")


@pytest.fixture
def agree(in_page):
    def check(lines):
        lines = [line.strip() for line in lines.strip().splitlines()]
        desktop = expressions.outcomes(lines)
        assert not {"raises NameError", "raises SyntaxError"} & {
            str(v) for v, _ in desktop.values()
        }
        assert in_page("expressions.outcomes", lines) == desktop
        assert in_page("expressions.outcomes_without_kernels", lines) == desktop

    return check


def test_after_each_kind_of_start(after_any_start):
    lines = ["np.arange(100000).sum()", "x.argsort()", "x[wide]", "legacy(1).zipf(1.2, 9)"]
    assert after_any_start("expressions.outcomes", lines) == expressions.outcomes(lines)


def test_a_packages_own_dtype(agree):
    agree("""
        (scaled(9) * scaled(9)).astype(float), (scaled(9) + scaled(9)).astype(float)
        scaled(9)[np.array([1, 2])].astype(float)
        np.where(np.arange(5000) > 2, scaled(5000), scaled(5000))[:5].astype(float)
        scaled(3, 3) @ scaled(3, 3)
        np.negative(scaled(9))
    """)


def test_default_integer(agree):
    agree("""
        np.arange(100000).sum()
        np.full((480, 640), 200, np.uint8).sum() ** 2
        np.datetime64("2026-03-01T08:00:00.000").astype(int)
        np.array([1, 2]), np.array(3), np.full(2, 7), np.zeros(1, int), np.array([True, 2])
        [np.ones((2000, 3), t).sum(0) for t in "?bBhHiI"]
        [np.ones((2000, 3), t).sum(1)[:2] for t in "?bBhHiI"]
        [np.full(3, 100, t).cumprod() for t in ("i1", "u2", "i4", "u4")]
        np.full(9, 2**31 - 1, np.int32).sum(), np.trace(np.eye(2, dtype=np.int32))
        (x > 0) * 3, np.add(1, 2), np.negative(3), np.where(x > 0, 1, 0), np.True_ + 1, 2 ** np.arange(40)
        np.int32([1]) + 1, np.uint8([1]) * 2, np.result_type(1), np.result_type(int, np.int32)
        np.int32([1]) + 2**31
        np.int32([1]) < 2**40, np.array([1]) + 2**40, np.array([2**63]), np.array([2**64])
        [np.dtype(n).name for n in ("int", "uint", "int_", "intp", "uintp", "long", "ulong", "intc")]
        np.int_ is np.intp is np.long is np.int64, np.uint is np.uintp is np.ulong is np.uint64
        np.iinfo(int).max, np.indices((1, 2)), np.eye(2, dtype=int), np.ma.arange(3).count(0)
        np.genfromtxt(["1 3000000000"], dtype=None), np.linspace(0, 9, 3, dtype=int)
        np.histogram(np.int32([-2**31, 2**31 - 1]), 2), repr(np.arange(2)), repr(np.int32([1]))
        np.ldexp(1.0, np.arange(3)), np.gcd(2**40, 6), np.lcm(70000, 70001)
    """)


def test_letters(agree):
    agree("""
        [np.dtype(letter).name for letter in ("i", "I", "l", "L", "n", "N", "p", "P", "q", ">l")]
        [np.dtype(np.dtype(name).char).name for name in ("int32", "uint32", "int64", "uint64")]
        np.multiply(np.array([70000]), 70000, signature="ll->l")
        np.asarray(array.array("l", [1, -2])).tolist(), np.asarray(array.array("i", [1, -2]))
        np.asarray((ctypes.c_long * 2)(1, -2)).tolist(), np.dtype(ctypes.c_int32).name
        np.dtype(ctypes.c_void_p).itemsize == ctypes.sizeof(ctypes.c_void_p)
        ctypes.sizeof(np.ctypeslib.c_intp) == ctypes.sizeof(ctypes.c_ssize_t), list(m.ctypes.shape)
        np.asarray(memoryview(np.ones(1, [("a", np.int32), ("b", int)]))).tolist()
    """)


def test_returned_indices(agree):
    agree("""
        np.bincount(np.zeros(70000, int)) ** 2, np.bincount([1], [0.5]), np.bincount(np.int8([]))
        x.argmax(), m.argmin(0), m.argmax(1, keepdims=True), np.nanargmax(x), np.ma.array(x).argmax()
        m.argmax(0, out=np.full(3, 2**40)), m.argmax(0, out=np.zeros(3, np.int32))
        m.argmax(0, out=np.zeros(3))
        x.argsort(), m.argsort(0), m.T.argsort(), np.matrix(m).argsort().shape, np.lexsort(m)
        np.argsort(np.arange(2000.0)[::-1] * 7 % 2003)[:3], x.argpartition(0)[:1]
        x.nonzero(), m.nonzero(), np.where(m), np.argwhere(m), np.flatnonzero(m), np.triu_indices(2)
        np.count_nonzero(m), np.count_nonzero(m, axis=0)
        np.arange(4).searchsorted(m), np.arange(4).searchsorted(2), np.digitize(x, [1, 2])
        np.histogram(x, 2)[0], np.histogram(x, [0, 1, 5])[0]
        np.unique(x, return_index=True, return_inverse=True, return_counts=True)
    """)


def test_given_indices(agree):
    agree("""
        x[wide]
        x[2**32 + 1]
        x[np.int64(2**32 + 1)]
        x[np.array(-2**32)]
        x[np.uint32([2**32 - 1])]
        x.flat[wide]
        m[0, wide]
        after(lambda a: a.__setitem__(wide, 1), x.copy())
        after(lambda a: a.flat.__setitem__(wide, 1), x.copy())
        x[np.uint64([2**64 - 1])], x[np.array([1, -1], ">i8")], x[unaligned(np.array([3, 0]))]
        x[np.array([[0, 1], [2, 3]]).T], x[np.arange(4)[::-2]], x[np.broadcast_to([1, 2], (2, 2))]
        x.take(np.array([[0, 1], [2, 3]]).T), x.take([]), x.take(2), x.take(np.array([True]))
        x[:2**40], x[::-2**40]
        x.take(wide)
        x.take(x)
        type(np.array([1, 0]).view(np.recarray).choose([5, 6])).__name__
        [np.arange(10**6).take(i, mode=mode) for i in (wide, -wide, 2**40) for mode in ("wrap", "clip")]
        after(lambda a: a.put(wide, 9), x.copy())
        [after(lambda a: a.put(wide, 9, mode), np.zeros(10**6)).argmax() for mode in ("wrap", "clip")]
        np.choose(wide, [5, 6, 7])
        np.choose(wide, range(61), mode="wrap"), np.choose(-wide, [5, 6, 7], mode="clip")
        x.repeat(np.arange(4)), np.add.reduceat(x, np.array([0, 2])), np.partition(x, np.arange(4))
        x.repeat(-wide)
        np.add.reduceat(x, wide)
        np.partition(x, wide)
        np.bincount(-wide)
        x.searchsorted(1, sorter=x.argsort()), np.delete(x, np.array([1])), np.roll(x, 2**32 + 1)
        x.searchsorted(1, sorter=x.argsort() + 2**32)
        after(lambda a: np.add.at(a, np.array([0, 0]), 1), x.copy())
        np.take_along_axis(x, wide, 0)
    """)


@pytest.mark.parametrize("call", ["x.repeat(wide)", "np.bincount(wide)", "np.zeros(wide)"])
def test_a_count_that_no_array_can_have_is_an_error(in_page, call):
    assert in_page("expressions.outcome", call) == ["raises ValueError", []]


def test_flat_indices(agree):
    agree("""
        np.ravel_multi_index(([99999], [99999]), (100000, 100000)), np.ravel_multi_index((1, 1), (2, 2))
        np.unravel_index([9999999999], (100000, 100000)), np.unravel_index(3, (2, 2), order="F")
        np.ravel_multi_index((wide, wide), (3, 5), mode=("wrap", "clip"))
        np.ravel_multi_index((wide, wide), (3, 5))
        np.unravel_index(wide, (3, 5))
        np.unravel_index(2**33, 2**40), np.ravel_multi_index((1, 1), np.array([2**33, 2]))
        np.unravel_index(1, (2.0, 2))
    """)


@pytest.mark.parametrize("dtype", ["U", "T"])
def test_strings(agree, dtype):
    agree(
        """
        np.strings.str_len(s), np.strings.count(s, "a"), np.strings.find(s, "b"), np.strings.rfind(s, "z")
        np.strings.slice(s, 1, None), np.strings.slice(s, 2**32 + 1), np.strings.slice(s, None, None, -1)
        np.strings.find(s, "a", 2**32), np.strings.expandtabs(s, 2), np.strings.center(s, 7), np.strings.multiply(s, 2)
        np.strings.replace(s, "a", "xy"), np.strings.partition(s, s[1:]), np.strings.zfill(s, 6)
        """.replace("(s", f"(np.array(['ab\\ta', 'b'], '{dtype}')").replace("s[1:]", "'b'")
    )


def test_random(agree):
    agree("""
        legacy(1).randint(2**32 - 1), legacy(1).randint(9, size=3), legacy(1).randint(2**40, size=2)
        legacy(2).zipf(1.2, 60), legacy(2).zipf(1.05), legacy(2).tomaxint(2), legacy(2).geometric(1e-12, 2)
        legacy(3).binomial(np.array([5, 10**10]), 0.5), legacy(3).binomial(10**10, 0.5)
        legacy(4).poisson(1e10, 2), legacy(4).poisson(3), legacy(4).negative_binomial(5, 1e-10, 2)
        legacy(5).multinomial(10**10, [0.5, 0.5]), legacy(5).logseries(0.9, 3)
        legacy(6).hypergeometric(10**10, 10**10, 50, 2), legacy(6).hypergeometric([9], 9, 5)
        legacy(7).permutation(5), legacy(7).choice(9, 3), legacy(7).choice(3, 2, False, [0.5, 0.3, 0.2])
        legacy(8).choice(3 * 10**9, 2), legacy(8).choice(3, 2, p=[0.5, 0.3, 0.2])
        rng(5).choice(3 * 10**9, 2, replace=False), rng(5).choice(10**15, 3, replace=False)
        rng(5).permutation(5), rng(5).integers(9, size=2, dtype=int), rng(5).choice(x, 2)
        rng(5).multivariate_hypergeometric([5, 9], 4), rng(5).permuted(np.arange(5))
    """)


@on_x86
@pytest.mark.parametrize("source", "efdgFD")
def test_casts(agree, source):
    targets = [*"bBhHiIqQ", "m8[s]", *(["f"] if source in "dg" else ["F"] if source == "D" else [])]
    lines = []
    for target, index in product(targets, range(len(expressions.FLOATS))):
        values = f"floats('{source}', {index}"
        lines += [f"{values}).astype('{target}')", f"unaligned({values})).astype('{target}')"]
        # A desktop's own vector loop for uint32 differs from its scalar one outside this range.
        if target != "I" or -(2**31) <= expressions.FLOATS[index] < 2**32:
            lines.append(f"{values}, 20).astype('{target}')")
    agree("\n".join(lines))


@on_x86
def test_the_reciprocal_of_an_integer(agree):
    agree("[np.reciprocal(np.array([0, 1, 2], each)) for each in 'bBhHiIqQ']")


def test_int32_is_one_type(agree):
    agree("""
        np.intc is np.int32, np.uintc is np.uint32, np.dtype("i").type is np.int32, repr(np.intc(1))
        np.issubdtype((np.int32([1]) >> 1).dtype, np.int32), type(np.frexp(1.0)[1]) is np.int32
        type((np.int32([7]) // 2)[0] + np.int32(1)) is np.int32, np.ones(2, "I").max() * 2
    """)


def test_shifts(agree):
    agree("""
        np.array([1, -8]) << 2**32, np.array([1, -8]) >> 2**32 + 1, np.int64(1) << np.int64(2**32)
        np.full(40, 5, np.uint64) >> np.uint64(2**32), np.int64(-8) >> 2**40, np.array([1]) << -2**32
        np.int32([1, -8]) << 32, np.int8([1, -8]) >> 100, np.array([1]) << np.arange(62, 66)
    """)


@on_x86
def test_longdouble_powers(agree):
    agree("""
        int(np.longdouble(3) ** 40), [int(each) for each in np.longdouble([3, -7]) ** [39, 21]]
        float(np.longdouble(2) ** 2000 / np.longdouble(2) ** 1999), float(np.longdouble(2) ** -3)
        [float(np.longdouble(a) ** b) for a, b in [(np.nan, 0), (-np.inf, 3), (-0.0, 3), (4, 0.5)]]
        float(np.longdouble(0) ** -1), float(np.longdouble(10) ** -4935 * 10**300 * 10**300 > 0)
    """)


def test_arccosh_below_1(agree):
    agree("""
        [np.isnan(np.errstate(all="ignore")(np.arccosh)(-np.geomspace(1, top, 999).astype(t))).all() for t, top in zip("efdg", [6e4, 1e9, 1e9, 1e9])]
        float(np.arccosh(np.longdouble(1))), round(float(np.arccosh(np.longdouble(1e6))), 12)
    """)


def test_huge_views(agree):
    agree("""
        windows(np.arange(264600.0), 2048)[::512].sum(1)[-2:], windows(np.zeros(264600), 2048).nbytes
        np.broadcast_to(x, (10**8, 4))[-1], np.broadcast_to(1.0, (3 * 10**8,)).size
        windows(np.arange(2e6), 2048)[::51200, :2], windows(np.arange(2e6), 2048).shape
        windows(np.arange(2e6), 2048)[-1, -1], windows(np.arange(2e6), 2048)[np.array([5, -1]), :2]
        windows(np.arange(2e6), 2048)[None, 9:2:-3, ..., 7], len(windows(np.arange(2e6), 2048))
        windows(np.arange(2e6), 2048)[::1][10**6:][:2, 0], windows(np.arange(2e6), 2048)[5:5].shape
        windows(np.arange(4e6).reshape(2000, 2000), (64, 64))[::900, ::900, 1, 1]
        np.broadcast_to(x, (2**40, 4))[2**39], as_strided(x, (10**6, 10**6), (0, 0))[7, :2]
        windows(np.arange(2e6), 2048)[2 * 10**6]
        np.broadcast_to(x, (2**40, 5))
        windows(np.arange(264600.0), 2048).T[:2, ::99999], windows(np.arange(2e6), 2048)[[]].shape
        np.broadcast_shapes((10**5, 1), (1, 10**5)), np.meshgrid(*[np.arange(10**5)] * 2, copy=False)[1][7, :2]
        np.broadcast_shapes((10**5, 2), (10**5,))
        np.ndarray((2**29 + 1,), "f8", bytearray(8), strides=(8,)).shape
    """)


@pytest.mark.parametrize(
    "use",
    [
        *("long.sum()", "np.sum(long)", "long + 1", "x[:1] * long", "np.asarray(long)", "long.T"),
        *("big.tobytes()", "memoryview(big)", "big.view(np.uint8)", "long[long[0] > 5, 0]"),
    ],
)
def test_what_a_huge_view_cannot_do_is_a_clear_error(in_page, use):
    views = "windows(np.zeros(2 * 10**6), 2048), windows(np.zeros(264600), 2048)"
    assert "lice it first" in in_page(
        "expressions.message", f"(lambda long, big: {use})(*({views}))"
    )
