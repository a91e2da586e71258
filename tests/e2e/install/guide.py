"""The files and commands that docs/guide.md, or another page, prints."""

import re

from tests.e2e.test_docs import examples
from tests.paths import ROOT

GUIDE = ROOT / "docs" / "guide.md"


def write_files(folder, *names, page=GUIDE):
    """A block's first line names its file, and a later block of that name adds to it."""
    blocks = examples(page, r"\w+")
    for name in names:
        parts = [code for code in blocks if re.match(rf"\S+ {re.escape(name)}\s", code)]
        assert parts, f"{page.name} has no {name}"
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("\n".join(parts))


def commands(word, page=GUIDE):
    """The one block of shell commands that holds `word`."""
    (block,) = [code for code in examples(page, "sh") if word in code]
    return block
