"""Constants that the translator computes with give what NumPy gives in their own type."""

import numpy as np
import pytest

from mstensor import to_onnx
from tests.ms_builder import TYPE_NUMBERS, Builder
from tests.unit.translate.running import run

BIG = 2**53
A, B = np.int64([BIG + 1, -BIG - 1, 2**62 + 3, 7]), np.int64([BIG, -BIG, 2**62 + 1, -2])
INT32 = np.int32([2**31 - 1, 2**24 + 1, -(2**31)])
FLOATS = np.float32([np.nan, np.inf, -0.0, 2**24])


def folded(op, *constants, dtype, **attributes):
    b = Builder()
    b.output(op, *constants, dtype=np.dtype(dtype).name, **attributes)
    return run(to_onnx(b.to_bytes()), [])[0]


@pytest.mark.parametrize(
    ("op", "constants", "expected"),
    [
        ("Equal", [A, B], A == B),
        ("Greater", [A, B], A > B),
        ("Less", [A, B], A < B),
        ("LessEqual", [A, B], A <= B),
        ("SubFusion", [A, B], A - B),
        ("AddFusion", [A, -B], A - B),
        ("MulFusion", [np.int64([2**31 + 1])] * 2, np.int64([(2**31 + 1) ** 2])),
        ("DivFusion", [A, B], np.int64([1, 1, 1, -3])),
        ("DivFusion", [np.int64([2**62 - 1]), np.int64([2**31])], np.int64([2**31 - 1])),
        ("Mod", [A, B], np.int64([1, -1, 2, 1])),
        ("Maximum", [A, B], np.maximum(A, B)),
        ("Minimum", [A, B], np.minimum(A, B)),
        ("Abs", [A], abs(A)),
        ("Neg", [A], -A),
        ("Where", [A > 0, A, B], np.where(A > 0, A, B)),
        ("Concat", [A, B], np.concatenate([A, B])),
        ("Gather", [A, [2, 0], 0], A[[2, 0]]),
        ("StridedSlice", [A, [1], [3], [1]], A[1:3]),
        ("BroadcastTo", [A, [2, 4]], np.stack([A, A])),
        ("Range", [A[0], A[0] + 3, np.int64(1)], A[0] + np.arange(3)),
        ("AddFusion", [INT32, 1], INT32 + 1),
        ("AddFusion", [FLOATS, 1.0], FLOATS + 1),
        ("Equal", [FLOATS, FLOATS], np.array([False, True, True, True])),
        ("DivFusion", [1.0, FLOATS], np.float32([np.nan, 0, -np.inf, 2**-24])),
    ],
)
def test_an_operator(op, constants, expected):
    found = folded(op, *constants, dtype=expected.dtype)
    np.testing.assert_array_equal(found, expected, strict=True)


def test_a_product():
    found = folded("ReduceFusion", np.int64([2**31 + 1] * 2), dtype="int64", mode=3)
    assert found.item() == (2**31 + 1) ** 2


@pytest.mark.parametrize(
    ("array", "dtype"),
    [
        (A, "int32"),
        # Through float64, this would round twice.
        (np.int64([2**60 + 2**36 + 1]), "float32"),
        (np.float32([2**62, -1.5]), "int64"),
        (FLOATS, "bool"),
    ],
)
def test_a_cast(array, dtype):
    found = folded("Cast", array, TYPE_NUMBERS[dtype], dtype=dtype)
    np.testing.assert_array_equal(found, array.astype(dtype), strict=True)


def test_a_list_that_is_partly_known():
    b = Builder()
    joined = b.node("Concat", b.input(A[:1]), A)
    b.output("Equal", b.node("StridedSlice", joined, [1], [5], [1]), B, dtype="bool")
    b.output("SubFusion", joined, B[:1], dtype="int64")
    equal, difference = run(to_onnx(b.to_bytes()), b.feeds)
    assert (equal.tolist(), difference.tolist()) == ([False] * 4, [1, *(A - BIG).tolist()])
