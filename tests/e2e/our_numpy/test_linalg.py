"""linalg gives a desktop's signs, and residuals as small as its own."""

import numpy as np
import pytest

from tests.e2e.our_numpy.in_page import decompositions


@pytest.fixture
def both(in_page):
    return lambda name, *arguments: (
        in_page(f"decompositions.{name}", *arguments),
        getattr(decompositions, name)(*arguments),
    )


FIRST_USE = """
import sys
import numpy as np

def outcomes():
    name = "numpy.linalg._umath_linalg"
    np.linalg.norm(np.ones(3))
    was_loaded = name in sys.modules
    solution = np.linalg.solve(np.diag([2, 4]), [1, 1]).tolist()
    return [was_loaded, solution, np.linalg._umath_linalg is sys.modules[name]]
"""


def test_lapack_loads_on_its_first_use(spare_tab):
    script = "return (await (await load()).module(source)).outcomes()"
    assert spare_tab(script, source=FIRST_USE) == [False, [0.5, 0.25], True]


@pytest.mark.parametrize("letter", "fdFD")
@pytest.mark.parametrize("name", decompositions.VECTORS)
def test_signs(both, name, letter):
    # Rounding decides a few signs, so two desktops differ too: in `eig` of a larger matrix, often.
    sizes = [2, 3, 4] if name.split()[0] == "eig" else [2, 3, 6, 20, 60]
    for size in sizes:
        ours, desktop = both("vectors", name, letter, size, 20)
        assert np.isclose(ours, desktop, atol=1e-4).all(axis=1).sum() >= 18, size


def test_seeded_multivariate_normal(both):
    np.testing.assert_allclose(*both("seeded_samples"), atol=1e-12)


@pytest.mark.parametrize("letter", "dD")
@pytest.mark.parametrize("kind", ["ill-conditioned", "rank-deficient", "graded", "banded", "tiny"])
def test_residuals(both, kind, letter):
    for size in 7, 45, 163:
        ours, desktop = both("residuals", kind, letter, size)
        assert ours.keys() == desktop.keys()
        assert not {
            name: (size, error, desktop[name])
            for name, error in ours.items()
            if not error <= 4 * desktop[name] + 16
        }


@pytest.mark.parametrize("letter", "dD")
def test_determinants(both, letter):
    np.testing.assert_allclose(*both("determinants", letter), atol=1e-10)


@pytest.mark.parametrize("letter", "fdFD")
def test_the_determinant_of_a_nan_is_nan(in_page, letter):
    assert in_page("decompositions.determinants_that_hide_a_nan", letter) == []


@pytest.mark.parametrize("size", [3, 37, 300])
def test_refusals(in_page, size):
    expected = [*2 * ["Singular matrix"], "Matrix is not positive definite"]
    assert in_page("decompositions.refusals", size) == expected
