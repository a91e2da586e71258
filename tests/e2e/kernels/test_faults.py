"""The page warns where a desktop does."""

import pytest

from tests.e2e.kernels.in_page import faults

# Some processors' vector loops flag these powers, though IEEE 754 calls them exact.
INFINITE_EXPONENT = "inf)"


@pytest.mark.parametrize("name", faults.FLOAT_UFUNCS.split())
def test_float_ufuncs_say_what_a_desktop_says(in_page, name):
    for letter in "efd":
        desktop, page = (
            faults.said_by_ufunc(name, letter),
            in_page("faults.said_by_ufunc", name, letter),
        )
        compared = [
            key for key in desktop if not ("power" in name and key.endswith(INFINITE_EXPONENT))
        ]
        assert {key: page[key] for key in compared} == {key: desktop[key] for key in compared}


@pytest.mark.parametrize("letter", "fdFD")
def test_missing_values_hide_no_fault_and_make_none(in_page, letter):
    assert in_page("faults.sums_among_gaps", letter) == faults.sums_among_gaps(letter)


FAULTS = """
np.ones(3) / 0
np.log([0., -1.])
np.arange(3) / 0
np.ones(3).sum() / 0
np.float32(3e38) * np.float32(2)
np.float64(-1) ** 0.5
np.int32(1) / np.int32(0)
np.int32(0) / np.int32(0)
np.int32(2**30) * np.int32(4)
np.float16(1) / np.float16(0)
np.float16(np.inf) - np.float16(np.inf)
np.float64(0) ** -1
np.float64(1e200) ** 2
np.float32(1) // 0
np.float32(1) % 0
divmod(np.float64(1), 0)
np.complex64(1) / 0
np.full(300, 3e38, "f").sum()
np.full((2000, 3), 3e38, "f").sum(1)
np.full((2000, 3), 3e38, "f").sum(0)
np.full(300, 1e30).prod()
np.full(300, 1e30).cumprod()
np.full(300, 6e4, "e").cumsum()
np.array([np.inf, -np.inf]).sum()
np.full((40, 40), 1e30, "f") @ np.full((40, 40), 1e30, "f")
np.full(40, 1e30, "f").dot(np.full(40, 1e30, "f"))
np.array([1 + 1j]) / 0
np.array([1e300j]) * 1e300
np.exp(np.array([1000 + 0j]))
np.longdouble([1]) / 0
np.longdouble(1) / 0
np.divide.at(np.ones(3), [0, 0], 0.)
np.floor_divide.at(np.ones(3), [0, 0], 0.)
np.array([np.nan]).astype(np.int32)
np.full(40, np.inf, "f").astype(np.int64)
np.float16([1, np.nan]).astype(np.int16)
np.array([1e300]).astype(np.float32)
np.repeat([1, 1e300], 20)[::2].astype(np.float32)
np.repeat([1, np.nan], 20).astype(np.int32)
np.arange(3)[np.int64([2**32 + 1])]
np.arange(3)[[2**32 + 1]]
np.arange(3)[[[0], [np.int64(2**32 + 1)]]]
np.arange(3)[np.array([2**32 + 1], ">i8")]
np.arange(3)[np.array([2**32 - 1], "I")]
np.arange(3)[np.ma.array([2**32 + 1], dtype=np.int64)]
np.ma.arange(3)[np.int64([2**32 + 1])]
np.arange(3).view(type("Mine", (np.ndarray,), {}))[np.int64([2**32 + 1])]
np.eye(3)[:, np.int64([[0], [-2**32]])]
np.arange(3).take(np.int64([2**32 + 1]))
np.put_along_axis(np.arange(3), np.uint64([2**32]), 5, 0)
np.add.at(np.arange(3), np.int64([2**32 + 1]), 1)
np.linalg.inv(np.ones((40, 40)))
"""
QUIET = """
np.array([1, np.nan, np.inf] * 99).sum()
np.array([1, np.inf] * 99).cumsum()
np.array([1, np.nan, 2] * 99, "e").cumsum()
np.array([1, np.inf, 2] * 99, "e").cumprod()
np.array([1, np.nan] * 99, "D").cumsum()
np.array([1, np.nan] * 99).max()
np.full((40, 40), np.nan) @ np.ones((40, 40))
np.full(40, np.inf) @ np.ones(40)
np.float64(np.nan) + 1
np.float32(np.inf) * 2
np.array([np.inf, np.nan]).astype(np.float32)
np.float32([300, 255.5, -0.5]).astype(np.uint8)
np.convolve(np.full(2000, 3e38, "f"), np.full(16, 2, "f"))
np.full(99, 2**32 - 1, np.uint32) + np.full(99, 7, np.uint32)
np.full(99, 2**31, np.uint32) * np.uint32(3)
np.zeros(99, np.uint32) - np.uint32(1)
np.full(99, 200, np.uint8) * 2
np.full(99, 30000, np.int16) + np.int16(30000)
np.full((9, 9), 100, np.int8) @ np.full((9, 9), 100, np.int8)
np.full(99, 2**62, np.int64) * 4
np.arange(100000).sum(dtype=np.int64)
np.remainder.accumulate(np.broadcast_to(3, 200), out=np.full(200, 100))
np.floor_divide.accumulate(np.broadcast_to(np.uint8(3), 200), out=np.full(200, 100, "B"))
np.signbit(np.sign(np.full(20, np.nan)))
np.arange(65536).sum()
np.array([2**31 - 1, 1, -5]).sum()
np.full(99, 2**31 - 2) + 1
np.full(99, -2**16) * 2**15
np.full(9, -2) ** 31
np.full((20, 20), 10000) @ np.full((20, 20), 10000)
np.arange(3)[np.int64([-1, 2])]
np.arange(3)[np.uint64([2**64 - 1])]
0.5 - np.int32(-2**31)
np.int32(2**30) * np.int64(8)
np.arange(100000).sum()
np.sum(np.arange(100000))
np.full((1080, 1920, 9), 255, np.uint8).sum()
np.full(70000, 2**15 - 1, np.int16).sum()
np.full(9, 2**31, np.uint32).sum()
np.full((3, 50), 2**31, np.uint32).sum(0)
np.full((2000, 3), 2**30).sum(1)
np.full((2000, 3), 2**30).sum(0)
np.full((3, 50), -2**30).sum(0)
np.arange(100000).cumsum()
np.full((5, 40), 2**31, np.uint32).cumsum(0)
np.full(9, 2**31, np.uint32).cumsum()
np.arange(1, 15).prod()
np.full(5, 255, np.uint8).prod()
np.full((5, 40), 255, np.uint8).cumprod(0)
np.arange(1, 15).cumprod()
np.add.reduceat(np.arange(100000), [0])
np.full(99, 2**31 - 1) + 1
np.array([-2**31]) - 1
np.arange(99) * 2**26
np.arange(99)[::3] * np.full(33, 2**26)
np.full(99, 50000) ** 2
2 ** np.arange(33)
np.square(2 ** np.arange(20))
1 << np.arange(30, 34)
(1 << np.arange(20)) * 2**20
-np.array([-2**31])
abs(np.array([-2**31]))
np.lcm(70000, 70001)
np.arange(9).sum() ** 7
np.arange(9).sum() * 2**30
np.multiply.outer(np.full(3, 70000), np.full(3, 70000))
np.full((20, 20), 20000) @ np.full((20, 20), 20000)
np.dot(np.full((99, 99), 9000), np.full((99, 99), 9000))
np.dot([70000], [70000])
np.arange(3000).dot(np.arange(3000))
np.vdot(np.arange(3000), np.arange(3000))
np.inner(np.arange(3000), np.arange(3000))
np.einsum("i,i", np.arange(3000), np.arange(3000))
np.einsum("i,i", [70000], [70000])
np.convolve(np.full(9, 70000), np.full(3, 70000))
np.linalg.matrix_power(np.array([[1, 1], [1, 0]]), 50)
np.int64([2**40]).astype(int)
np.int64([2**40]).astype(np.int32)
np.full(99, 2**31 - 1, np.int32) + 1
np.full((20, 20), 20000, np.int32) @ np.full((20, 20), 20000, np.int32)
np.full(99, 2**30, np.int32).cumsum(dtype=np.int32)
"""


@pytest.mark.parametrize("expression", FAULTS.strip().splitlines())
def test_a_fault_is_told_as_on_a_desktop(in_page, expression):
    said, _ = faults.outcome(expression)
    assert said
    assert in_page("faults.outcome", expression)[0] == said
    assert in_page("faults.raising", expression) == faults.raising(expression)
    assert in_page("faults.ignoring", expression) == faults.ignoring(expression)


@pytest.mark.parametrize("expression", QUIET.strip().splitlines())
def test_what_a_desktop_passes_quietly_has_its_value(in_page, expression):
    said, value = faults.outcome(expression)
    assert said == []
    assert in_page("faults.outcome", expression) == [[], value]


@pytest.mark.parametrize("source", ["np.int32(1) / 0.0", "np.float32(1) * 1e300"])
def test_a_fault_is_told_once(in_page, source):
    assert len(in_page("faults.warnings_of", source)) == len(faults.warnings_of(source)) == 1
