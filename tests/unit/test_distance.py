import math

import numpy as np
import pytest

from mstensor.layers import Distance, gap_between

NAN, INF = math.nan, math.inf


@pytest.mark.parametrize(
    ("x", "y", "gap"),
    [
        (np.uint8([0, 255]), np.uint8([255, 0]), [-255, 255]),
        (np.array([True, False]), np.array([False, False]), [1, 0]),
        (np.int64([2**62 + 1, -(2**63)]), np.int64([2**62, 2**63 - 1]), [1, -(2.0**64)]),
        (np.array(2**64 - 2, np.uint64), np.array(2**64 - 1, np.uint64), -1),
        (np.float32([NAN, INF, INF, NAN]), np.float32([NAN, INF, -INF, 1]), [0, 0, INF, NAN]),
        (np.float16([65504]), np.float16([-65504]), [131008]),
        (np.complex64([1 + 2j]), np.complex64([1]), [2j]),
    ],
)
def test_gaps(x, y, gap):
    np.testing.assert_array_equal(gap_between(x, y), gap)


@pytest.mark.parametrize("scale", [1, 1e300, 1e-300])
def test_blocks_give_the_textbook_figures_at_any_scale(scale):
    x, y = np.random.default_rng(0).normal(size=(2, 100))
    found = Distance()
    for part in (slice(30), slice(30, 30), slice(30, None)):
        found.add(x[part] * scale, y[part] * scale)
    gap, norm = np.abs(x - y), np.linalg.norm
    assert (found.largest_at, found.differing) == (gap.argmax(), 100)
    np.testing.assert_allclose(
        [found.largest / scale, found.mean / scale, found.rms / scale, found.cosine, found.error],
        [gap.max(), gap.mean(), norm(gap) / 10, x @ y / norm(x) / norm(y), norm(gap) / norm(x)],
    )


def test_what_is_not_finite_is_counted_apart():
    found = Distance().add(np.array([NAN, INF, 0, 0]), np.array([NAN, 1, 2, 0]))
    assert (found.skipped, found.skipped_differing, found.differing) == (2, 1, 2)
    assert (found.largest, found.mean, found.error) == (2, 1, INF)
    assert math.isnan(found.cosine)
