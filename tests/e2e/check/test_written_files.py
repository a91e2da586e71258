"""The files that a function writes are compared, and only the desktop's reach the disk."""

import gc
import importlib
from pathlib import Path

import pytest

from mstensor.testing import CannotCheck, assert_same

START = """
import gzip, json, os, pickle, shutil, sys, tempfile
from pathlib import Path
import numpy as np
import mstensor

def f(by):
    x = np.array([0.5 + by * (sys.platform == "emscripten")])
"""
FILES = {"old.txt": "old\n", "tree/inner/leaf.txt": "leaf\n"}


@pytest.fixture
def saving(project):
    def define(body):
        project(
            FILES | {"saving.py": START + "".join(f"    {line}\n" for line in body.split("\n"))}
        )
        return importlib.import_module("saving").f

    return define


def on_disk():
    files = (each for each in Path().rglob("*") if each.is_file() and each.suffix != ".py")
    return {each.as_posix(): each.read_text() for each in files}


@pytest.mark.parametrize(
    "body",
    [
        "np.save('out.npy', x)",
        "with open('out.npy', 'wb') as file:\n    np.save(file, 1)\n    np.save(file, x)",
        "np.savez_compressed('out.npz', x=x)",
        "np.savetxt('out.csv.gz', x)",
        "mstensor.write(x, 'out.safetensors')",
        "Path('out.json').write_text(json.dumps({'x': x[0]}))",
        "Path('out.pkl').write_bytes(pickle.dumps({'x': x}))",
    ],
)
def test_saved_values_are_compared_with_the_tolerance(body, saving, difference):
    function = saving(body)
    assert_same(function, 1e-15)
    report = difference(function, 0.25)
    assert "file out." in report
    assert "saving.py:7\n" in report


PNG = """import struct, zlib
def chunk(kind, data):
    return struct.pack('>I', len(data)) + kind + data + struct.pack('>I', zlib.crc32(kind + data))
header = chunk(b'IHDR', struct.pack('>2I5B', 1, 1, 8, 0, 0, 0, 0))
pixels = chunk(b'IDAT', zlib.compress(b'\\0\\7', 9 * (sys.platform == 'emscripten')))
note = chunk(b'tEXt', b'note\\0%r' % x.item())
Path('out.png').write_bytes(b'\\x89PNG\\r\\n\\x1a\\n' + header + {} + chunk(b'IEND', b''))"""
SAFETENSORS = """empty = {'dtype': 'U8', 'shape': [0], 'data_offsets': [0, 0]}
header = json.dumps({'__metadata__': {'note': str(x)}, 'x': empty}).encode()
Path('out.safetensors').write_bytes(len(header).to_bytes(8, 'little') + header)"""


@pytest.mark.parametrize(
    "body", [PNG.format("note + pixels"), PNG.format("pixels + note"), SAFETENSORS]
)
def test_so_is_a_files_metadata(body, saving, difference):
    function = saving(body)
    assert_same(function, 0)
    assert "metadata['note']" in difference(function, 0.25)


@pytest.mark.parametrize(
    ("body", "left"),
    [
        ("Path('old.txt').write_text(str(x))", {"old.txt": "[0.5]"}),
        (
            "with open('old.txt', 'a') as file:\n    print(x, file=file)",
            {"old.txt": "old\n[0.5]\n"},
        ),
        ("with open('old.txt', 'r+') as file:\n    file.write(str(x[0]))", {"old.txt": "0.5\n"}),
        ("os.makedirs('a/b')\nPath('a/b/c').write_text(str(x))", {"a/b/c": "[0.5]"}),
        ("Path('new').write_text(str(x))\nos.replace('new', 'old.txt')", {"old.txt": "[0.5]"}),
        (
            "os.symlink('old.txt', 'to')\nPath('to').write_text(str(x))",
            dict.fromkeys(["old.txt", "to"], "[0.5]"),
        ),
        ("if x > 0.5:\n    os.remove('old.txt')", {}),
        ("if x > 0.5:\n    os.truncate('old.txt', 0)", {}),
        ("if x > 0.5:\n    shutil.rmtree('tree')", {}),
        ("if x > 0.5:\n    os.rename('tree', 'moved')", {}),
        ("if x == 0.5:\n    os.remove('old.txt')", {"old.txt": None}),
        (
            "os.rename('tree', 'moved')\nreturn x",
            {"tree/inner/leaf.txt": None, "moved/inner/leaf.txt": "leaf\n"},
        ),
        # The runtime must not find what the desktop left.
        (
            "if not os.path.exists('cache'):\n    Path('cache').write_text(str(x))",
            {"cache": "[0.5]"},
        ),
    ],
)
def test_the_disk_is_as_after_one_run_on_the_desktop(body, left, saving, difference):
    assert "first differ at saving.py:7\n" in difference(saving(body), 1)
    assert on_disk() == {name: text for name, text in (FILES | left).items() if text}


def test_the_runtime_sees_its_own_writes_and_no_earlier_ones(saving, capsys):
    function = saving(
        "with tempfile.TemporaryDirectory() as folder:\n"
        "    Path(folder, 'old.txt').write_text('temporary')\n"
        "os.mkdir('made')\n"
        "os.rename('old.txt', 'made/new.txt')\n"
        "return sorted(Path().rglob('*.txt')), Path('made/new.txt').read_text()"
    )
    for _ in range(2):
        assert_same(function, 0)
        assert capsys.readouterr().out.count("  file ") == 2
        Path("made/new.txt").rename("old.txt")
        Path("made").rmdir()


def test_a_file_that_was_open_already_is_named(project):
    project({"logs.py": "LOG = open('log', 'a')\ndef f(text):\n    LOG.write(text)"})
    logs = importlib.import_module("logs")
    with logs.LOG:
        assert_same(logs.f, "")
        with pytest.raises(CannotCheck, match="cannot compare LOG, a file"):
            assert_same(logs.f, "once")
    assert Path("log").read_text() == "once"


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_the_search_for_a_line_leaves_no_writes_in_an_open_file(project, difference):
    user = "import logs, sys\ndef f():\n    logs.LOG.write('once')\n    return sys.maxsize"
    project({"logs.py": "LOG = open('log', 'a')\ndef unused(): pass", "user.py": user})
    with importlib.import_module("logs").LOG:
        assert "NOT COMPARED" in difference(importlib.import_module("user").f)
    gc.collect()
    assert Path("log").read_text() == "once"


def test_nor_does_it_repeat_writes_that_python_does_not_see(saving, difference):
    function = saving(
        "if sys.platform == 'emscripten':\n"
        "    Path('old.txt').write_text('other')\n"
        "else:\n"
        "    os.system('echo more>> old.txt')"
    )
    assert "file old.txt" in difference(function, 0)
    assert on_disk()["old.txt"] == "old\nmore\n"


def test_both_sides_start_in_the_same_folder(saving):
    assert_same(saving("os.chdir('tree')\nreturn os.listdir()"), 0)
    assert on_disk() == FILES


def test_a_stream_that_was_bound_before_the_call(project, difference):
    source = "import sys\ndef f(x=0, out=sys.stdout):\n    print(x or sys.maxsize, file=out)"
    project({"says.py": source})
    function = importlib.import_module("says").f
    assert_same(function, 1)
    assert "line 1 differs" in difference(function)
