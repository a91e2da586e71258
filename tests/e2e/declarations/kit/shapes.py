from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, NotRequired, Self, TypedDict

import numpy as np


@dataclass
class Shape:
    KIND: ClassVar[str] = "shape"
    width: float
    """In pixels."""


@dataclass
class Box(Shape):
    label: str | None = None
    inner: list[Box] = field(default_factory=list)


class Options(TypedDict):
    times: int
    label: NotRequired[str]


class Point(NamedTuple):
    x: int
    y: int = 0


class Counter:
    def count(self) -> int:
        return 1


class Meter(Counter):
    def __init__(self, gain: float):
        self.gain, self._peaks = gain, [0.0]

    @property
    def peak(self) -> float:
        return max(self._peaks)

    def push(self, chunk: np.ndarray) -> Self:
        self._peaks.append(float(chunk.max()) * self.gain)
        return self

    @staticmethod
    def unit(prefix: str) -> str:
        return f"{prefix}V"

    def __call__(self, value: float) -> float:
        return value * self.gain

    def __iter__(self) -> Iterator[float]:
        return iter(self._peaks)


def area(box: Box) -> float:
    return box.width**2
