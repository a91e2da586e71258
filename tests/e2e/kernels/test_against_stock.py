"""Exact operations keep their bits. The oracle is the loop that each kernel replaces."""

import pytest

FAMILIES = (
    "unary binary overlapping reductions axes extremes casts halves divisions powers choices "
    "orders indexing counts plain_calls products signals"
)


@pytest.mark.parametrize("family", FAMILIES.split())
def test_no_bit_changes(in_page, family):
    calls, changed = in_page("against_stock.changed_calls", family, 1)
    assert calls > 100
    assert changed == []
