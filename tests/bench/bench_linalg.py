"""Linear algebra and the FFT in Chromium, beside stock Pyodide and one desktop core."""

from tests.bench.beside_stock import rows_of

# By the least gain over stock Pyodide. numpy_calls.py has the arrays.
CALLS = {
    2.5: ["np.linalg.cholesky(Definite)", "np.linalg.det(M)", "np.linalg.solve(Z, Z)"],
    1.8: [
        *("np.linalg.svd(M)", "np.linalg.eigh(Definite)", "np.linalg.qr(M)"),
        *("np.linalg.lstsq(Tall, Tall[:, 0])", "np.linalg.pinv(Tall)"),
    ],
    1.5: ["np.fft.fft(wave)", "np.fft.rfft(wave)", "np.fft.fft2(Picture)"],
}
OTHERS = {
    1: [
        *("np.linalg.inv(Banded)", "np.linalg.inv(Threes)", "np.linalg.eigh(Threes)"),
        *("np.linalg.eig(Tall[:100])", "np.fft.rfft(Frames)", "np.fft.irfft(wave[:24001])"),
        *("Counts @ Counts", "Counts @ Counts[0]"),
    ]
}


def rows():
    yield from rows_of(CALLS, most_of_desktop=3.5)
    yield from rows_of(OTHERS)
