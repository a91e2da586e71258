"""Fails if one of ONNX's node tests has another outcome than known_failures.toml gives.

Usage: python -m tests.onnx_suite [MODULE...], with modules named as in onnx.backend.test.case.node.
"""

import sys

from tests.onnx_suite.outcomes import KNOWN, collect, outcomes, surprises

faults = outcomes(collect(sys.argv[1:]))
print(f"{list(faults.values()).count(None)} pass, of the {len(faults)} that a desktop passes.")
for group in KNOWN:
    if count := sum(bool(faults.get(f"test_{name}")) for name in group["tests"].split()):
        print(f"{count:4} fail: {group['reason']}")
found = surprises(faults)
for name, outcome in found.items():
    print(f"\n{name}: {outcome}")
sys.exit(bool(found))
