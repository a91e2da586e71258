"""Runs in the page and on the desktop."""

import numpy as np


def normal(rng, letter, shape):
    real, imaginary = rng.standard_normal((2, *shape))
    return (real + 1j * imaginary if letter in "FD" else real).astype(letter)


def adjoint(a):
    return a.conj().mT


VECTORS = {
    "eigh": lambda a: np.linalg.eigh(a + adjoint(a))[1],
    "upper eigh": lambda a: np.linalg.eigh(a, "U")[1],
    "svd": lambda a: np.linalg.svd(a)[0],
    "tall svd": lambda a: np.linalg.svd(a[..., : a.shape[-1] // 3 + 1])[2],
    "wide svd": lambda a: np.linalg.svd(a[:, 1:], full_matrices=False)[2],
    "svd of uneven columns": lambda a: np.linalg.svd(a * np.logspace(-2, 2, a.shape[-1]))[0],
    "qr from -0": lambda a: np.linalg.qr(-np.where(np.eye(a.shape[-1]), 0, a))[0],
    "eig": lambda a: np.linalg.eig(a)[1],
    "eig of uneven columns": lambda a: np.linalg.eig(a * np.logspace(-2, 2, a.shape[-1]))[1],
}


def vectors(name, letter, size, count):
    """A weighted sum of each row and column, which any other sign or order would change."""
    rng = np.random.default_rng(size)
    found = VECTORS[name](normal(rng, letter, (count, size, size)))
    sums = np.hstack([found @ rng.random(found.shape[2]), rng.random(found.shape[1]) @ found])
    return np.hstack([sums.real, sums.imag]).tolist()


def seeded_samples():
    rng = np.random.default_rng(0)
    spreads = [np.cov(rng.random((size, 30))) for size in range(2, 12)]
    return [x for each in spreads for x in rng.multivariate_normal(each[0], each).tolist()]


def difficult(kind, letter, size):
    rng = np.random.default_rng(size)
    a, b = normal(rng, letter, (2, size, size))
    i, j = np.indices(a.shape)
    if kind == "ill-conditioned":
        return np.linalg.qr(a)[0] * np.logspace(0, -14, size) @ np.linalg.qr(b)[0]
    return {
        "rank-deficient": a[:, : size // 3] @ b[: size // 3],
        "graded": a * np.logspace(-40, 40, size),
        "banded": a * (abs(i - j) < 3),
        "tiny": a * 1e-140,
    }[kind]


def residuals(kind, letter, size):
    """Backward errors, in units of the type's precision."""
    a, norm, identity = difficult(kind, letter, size), np.linalg.norm, np.eye(size)
    hermitian, tall = a + adjoint(a), a[:, : size // 2 + 1]
    errors = {}

    def compare(name, found, right, scale=None):
        errors[name] = float(norm(found - right) / (scale or norm(right)) / np.finfo(float).eps)

    for name, m in {"square": a, "tall": tall, "wide": tall.T}.items():
        u, s, vh = np.linalg.svd(m, full_matrices=False)
        compare(f"{name} svd", u * s @ vh, m)
        compare(f"{name} u", adjoint(u) @ u, np.eye(len(s)))
        compare(f"{name} vh", vh @ adjoint(vh), np.eye(len(s)))
        compare(f"{name} singular values", np.linalg.svdvals(m), s)
        q, r = np.linalg.qr(m, "complete")
        compare(f"{name} qr", q @ r, m)
        compare(f"{name} q", adjoint(q) @ q, np.eye(len(q)))
        x = np.linalg.lstsq(m, m[:, :5], rcond=1e-15)[0]
        compare(f"{name} lstsq", m @ x, m[:, :5], norm(m) * max(norm(x), 1))
    for half in "LU":
        values, v = np.linalg.eigh(hermitian, half)
        compare(f"eigh {half}", v * values @ adjoint(v), hermitian)
        compare(f"eigenvectors {half}", adjoint(v) @ v, identity)
    values, v = np.linalg.eig(a)
    compare("eig", a @ v, v * values, norm(a) * norm(v))
    definite = a @ adjoint(a) + 1e-13 * norm(a) ** 2 * identity
    lower, upper = np.linalg.cholesky(definite), np.linalg.cholesky(definite, upper=True)
    compare("cholesky", lower @ adjoint(lower), definite, abs(definite).max())
    compare("upper cholesky", adjoint(upper) @ upper, definite, abs(definite).max())
    if kind != "rank-deficient":
        for name, b in {"inv": identity, "solve": a[::-1, :7], "solve one": a[0]}.items():
            x = np.linalg.inv(a) if name == "inv" else np.linalg.solve(a, b)
            errors[name] = float(
                abs(a @ x - b).max() / (abs(a) @ abs(x)).max() / np.finfo(float).eps
            )
    return errors


def determinants(letter):
    rng = np.random.default_rng(0)
    found = np.array(
        [np.linalg.slogdet(normal(rng, letter, (n, n))) for n in (1, 2, 8, 9, 31, 270)]
    )
    return np.hstack([found.real, found.imag]).tolist()


def determinants_that_hide_a_nan(letter):
    hidden = []
    for size in 2, 3, 40:
        for base in np.zeros((size, size)), np.ones((size, size)), np.eye(size):
            for place in (0, 0), (0, -1), (-1, 0), (-1, -1):
                a = base.astype(letter)
                a[place] = np.nan
                if not np.isnan([np.linalg.det(a), np.linalg.slogdet(a).logabsdet]).all():
                    hidden.append([size, place])
    return hidden


def refusals(size):
    """Of matrices with two equal rows, with a column of zeros, and with a negative eigenvalue."""
    twice, hollow = np.random.default_rng(size).random((2, size, size))
    twice[0, 0], hollow[:, -1] = 2, 0
    twice[-1] = twice[0]
    messages = []
    for call, a in [
        ("inv", twice),
        ("inv", hollow),
        ("cholesky", np.diag(np.arange(size, 0, -1) - 1.5)),
    ]:
        try:
            getattr(np.linalg, call)(a)
        except np.linalg.LinAlgError as error:
            messages.append(str(error))
    return messages
