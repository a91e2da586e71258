"""Prints each benchmark as a ratio to its peer. Usage: python -m tests.bench [NAME...]"""

import importlib
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "py_src"))

names = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*"))
if unknown := set(sys.argv[1:]) - set(names):
    sys.exit(f"expected names among {', '.join(names)}; got {', '.join(unknown)}")

print("| Measure | Peer | Ours | Peer's | Ratio | At most |\n|---|---|--:|--:|--:|--:|")
for name in sys.argv[1:] or names:
    for measure, peer, ours, theirs, unit, target in importlib.import_module(
        f"tests.bench.bench_{name}"
    ).rows():
        ratio = ours / theirs
        verdict = "" if target is None else f"{target:.3g}{'' if ratio <= target else ' (short)'}"
        figures = f"{ours:.4g} {unit} | {theirs:.4g} {unit} | {ratio:.3g}"
        print(f"| {measure} | {peer} | {figures} | {verdict} |", flush=True)
