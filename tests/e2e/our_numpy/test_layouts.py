"""Our short cuts for slices and channels give what a desktop's general loops do."""

from tests.e2e.our_numpy.in_page import layouts


def test_arithmetic_on_slices(in_page):
    assert in_page("layouts.digests", "arithmetic") == layouts.digests("arithmetic")


def test_copies_of_channels(in_page):
    assert in_page("layouts.digests", "copies") == layouts.digests("copies")
