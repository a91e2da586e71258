"""Unchanged NumPy calls and whole programs, beside stock Pyodide and one desktop core."""

from statistics import geometric_mean

from onnx import parser

from tests.bench import bench_linalg
from tests.bench.beside_stock import Times, calls_in, in_chromium, in_turns, measure, rows_of
from tests.bench.numpy_programs import PROGRAMS

ARITHMETIC = {
    9: [
        "A @ B",
        "np.dot(A, B.T)",
        "A.dot(B)",
        "np.tensordot(A, B, 1)",
        "np.inner(A, B)",
        "Odd.T @ Odd",
    ],
    4.5: ["A64 @ B64", "np.inner(A64, B64)"],
    3.5: ["np.cov(A)"],
    6: ["np.tanh(x)"],
    5: ["Queries @ Table.T", "Stack @ Stack.mT", "u8.max()"],
    4: ["np.maximum(x, y)", "np.minimum(x, 0)", "x.clip(0, 1)", "x.max()", "x.min()"],
    3: [
        *("np.linalg.norm(x)", "np.vdot(x, y)", "np.convolve(x, taps)", "np.correlate(x, taps)"),
        *("np.exp(x)", "np.log(y)", "np.sin(x)", "np.cos(x)", "x > y", "x > 0"),
    ],
    2: ["Table @ Queries[0]", "Rows.max(-1)", "x.argmax()", "x.argmin()", "np.sqrt(y)"],
    1.5: ["x + y", "x * 2"],
    1.3: ["np.exp(x64)", "np.log(y64)"],
}
# With those of bench_linalg.py, these are also held to the desktop's time.
EVERYDAY = {
    4: ["np.partition(x, 125_000)", "np.argpartition(x, -10)", "np.top_k(x, 10)"],
    2: [
        *("np.argsort(labels)", "x[indices]", "np.histogram(x, 64)", "i64 // 7", "i64 % 7"),
        *("hwc.transpose(2, 0, 1).copy()", "chw.transpose(1, 2, 0).copy()"),
        *("hwc32.transpose(2, 0, 1).copy()", "hwc[..., ::-1].copy()"),
    ],
    1.5: [
        *("np.median(x)", "x[mask]", "np.nonzero(mask)", "c128 * c128", "c64 * c64"),
        *("np.exp(c128)", "y ** 2.4", "y64 ** 2.4", "np.tan(x)", "np.arcsin(unit)", "np.sinh(x)"),
        *("np.cbrt(x)", "np.expm1(x64)", "np.log1p(y64)", "np.arctan2(x64, y64)"),
    ],
    1.3: ["np.bincount(labels)", "i64 + labels", "i64 * 3", "i64 > labels", "i64.max()"],
}
NO_SLOWER = {
    None: [
        *("x64 * y64", "i32 + i32", "x.sum()", "x ** 3", "u8.astype('f')", "np.sort(x)"),
        *("np.where(x > 0, x, y)", "np.einsum('ij,kj', A, B)", "np.linalg.solve(A64, B64)"),
        *("x64.astype('i')", "i64.astype('f')", "x[::2] + y[::2]", "x[::3] + y[::3]"),
        *("mask.sum()", "u8.sum()", "i32.sum()", "i32.cumsum()", "i64.cumsum()", "i32 ** 3"),
        *("f16 + f16", "four + four", "np.exp(four)", "four.max()", "four @ four", "four[1]"),
        *("np.dot(square, square)", "holes + y", "holes64 + y64"),
    ]
}
MATMUL = """<ir_version: 9, opset_import: ["": 17]>
product (float[500, 500] a, float[500, 500] b) => (float[500, 500] c) { c = MatMul(a, b) }"""


def mean_times(calls):
    return Times(*map(geometric_mean, zip(*measure(calls), strict=True)))


def rows():
    programs = {None: [program.__name__ for program in PROGRAMS]}
    everyday = [*calls_in(EVERYDAY), *calls_in(bench_linalg.CALLS)]
    # All in one browser.
    measure([*calls_in(ARITHMETIC), *everyday, *calls_in(NO_SLOWER), *calls_in(programs)])

    yield from rows_of(ARITHMETIC)
    yield from rows_of(EVERYDAY, most_of_desktop=3.5)
    mean = mean_times(everyday)
    yield "everyday calls' geometric mean", "one desktop core", mean.ours, mean.desktop, "ms", 1.5
    yield from rows_of(NO_SLOWER)
    yield from rows_of(programs)
    mean = mean_times(calls_in(programs))
    yield "those programs' geometric mean", "stock Pyodide", mean.ours, mean.stock, "ms", 1 / 2
    with in_chromium() as turns:
        model = list(parser.parse_model(MATMUL).SerializeToString())
        turns.evaluate("(js, model) => js.startOnnxruntime(model)", model)
        times = in_turns(turns, "A @ B", "ours", "onnxruntime")
    yield "`A @ B`", "onnxruntime-web's MatMul", *times, "ms", 1
