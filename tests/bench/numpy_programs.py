"""Whole programs as users write them. Each makes its inputs, and gives the function to time."""

import numpy as np


def attention(rng):
    x = rng.standard_normal((256, 384), "f")
    qkv, up, down = (
        rng.standard_normal(shape, "f") / 20 for shape in [(384, 1152), (384, 1536), (1536, 384)]
    )

    def run():
        h = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        q, k, v = (h @ qkv).reshape(256, 3, 12, 32).transpose(1, 2, 0, 3)
        scores = q @ k.swapaxes(1, 2) / 32**0.5
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        weights /= weights.sum(-1, keepdims=True)
        h = (x + (weights @ v).swapaxes(0, 1).reshape(256, 384)) @ up
        return 0.5 * h * (1 + np.tanh(0.79788456 * (h + 0.044715 * h**3))) @ down

    return run


def log_mel(rng):
    sound, filters = rng.standard_normal(160_000, "f"), rng.random((80, 201), "f")

    def run():
        frames = np.lib.stride_tricks.sliding_window_view(np.pad(sound, 200, "reflect"), 400)[::160]
        power = np.abs(np.fft.rfft(frames * np.hanning(401)[:-1])) ** 2
        levels = np.log10(np.maximum(filters @ power.T, 1e-10))
        return (np.maximum(levels, levels.max() - 8) + 4) / 4

    return run


def k_means(rng):
    points = rng.random((20_000, 3), "f")

    def run():
        centres = points[:16]
        for _ in range(3):
            labels = ((points[:, None] - centres) ** 2).sum(-1).argmin(1)
            centres = np.stack([points[labels == each].mean(0) for each in range(16)])
        return centres

    return run


def stencil(rng):
    start = rng.random((512, 512))

    def run():
        u = start.copy()
        for _ in range(10):
            around = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]
            u[1:-1, 1:-1] += 0.2 * (around - 4 * u[1:-1, 1:-1])
        return u

    return run


def yolo_masks(rng):
    output, shapes = rng.random((116, 8400), "f"), rng.standard_normal((32, 160, 160), "f")

    def run():
        rows = output.T
        scores, classes = rows[:, 4:84].max(1), rows[:, 4:84].argmax(1)
        best = np.argsort(-scores)[:30]
        masks = 1 / (1 + np.exp(-rows[best, 84:] @ shapes.reshape(32, -1))).reshape(-1, 160, 160)
        left, top = rows[best, :2].T[..., None, None] * 80
        inside = (np.arange(160) >= left) & (np.arange(160)[:, None] >= top)
        return classes[best], (masks * inside > 0.5).astype(np.uint8)

    return run


def edges(rng):
    picture = rng.integers(0, 256, (480, 640, 3), np.uint8)

    def run():
        grey = picture.astype(np.float32) @ np.float32([0.299, 0.587, 0.114])
        down, across = np.gradient(grey)
        strength, angle = np.hypot(down, across), np.arctan2(down, across)
        shown = np.clip(255 * (strength / np.percentile(strength, 99)) ** 0.45, 0, 255)
        return np.where(np.abs(angle) < 1, shown, 0).astype(np.uint8)

    return run


def regression(rng):
    x, y = rng.standard_normal((4000, 100)), rng.standard_normal(4000)

    def run():
        centred = (x - x.mean(0)) / x.std(0)
        _, axes = np.linalg.eigh(np.cov(centred.T))
        reduced = centred @ axes[:, -50:]
        return np.linalg.solve(reduced.T @ reduced + np.eye(50), reduced.T @ y)

    return run


def tracker(rng):
    """A Kalman filter: a loop of calls on a few elements."""
    seen, motion, sensor = rng.random((100, 2)), np.eye(4) + np.eye(4, k=2), np.eye(2, 4)

    def run():
        state, spread = np.zeros(4), np.eye(4)
        for point in seen:
            state, spread = motion @ state, motion @ spread @ motion.T + 0.01 * np.eye(4)
            gain = spread @ sensor.T @ np.linalg.inv(spread[:2, :2] + np.eye(2))
            state, spread = state + gain @ (point - state[:2]), spread - gain @ spread[:2]
        return state

    return run


PROGRAMS = [attention, log_mel, k_means, stencil, yolo_masks, edges, regression, tracker]
