"""What the kernels round in their own way stays within NumPy's bounds, and is the same anywhere."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.paths import DIST, NUMPY

# The most that NumPy's validation sets allow, for float32 and float64.
BOUNDS = {
    "exp": {"f": 3, "d": 1},
    "log": {"f": 4, "d": 1},
    "log2": {"f": 3, "d": 1},
    "log10": {"f": 4, "d": 1},
    "log1p": {"f": 2, "d": 1},
    "exp2": {"f": 2, "d": 1},
    "expm1": {"f": 3, "d": 1},
    "cbrt": {"f": 2, "d": 2},
    "sin": {"f": 2, "d": 1},
    "cos": {"f": 2, "d": 1},
    "tan": {"f": 4, "d": 1},
    "arcsin": {"f": 4, "d": 1},
    "arccos": {"f": 3, "d": 1},
    "arctan": {"f": 3, "d": 1},
    "sinh": {"f": 2, "d": 1},
    "cosh": {"f": 3, "d": 1},
    "tanh": {"f": 2, "d": 2},
    "arcsinh": {"f": 2, "d": 1},
    "arccosh": {"f": 2, "d": 1},
    "arctanh": {"f": 2, "d": 1},
}
# It has no sets for these. Its own vector loops for them promise 4.
OTHERS = {
    **{name: {"f": 1, "d": 1} for name in ("cube", "eighth", "gamma", "growth", "steep")},
    "softplus": {"f": 4, "d": 4},
    # A huge angle is left to the C library, which rounds three times.
    "turn": {"F": 2, "D": 4},
    "absolute": {"F": 1, "D": 1},
    **{name: {"f": 4, "d": 4} for name in ("angle", "slope", "flat")},
}
# The C library's long double functions are its float64 ones, and these two are themselves 1 off.
LOOSE_ORACLES = {("sinh", "d"), ("arctanh", "d")}
RECORDED = [(name, letter) for name, bounds in BOUNDS.items() for letter in bounds]
FUNCTIONS = [(name, letter) for name, bounds in (BOUNDS | OTHERS).items() for letter in bounds]


@pytest.mark.parametrize(("name", "letter"), FUNCTIONS)
def test_within_bounds_over_the_whole_range(in_page, name, letter):
    count = 50_000 if letter in "fF" else 10_000
    steps, where = in_page("accuracy.worst_error", name, letter, count)
    assert steps <= (BOUNDS | OTHERS)[name][letter] + ((name, letter) in LOOSE_ORACLES), where
    assert not in_page("accuracy.depends_on_place", name, letter)


@pytest.mark.parametrize(("name", "letter"), RECORDED)
def test_numpys_validation_sets(in_page, name, letter):
    """NumPy's own test of them skips in wasm."""
    text = (NUMPY / f"numpy/_core/tests/data/umath-validation-set-{name}.csv").read_text()
    dtype = "np.float32," if letter == "f" else "np.float64,"
    rows = [line.split(",")[1:] for line in text.splitlines() if line.startswith(dtype)]
    assert in_page("accuracy.recorded_error", name, letter, rows) <= 1


def test_long_sums_are_as_exact_as_a_blas(in_page):
    assert max(in_page("accuracy.errors_of_long_sums")) < 5e-5


@pytest.fixture(scope="module")
def digest_in_node():
    files = {
        path.name: path.read_text() for path in Path(__file__).with_name("in_page").glob("*.py")
    }
    script = f"""import {{ load }} from "{(DIST / "index.js").as_uri()}";
        const rt = await load({{ files: {json.dumps(files)} }});
        console.log((await rt.import("accuracy")).digest({json.dumps(FUNCTIONS)}));"""
    return subprocess.check_output(["node", "--input-type=module"], input=script, text=True).strip()


def test_every_engine_gives_nodes_bits(after_any_start, digest_in_node):
    assert after_any_start("accuracy.digest", FUNCTIONS) == digest_in_node
