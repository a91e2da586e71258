"""Exact operations keep their bits. The oracle is the loop that each kernel replaces."""

import pytest

from tests.numpy_suite.outcomes import both_ways, differences

FAMILIES = (
    "unary binary overlapping reductions axes extremes casts powers selections products signals"
)


@pytest.mark.parametrize("family", FAMILIES.split())
def test_no_bit_changes(in_page, family):
    calls, changed = in_page("against_stock.changed_calls", family, 1)
    assert calls > 100
    assert changed == []


def test_numpys_own_tests_have_the_same_outcomes(tmp_path):
    """A quick part of `make numpy-tests`."""
    files = ["_core/tests/test_ufunc.py", "_core/tests/test_umath_accuracy.py"]
    stock, ours = both_ways(tmp_path, *(f"numpy/{file}" for file in files), "-m", "not slow")
    assert sum(outcome == "passed" for outcome, _ in stock.values()) > 800
    assert differences(stock, ours) == {}
