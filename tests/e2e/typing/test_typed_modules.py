"""The compiler accepts right uses of a typed module, and refuses those that modules.ts marks."""

import subprocess
from pathlib import Path

from tests.paths import ROOT


def test_modules_compile():
    command = [ROOT / "node_modules/.bin/tsc", "--project", Path(__file__).parent]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
