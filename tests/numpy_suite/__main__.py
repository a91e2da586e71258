"""Fails if the kernels change the outcome of one of NumPy's tests.

Usage: python -m tests.numpy_suite [FILE...], with files named as in FILES.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.numpy_suite.outcomes import both_ways, differences

CORE = (
    "ufunc umath umath_accuracy umath_complex multiarray numeric einsum scalarmath indexing "
    "item_selection mem_overlap casting_unittests half errstate nep50_promotions regression"
)
FILES = [
    *(f"_core/tests/test_{name}.py" for name in CORE.split()),
    "linalg/tests/test_linalg.py",
    "linalg/tests/test_regression.py",
    "lib/tests/test_function_base.py",
    "lib/tests/test_nanfunctions.py",
]

changed = {}
for file in sys.argv[1:] or FILES:
    with tempfile.TemporaryDirectory() as folder:
        stock, ours = both_ways(Path(folder), f"numpy/{file}")
    found = differences(stock, ours)
    counts = Counter(outcome for outcome, _ in ours.values())
    print(f"{file}: {dict(counts)}, {len(found)} changed", flush=True)
    changed |= found
for name, difference in changed.items():
    print(f"\n{name}: {difference}")
sys.exit(bool(changed))
