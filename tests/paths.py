"""Where the tests find the checkout and their data."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
DATA = ROOT / "tests" / "data"
# Other people's models, which this repository may not hold.
PUBLIC = ROOT.parent / "shared" / "data" / "public"

needs_public = pytest.mark.skipif(
    not PUBLIC.is_dir(), reason="the third-party models in ../shared/data/public are absent"
)
