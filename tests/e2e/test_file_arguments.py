"""A File or Blob as an argument."""

import pytest

SOURCE = """
import hashlib, os, numpy as np
from pathlib import Path
def show(path): return isinstance(path, Path), path.name, path.read_text(), os.listdir(path.parent)
def all_of(paths, *, more): return [each.read_text() for each in (*paths, more)]
def where(path): return str(path)
def exists(text): return os.path.exists(text) or os.path.exists(os.path.dirname(text))
def append(path): open(path, "a")
def piece(path, start, size):
    with open(path, "rb") as file:
        file.seek(start)
        return file.read(size).decode(), path.stat().st_size
def mapped(path): return np.load(path, mmap_mode="r").tolist()
async def pulled(get): return (await get()).read_text()
class Reader:
    def __init__(self, path): self.path = Path(path)
    def where(self): return str(self.path)
    def read(self): return self.path.read_text()
"""
MODULE = "using py = await rt.module(source);"


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("notes.txt", "notes.txt"),
        ('né 1 "a" %20 😀\\.tar.gz', 'né 1 "a" %20 😀\\.tar.gz'),
        ("__proto__", "__proto__"),
        ("../../up.py", ".._.._up.py"),
        ("/a\0b", "_a_b"),
        ("..", "blob"),
        ("", "blob"),
        (None, "blob"),
    ],
)
def test_a_file_is_a_path_with_its_name_in_a_folder_of_its_own(any_js, given, name):
    assert any_js(
        f"""{MODULE}
        return await py.show(given === null ? new Blob(["é"]) : new File(["é"], given));""",
        source=SOURCE,
        given=given,
    ) == [True, name, "é", [name]]


def test_files_of_one_name_in_containers_keywords_and_callbacks(any_js):
    assert any_js(
        f"""{MODULE}
        const [a, b, c] = ["a", "", "c"].map((text) => new File([text], "same.txt"));
        return [await py.all_of.withKeywords([a, b, a], {{ more: c }}),
            await py.pulled(async () => c)];""",
        source=SOURCE,
    ) == [["a", "", "a", "c"], "c"]


def test_a_file_lasts_as_long_as_python_holds_it(any_js):
    assert any_js(
        f"""{MODULE}
        const file = new File(["kept"], "a.txt");
        const reader = await py.Reader(file);
        const [dropped, kept] = [await py.where(file), await reader.where()];
        const before = [await py.exists(dropped), await reader.read()];
        reader.$dispose();
        return [...before, await py.exists(kept)];""",
        source=SOURCE,
    ) == [False, "kept", False]


def test_a_write_that_could_not_reach_the_file_raises(any_js):
    error = any_js(f"{MODULE} return await caught(() => py.append(new Blob()));", source=SOURCE)
    assert error["type"] == "PermissionError"


def test_a_file_can_be_mapped(any_js):
    assert any_js(
        f"""{MODULE} using x = rt.tensor({{ shape: [2], data: [1, 2] }});
        return await py.mapped(new File([await rt.write(x, "npy")], "x.npy"));""",
        source=SOURCE,
    ) == [1, 2]


LARGE = "new Blob([...Array(2 ** 11).fill(new Blob([new ArrayBuffer(2 ** 20)])), 'the end'])"


def test_a_worker_reads_a_file_of_over_2_gb_in_pieces(worker_js):
    script = f"{MODULE} return await py.piece({LARGE}, 2 ** 31 + 4, 100);"
    assert worker_js(script, source=SOURCE) == ["end", 2**31 + 7]


def test_this_thread_refuses_it_with_the_remedy(page_js):
    error = page_js(f"{MODULE} return await caught(() => py.where({LARGE}));", source=SOURCE)
    assert "use spawn()" in error["message"]
