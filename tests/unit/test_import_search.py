"""Which code makes a runtime start the engine."""

import sys

import pytest

from mstensor.bridge.import_search import in_module, in_source

USES = "def f():\n    import wanted"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "wave", raising=False)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    return write


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import os, wanted as w", True),
        ("try: from wanted.inner import x\nexcept ImportError: pass", True),
        ("\ufeff\r\n    import wanted\r\n    await f()\r\n", True),
        ("import importlib\nimportlib.import_module('wanted')", True),
        ("import os, \\\n  pack.uses", True),
        ("from pack import (\n  plain,  # the (first) one\n  uses as u,\n)", True),
        ("from pack.star import *", True),
        ("import pack.sub.up", True),
        ("import pack.computed", True),
        ("import sys\nsys.path.append('pack')\nimport uses", True),
        ("import pack.latin", True),
        ("import pack.tight", True),
        ("import wave", True),
        ("x = 1; import eager.plain", True),
        ("import pack.plain, pack.circle, numpy, absent", False),
        ("# import wanted\nx = '''\nimport wanted\n'''", False),
        ("import wanted_not\nfrom .wanted import x", False),
    ],
)
def test_imports_are_followed_to_any_depth(write, source, expected):
    write(
        {
            "pack/__init__.py": "",
            "pack/plain.py": "'wanted'",
            "pack/uses.py": USES,
            "pack/star.py": "from . import uses",
            "pack/sub/up.py": "from ..uses import f",
            "pack/tight.py": "from.uses import f",
            "wave.py": USES,
            "pack/circle.py": "import pack.circle",
            "pack/computed.py": "def load(name): return __import__(f'pack.{name}')",
            "pack/latin.py": f"# coding: latin-1\n# \xe9\n{USES}".encode("latin-1"),
            "eager/__init__.py": "from pack.uses import f",
            "eager/plain.py": "",
        }
    )
    assert in_source("wanted", source) is expected


def test_a_module_by_name(write):
    write({"uses.py": USES, "plain.py": ""})
    names = ["wanted", "wanted.inner", "uses", "plain", "absent", "", "..", "a/b"]
    assert [in_module("wanted", name) for name in names] == [True] * 3 + [False] * 5
