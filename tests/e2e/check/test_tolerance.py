"""The default tolerance, on seeded pairs of programs: one only rounds, and one is wrong."""

import sys

import numpy as np
import pytest

from mstensor.testing import assert_same

SEEDS = range(5)


def normal(rng, dtype, *shape):
    return rng.standard_normal(shape).astype(dtype)


def product(rng, dtype):
    return normal(rng, dtype, 40, 2000) @ normal(rng, dtype, 2000, 40)


def small_product(rng, dtype):
    return normal(rng, dtype, 8, 64) @ normal(rng, dtype, 64, 8)


def spectrum(rng, dtype):
    return np.fft.fft2(normal(rng, dtype, 60, 64))


def tone(rng, dtype):
    turns = np.arange(1000, dtype=dtype) * rng.integers(3, 40).item() % 1000 / 1000
    return np.abs(np.fft.rfft(np.sin(2 * np.pi * turns)))


def inverse(rng, dtype):
    return np.linalg.inv(normal(rng, dtype, 80, 80))


def identity(rng, dtype):
    matrix = normal(rng, dtype, 30, 30) + 4 * np.eye(30, dtype=dtype)
    return np.linalg.inv(matrix) @ matrix


def orthogonal(rng, dtype):
    q = np.linalg.qr(normal(rng, dtype, 12, 12)).Q
    return q.T @ q


def centred(rng, dtype):
    values = np.exp(normal(rng, dtype, 500, 4))
    return values - np.ones(500, dtype) @ values / 500


def softmax(rng, dtype):
    values = np.exp(normal(rng, dtype, 64) @ normal(rng, dtype, 64, 100))
    return values / values.sum()


def tiny(rng, dtype):
    return small_product(rng, dtype) * 1e-20


def as_float(rng, dtype):
    return float(np.abs(normal(rng, dtype, 999)) @ np.abs(normal(rng, dtype, 999)))


PROGRAMS = [product, small_product, spectrum, tone, inverse, identity]
PROGRAMS += [orthogonal, centred, softmax, tiny, as_float]


def seeded(program, dtype, off_by=0):
    """With `off_by`, the largest element of each of the runtime's results is wrong."""
    results = [program(np.random.default_rng(seed), dtype) for seed in SEEDS]
    if off_by and sys.platform == "emscripten":
        results = [np.array(each) for each in results]
        for each in results:
            each.flat[np.abs(each).argmax()] *= 1 + off_by
        results = [each if each.ndim else float(each) for each in results]
    return dict(enumerate(results))


@pytest.mark.parametrize(("dtype", "off_by"), [("float32", 1e-3), ("float64", 1e-8)])
@pytest.mark.parametrize("program", PROGRAMS)
def test_rounding_passes_and_a_small_fault_does_not(program, dtype, off_by, difference):
    assert_same(seeded, program, dtype)
    assert difference(seeded, program, dtype, off_by).count("DIFFERS") == len(SEEDS)


def either(desktop, runtime):
    return runtime if sys.platform == "emscripten" else desktop


def with_rest(small):
    return np.float32([1 - 99 * small] + [small] * 99)


@pytest.mark.parametrize(
    ("desktop", "runtime"),
    [
        (with_rest(4e-7), with_rest(8e-7)),
        (with_rest(4e-12), with_rest(8e-12)),
        (np.array([1] + [4e-20] * 99), np.array([1] + [8e-20] * 99)),
        (np.float32([0.015, 5e4]), np.float32([0.229, 5e4])),
        (np.float32([0.015, 5e4]), np.float32([-0.229, 5e4])),
        (np.float32([0.015, *[5e7] * 50]), np.float32([0.229, *[5e7] * 50])),
        (np.float32([1e-3, 1, 1e9]), np.float32([2e-3, 1, 1e9])),
        (with_rest(4e-7), with_rest(0)),
        (with_rest(4e-7), with_rest(-4e-7)),
        (with_rest(4e-7), np.float32([*with_rest(8e-7)[:-1], 3e-7])),
        (20000.5, 20001.5),
        (1700004000.0, 1700008000.0),
        (1700004000.0, 1700004001.0),
        ([0.25, 1700004000.5], [0.25, 1700004100.5]),
        (np.float32(100000), np.float32(100001)),
        (8e-9, 4e-9),
        (0.0, 1e-300),
        (np.complex64([1e-9j]), np.complex64([1e-9])),
        (np.float16([1, 1]), np.float16([1, 1.01])),
    ],
)
def test_wrong_values_fail_at_any_size(desktop, runtime, difference):
    assert "DIFFERS" in difference(either, desktop, runtime)


@pytest.mark.parametrize(
    ("desktop", "runtime"),
    [
        (np.float32([1, 0]), np.float32([1.00001, 1e-7])),
        ([1.0, 1e-17], [1.0, 3e-17]),
        (np.float32([0.7, 2**-24]).tolist(), np.float32([0.7, 0]).tolist()),
        (np.float32([1e6, -0.2]), np.float32([1e6, 0.3])),
        (np.array([np.nan, 1e300]), np.array([np.nan, 1e300 * (1 + 1e-15)])),
    ],
)
def test_what_cancellation_leaves_passes(desktop, runtime):
    assert_same(either, desktop, runtime)
