from tests.numpy_suite.outcomes import outcomes, reason_for, regressions

FILES = (
    "_core/tests/test_ufunc _core/tests/test_indexing _core/tests/test_custom_dtypes "
    "linalg/tests/test_regression"
)


def test_numpys_own_tests_pass():
    """A quick part of `make numpy-tests`."""
    ours = outcomes("ours", *(f"numpy/{file}.py" for file in FILES.split()), "-m", "not slow")
    assert sum(outcome == "passed" for outcome, _ in ours.values()) > 800
    assert {name: why for name, why in regressions(ours).items() if not reason_for(name)} == {}
