"""linalg and fft give a desktop's signs, and residuals as small as its own."""


def test_lapack_loads_on_its_first_use(after_any_start):
    assert after_any_start("decompositions.first_use") == [False, [0.5, 0.25], True]
