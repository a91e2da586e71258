"""Calls on views. The same file runs on a desktop and in a page."""

import zlib
from itertools import product

import numpy as np


def _numbers(shape, letter):
    return (np.arange(np.prod(shape)) * 7919 % 251).astype(letter).reshape(shape)


def arithmetic():
    for letter, side in product("Bhqfd", [4, 30, 210]):
        a = _numbers((side, side), letter)
        results = [a[1:, 1:] + a[:-1, :-1], a - a[:, :1], a * a[0], a + a.T, -a[::2, ::-2]]
        results += [a[1:] > a.T[:-1], np.divmod(a[:, 1:], a[:, :1] + 1)[1], a[:, 1:] + np.int8(1)]
        a[1:, 1:] += a[:-1, :-1]
        np.subtract(a[:, 1:], a[:, :-1], out=a[:, :-1])
        np.add(a[:, 1:], 1, out=a[:, 1:], where=a[:, :-1] > 99)
        yield f"{letter} {side}", [*results, a, a[:0, 1:] + a[0, 1:]]


def copies():
    for letter, width, channels in product("Bhfd", [31, 32, 45], [2, 3, 4, 5]):
        last = _numbers((2, 6, width, channels), letter)
        first = _numbers((2, channels, 6, width), letter)
        views = [last.transpose(0, 3, 1, 2), first.transpose(0, 2, 3, 1), last[..., ::-1]]
        views += [last[:, :, ::-1], last[..., :3], last[..., 2::-1], last[:, :, ::-1, ::-1]]
        views += [views[2].transpose(0, 3, 1, 2), views[0][0, :, 1:, 1:], views[1][..., ::-1]]
        views += [
            last[0, ..., :3].transpose(2, 0, 1),
            np.broadcast_to(first[0, 0, ..., None], last.shape),
        ]
        results = [view.copy() for view in views] + [view.astype("f", "C") for view in views]
        frame = np.zeros((8, width + 2, channels), letter)
        frame[1:-1, 1:-1] = views[1][0]
        frame[1:-1, 1:-1, :3] += 1
        frame[..., :2] = frame[..., :-3:-1]
        last[...] = last[..., ::-1]
        yield f"{letter} {width} {channels}", [*results, frame, last]


def digests(family):
    return {
        label: [f"{each.dtype} {each.strides} {zlib.crc32(each.tobytes())}" for each in results]
        for label, results in globals()[family]()
    }
