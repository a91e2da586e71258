"""Regenerate the Python accessors from model.fbs: python schema/generate.py [FLATC]"""

import subprocess
import sys
from pathlib import Path

SCHEMA = Path(__file__).resolve().with_name("model.fbs")
TARGET = SCHEMA.parent.parent / "py_src" / "mstensor" / "formats" / "generated"
HEADER = "# ruff: noqa\n# mypy: ignore-errors\n"


def main(flatc: str = "flatc") -> None:
    options = ["--python", "--gen-onefile", "--python-typing"]
    subprocess.run([flatc, *options, "-o", TARGET, SCHEMA], check=True)
    files = sorted(TARGET.glob("model_generated.py*"))
    for path in files:
        path.write_text(HEADER + path.read_text("utf-8"), "utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", *files], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
