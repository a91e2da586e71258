"""Times NumPy calls. The same file runs on a desktop, in stock Pyodide and in our runtime."""

import time
from functools import cache

import numpy as np
from numpy_programs import PROGRAMS

rng = np.random.default_rng(0)
SIZE = 250_000
ARRAYS = {
    "M": lambda: rng.standard_normal((300, 300)),
    "Z": lambda: rng.standard_normal((200, 400)).view("D"),
    "Definite": lambda: np.cov(rng.standard_normal((300, 600))),
    "Tall": lambda: rng.standard_normal((1000, 100)),
    "Banded": lambda: 3 * np.eye(300) + np.eye(300, k=1) + np.eye(300, k=-1),
    "Threes": lambda: rng.standard_normal((1000, 3, 3)),
    "Counts": lambda: rng.integers(0, 100, (200, 200)),
    "wave": lambda: rng.standard_normal(2**16),
    "Frames": lambda: rng.standard_normal((200, 400), "f"),
    "Picture": lambda: rng.random((512, 512)),
    "A": lambda: rng.random((500, 500), "f"),
    "B": lambda: rng.random((500, 500), "f"),
    "Odd": lambda: rng.random((499, 1006), "f")[:, ::2],
    "A64": lambda: rng.random((500, 500)),
    "B64": lambda: rng.random((500, 500)),
    "Table": lambda: rng.random((20_000, 384), "f"),
    "Queries": lambda: rng.random((32, 384), "f"),
    "Stack": lambda: rng.random((12, 128, 64), "f"),
    "Rows": lambda: rng.random((SIZE // 10, 10), "f"),
    "x": lambda: rng.standard_normal(SIZE, "f"),
    "y": lambda: rng.random(SIZE, "f") + 0.1,
    "x64": lambda: rng.standard_normal(SIZE),
    "y64": lambda: rng.random(SIZE) + 0.1,
    "f16": lambda: rng.random(SIZE).astype("e"),
    "c128": lambda: rng.random(SIZE).view("D"),
    "i32": lambda: rng.integers(0, 1000, SIZE, np.int32),
    "u8": lambda: rng.integers(0, 256, SIZE, np.uint8),
    "taps": lambda: rng.random(64, "f"),
    "holes": lambda: np.where(rng.random(SIZE) < 0.05, np.nan, rng.random(SIZE, "f")),
    "holes64": lambda: np.where(rng.random(SIZE) < 0.05, np.nan, rng.random(SIZE)),
    "four": lambda: rng.random(4, "f"),
    "square": lambda: rng.random((2, 2), "f"),
    "c64": lambda: rng.random(SIZE, "f").view("F"),
    "unit": lambda: rng.random(SIZE, "f"),
    "unit64": lambda: rng.random(SIZE),
    "i64": lambda: rng.integers(-(10**6), 10**6, SIZE, np.int64),
    "j64": lambda: rng.integers(-(2**62), 2**62, SIZE, np.int64),
    "labels": lambda: rng.integers(0, 1000, SIZE, np.int64),
    "indices": lambda: rng.integers(0, SIZE, SIZE, np.int64),
    "mask": lambda: rng.random(SIZE) < 0.5,
    "hwc": lambda: rng.integers(0, 256, (480, 640, 3), np.uint8),
    "chw": lambda: rng.integers(0, 256, (3, 480, 640), np.uint8),
    "hwc32": lambda: rng.random((224, 224, 3), "f"),
    "chw32": lambda: rng.random((3, 224, 224), "f"),
}


@cache
def array(name):
    return ARRAYS[name]()


@cache
def job(text):
    """A program's name, or an expression in the arrays above."""
    for program in PROGRAMS:
        if program.__name__ == text:
            return program(rng)
    names = compile(text, "<call>", "eval").co_names
    return eval(
        f"lambda: {text}", {"np": np} | {name: array(name) for name in names if name in ARRAYS}
    )


def milliseconds(text):
    """Of one call, from as many as fill 20 ms."""
    run, count = job(text), 1
    while True:
        start = time.perf_counter()
        for _ in range(count):
            run()
        if (elapsed := time.perf_counter() - start) > 0.02:
            return 1000 * elapsed / count
        count *= 2 if elapsed > 0.002 else 8
