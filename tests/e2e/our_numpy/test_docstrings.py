import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from tests.e2e.in_page import caller


def on_the_desktop():
    """In a process of its own, since the examples change NumPy's settings."""
    script = "import json, docstrings; print(json.dumps(docstrings.values()))"
    folder = Path(__file__).with_name("in_page")
    return json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=folder))


def is_same(ours, theirs):
    if "parts" in theirs:
        parts = ours.get("parts", [])
        return len(parts) == len(theirs["parts"]) and all(map(is_same, parts, theirs["parts"]))
    return ours.get("text") == theirs["text"] and np.allclose(
        ours.get("floats", 0), theirs.get("floats", 0), rtol=1e-5, atol=1e-9
    )


def test_99_percent_of_numpys_examples_give_the_desktops_values(spare_tab, request):
    # Addresses and unseeded numbers differ from one run to the next.
    first, second = on_the_desktop(), on_the_desktop()
    desktop = {key: value for key, value in first.items() if is_same(second[key], value)}
    spare_tab("globalThis.rt = await load()")
    page = caller(spare_tab, request.path)("docstrings.values")
    different = [key for key, value in desktop.items() if not is_same(page.get(key, {}), value)]
    print(f"{len(different)} of {len(desktop)} differ:", *different, sep="\n")
    assert len(desktop) > 2500
    assert len(different) <= 0.01 * len(desktop)
