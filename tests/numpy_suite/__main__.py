"""Runs all of NumPy's tests on our build. Lists each that passes only on the published wheel, and
fails if expected_failures.toml has no reason for one.

Usage: python -m tests.numpy_suite [PATH...], with files or folders such as linalg/tests.
"""

import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.numpy_suite.outcomes import outcomes, reason_for, regressions
from tests.paths import NUMPY

# A runtime's memory only grows, so each takes a few files.
FILES_A_RUN = 12


def run(paths):
    ours = outcomes("ours", *paths)
    counts = Counter(outcome for outcome, _ in ours.values())
    print(f"{paths[0]} to {paths[-1]}: {dict(counts)}", flush=True)
    return counts, regressions(ours)


files = sorted(str(path.relative_to(NUMPY)) for path in NUMPY.glob("numpy/**/tests/test_*.py"))
files = [file for file in files if any(f"numpy/{part}" in file for part in sys.argv[1:] or [""])]
with ThreadPoolExecutor(os.process_cpu_count()) as pool:
    runs = [files[start : start + FILES_A_RUN] for start in range(0, len(files), FILES_A_RUN)]
    results = list(pool.map(run, runs))
failed = {name: report for _, found in results for name, report in found.items()}
for name, report in failed.items():
    print(f"{name}:", reason_for(name) or f"UNEXPECTED\n{report}")
print(dict(sum((counts for counts, _ in results), Counter())), f"{len(failed)} only on ours")
sys.exit(not all(map(reason_for, failed)))
