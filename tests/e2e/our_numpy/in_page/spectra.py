"""Runs in the page and on the desktop."""

import numpy as np


def transforms(letter, length):
    """A few values of each result, and a weighted sum of all."""
    rng = np.random.default_rng(length)
    x = rng.standard_normal((length, 11)).astype(letter)
    z = x + 1j * x[::-1]
    same = z.copy()
    results = [
        *(np.fft.fft(z[:, 0]), np.fft.ifft(z.T.copy()), np.fft.fft2(z), np.fft.ifft(z, axis=0)),
        *(np.fft.fft(same, axis=0, out=same), np.fft.fft(z, length + 3, 0, "ortho")),
        *(np.fft.fft(z[::-1, ::-2], length // 2 + 1, 0), np.fft.rfft(x[:, 0]), np.fft.rfft2(x.T)),
        np.fft.irfft(z, length, 0),
    ]
    found = np.hstack([[*r.flat[:3], r.ravel() @ rng.random(r.size) / r.size] for r in results])
    return np.hstack([found.real, found.imag]).tolist()
