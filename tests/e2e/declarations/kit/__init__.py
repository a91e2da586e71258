"""A module with every kind of annotation. Its text may hold */ or `ticks`."""

import asyncio
import enum
import typing as t
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

import mstensor

from . import shapes
from .shapes import Box, Options, Point, area

if t.TYPE_CHECKING:
    from .shapes import Meter

LIMIT = 3
Mode = t.Literal["fast", "exact", -1, True]
Json: t.TypeAlias = "int | str | list[Json] | dict[str, Json]"
Id = t.NewType("Id", int)
T = t.TypeVar("T")
surface = area


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


@dataclass
class Promise(t.Generic[T]):
    """Its name is one of TypeScript's."""

    kept: T


def centre(a: npt.NDArray[np.float32], gain: float = 1.0) -> np.ndarray:
    """Subtracts the mean.

    Then multiplies by `gain`.
    """
    return (a - a.mean()) * gain


def name_of(tensor: mstensor.Tensor) -> str:
    return tensor.name


def scalars(n: Id, new: bool, /, data: bytes) -> tuple[int, np.int64, np.float32, bool, bytes]:
    return n, np.int64(n), np.float32(n), new, data


def pick(mode: Mode, fallback: str | None = None) -> "t.Optional[Mode]":  # noqa: UP045
    return mode if fallback else None


def total(*values: float, start: int, **more: float) -> float:
    return start + sum(values) + sum(more.values())


def group(words: list[str]) -> dict[str, list[np.ndarray]]:
    return {word: [np.ones(len(word))] for word in words}


def grow(box: Box, options: Options) -> list[Box]:
    return [Box(box.width * options["times"], label=options.get("label"))]


def configure(**options: t.Unpack[Options]) -> Options:
    return options


def swap(point: "Point") -> "Point":
    return Point(point.y, point.x)


def echo(value: Json) -> Json:
    return value


def promise(level: Level) -> Promise[Level]:
    return Promise(level)


def meter(gain: float) -> "Meter":
    return shapes.Meter(gain)


def peak_of(meter: "Meter") -> float:
    return meter.peak


def apply(f: Callable[[np.ndarray, int], float], report: Callable[[str], None]) -> float:
    report("start")
    return f(np.ones(2), 3)


def adder(n: int) -> Callable[[int], int]:
    return lambda m: n + m


def frames(count: int) -> Iterator[np.ndarray]:
    yield from map(np.ones, range(count))


def distinct(values: Iterable[int]) -> set[int]:
    return set(values)


async def later(f: Callable[[int], Awaitable[str]]) -> list[str]:
    return [await f(1)]


async def ticks() -> AsyncIterator[int]:
    await asyncio.sleep(0)
    yield 7


def nothing() -> None:
    pass


def bare(x):
    return x


def then():
    pass


def _hidden():
    pass
