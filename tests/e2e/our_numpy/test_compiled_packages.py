"""Packages that were built for 32-bit indices keep working, and their users keep 64 bits."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.e2e.in_page import caller
from tests.e2e.our_numpy.in_page import real_packages
from tests.paths import NUMPY, ROOT

PACKAGE = Path(__file__).with_name("indexer")
USER = """
import functools
import numpy as np
import indexer
import numpy.polynomial, numpy.random

x = np.array([3.0, 1.0, 2.0])

class Mine(indexer.Tree):
    def __init__(self):
        super().__init__(4)

def error_of(function, *args):
    try:
        function(*args)
    except (ValueError, TypeError) as error:
        return type(error).__name__

def results():
    counts, calls, tree = np.arange(3), [], indexer.Tree(4)
    indexer.increment(counts)
    return {
        "its Python": indexer.from_python(x),
        "its Cython": [indexer.order_inside(x), *map(functools.partial(indexer.order_inside), [x])],
        "its classes": [tree[1], tree.second, indexer.Tree(count=2).second],
        "indirectly": [
            Mine().second, functools.partial(indexer.Tree, 4)().second,
            [each.second for each in map(indexer.Tree, [4])][0], getattr(tree, "second"),
        ],
        "the user's arrays": indexer.weighted(np.argsort(x), counts=np.ones(3, dtype=int)),
        "a write": counts.tolist(),
        "the C API": indexer.as_intp(np.array([7, 5])),
        "too wide": [error_of(f, 2 ** np.arange(41)) for f in (indexer.increment, indexer.as_intp)],
        "not run twice": [error_of(indexer.count_then_take, calls, np.arange(2)), calls],
        "the user's integers": [
            each.dtype.name
            for each in (
                np.argsort(x), np.intp(1), np.zeros(1, int), (x > 0) + 1,
                np.random.randint(9, size=1), indexer.call_back(lambda: np.arange(2)),
                np.polynomial.polynomial.polyx,
            )
        ],
    }
"""


@pytest.fixture(scope="module")
def extension(tmp_path_factory):
    folder = tmp_path_factory.mktemp("indexer")
    source, module = folder / "_core.c", folder / "_core.so"
    cython = [sys.executable, "-m", "cython", "-3", "-I", NUMPY, "--module-name", "indexer._core"]
    subprocess.run([*cython, PACKAGE / "_core.pyx", "-o", source], check=True)
    flags = ["-shared", "-fvisibility=hidden", f"-I{NUMPY}/numpy/_core/include"]
    subprocess.run([ROOT / "build/toolchain/cc", *flags, source, "-o", module], check=True)
    return module.read_bytes()


def test_a_cython_module(spare_tab, extension):
    results = spare_tab(
        """const rt = await load({ files: {
            "indexer/__init__.py": init,
            "indexer/_core.cpython-314-wasm32-emscripten.so": Uint8Array.fromHex(extension),
        } });
        return (await rt.module(source)).results();""",
        init=(PACKAGE / "__init__.py").read_text(),
        extension=extension.hex(),
        source=USER,
    )
    assert results == {
        "its Python": [[9, 3, 3, 14, 7, 66, 8, 15, 3], [True] * 9],
        "its Cython": [[1, 2, 0, 0, 0, 1, 1]] * 2,
        "its classes": [2, [1, 1], [1, 1]],
        "indirectly": [[1, 1]] * 4,
        "the user's arrays": 5,
        "a write": [1, 2, 3],
        "the C API": [5, 0],
        "too wide": ["ValueError", "TypeError"],
        "not run twice": ["ValueError", [1]],
        "the user's integers": ["int64"] * 7,
    }


def test_real_wheels_give_the_desktops_results(spare_tab, request):
    wheels = (ROOT / "build" / "published").glob("*.whl")
    urls = [f"/build/published/{path.name}" for path in wheels if "numpy" not in path.name]
    assert len(urls) == 3
    spare_tab("globalThis.rt = await load({ packages })", packages=urls)
    assert caller(spare_tab, request.path)("real_packages.results") == real_packages.results()
