"""Each pass of the FFT, along each kind of axis, gives a desktop's values."""

import numpy as np
import pytest

from tests.e2e.our_numpy.in_page import spectra

# More than the plans that are kept, and some twice.
LENGTHS = [1, 2, 3, 8, 30, 49, 96, 121, 125, 243, 96, 1000, 1009, 1024, 1352, 4410, 30]


@pytest.mark.parametrize(("letter", "tolerance"), [("d", 1e-12), ("f", 1e-3)])
def test_transforms(in_page, letter, tolerance):
    for length in LENGTHS:
        ours = in_page("spectra.transforms", letter, length)
        np.testing.assert_allclose(ours, spectra.transforms(letter, length), 0, tolerance)
