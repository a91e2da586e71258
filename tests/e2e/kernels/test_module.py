import gzip
import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.paths import ROOT


def test_it_adds_at_most_140_kb():
    assert len(gzip.compress((ROOT / "build" / "kernels" / "_simd.so").read_bytes())) <= 140_000


def test_the_wheel_stays_pure(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    assert wheel.endswith("-py3-none-any.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if name.endswith(".so")]


PRODUCTS_IN_A_FULL_HEAP = """
import numpy as np

def outcomes():
    a, out = np.ones((300, 300), "f"), np.empty((300, 300), "f")
    wide, values = np.eye(300), np.arange(100000.0)[::-1].copy()
    held, size = [], 2**30
    while size >= 2**15:
        try:
            held.append(np.empty(size, "B"))
        except MemoryError:
            size //= 2
    found = []
    for call in (
        lambda: a @ a,
        lambda: a.dot(a.T),
        lambda: np.einsum("ij,jk", a, a),
        lambda: np.linalg.solve(wide, wide[0]),
        lambda: np.fft.fft(wide[0]),
        lambda: np.matmul(a, a.T, out=out)[0],
        lambda: values.sort() or values[1:],
    ):
        try:
            found.append(float(call().flat[0]))
        except MemoryError:
            found.append("MemoryError")
    held.clear()
    return [*found, float((a @ a)[0, 0])]
"""


def test_a_full_heap_is_a_memory_error(spare_tab):
    script = "return (await (await load()).module(source)).outcomes()"
    assert spare_tab(script, source=PRODUCTS_IN_A_FULL_HEAP) == [*5 * ["MemoryError"], 300, 1, 300]
