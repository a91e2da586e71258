"""Fuzz the readers with atheris, one after another. Corpora and findings go to build/fuzz/."""

import argparse
import subprocess
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
OUTPUT = ROOT / "build" / "fuzz"
# atheris leaks the result of each comparison of arrays, so a fresh process takes over the corpus.
ROUND_SECONDS = 100


def fuzz(name, seconds):
    """libFuzzer ends the process, so each round gets one of its own."""
    import atheris

    with atheris.instrument_imports(include=["mstensor"]):
        from mstensor import FormatError, limits
        from tests.fuzz.targets import TARGETS

        # The package imports these on first use, which would be too late to instrument them.
        import_module("mstensor.translate" if name == "translator" else "mstensor.formats.files")

    # The same check at a lower threshold: filling legal half gigabytes would take the whole run.
    limits.DECODED_ALLOWANCE_BYTES = 2**22
    warnings.simplefilter("error")
    target, seeds = TARGETS[name]
    corpus = OUTPUT / name
    corpus.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(seeds()):
        (corpus / f"seed-{index}").write_bytes(seed)

    def run(data):
        with suppress(FormatError):
            target(data)

    options = [f"-max_total_time={seconds}", "-timeout=20", "-rss_limit_mb=1024"]
    options += ["-print_final_stats=1", f"-artifact_prefix={OUTPUT}/{name}-"]
    atheris.Setup([name, *options, str(corpus)], run)
    atheris.Fuzz()


def survives(name, seconds):
    for spent in range(0, seconds, ROUND_SECONDS):
        options = ["--one-round", f"--seconds={min(ROUND_SECONDS, seconds - spent)}", name]
        if subprocess.run([sys.executable, "-m", "tests.fuzz", *options], cwd=ROOT).returncode:
            return False
    return True


def main():
    sys.path.insert(0, str(ROOT / "py_src"))
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--one-round", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("targets", nargs="*", help="all of them by default")
    args = parser.parse_args()
    if args.one_round:
        return fuzz(args.targets[0], args.seconds)
    from tests.fuzz.targets import TARGETS

    if unknown := set(args.targets) - set(TARGETS):
        parser.error(f"expected targets among {', '.join(TARGETS)}; got {', '.join(unknown)}")
    failed = [name for name in args.targets or TARGETS if not survives(name, args.seconds)]
    return f"Findings in {', '.join(failed)}: see {OUTPUT}" if failed else None


if __name__ == "__main__":
    sys.exit(main())
