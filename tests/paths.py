"""Where the tests find the checkout and their data."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
DATA = ROOT / "tests" / "data"
NUMPY = ROOT / "build" / "numpy" / "site"
# The wasm wheel that NumPy itself publishes.
PUBLISHED_NUMPY = "build/published/numpy-2.6.0rc1-cp314-cp314-pyemscripten_2026_0_wasm32.whl"
# Other people's models, which this repository may not hold.
PUBLIC = ROOT.parent / "shared" / "data" / "public"

needs_public = pytest.mark.skipif(
    not PUBLIC.is_dir(), reason="the third-party models in ../shared/data/public are absent"
)
