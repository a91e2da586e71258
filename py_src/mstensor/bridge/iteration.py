"""One JavaScript loop over a Python iterable; js/wire/iteration.ts is the other side.

A step is a list of the next item, which is empty at the end. Only a generator is closed when the
loop is left: a file, for one, is its own iterator, and stays open after Python's own `break`.
"""

from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable


class Loop:
    def __init__(self, iterable: Iterable[object]) -> None:
        self._iterator = iter(iterable)

    def step(self) -> list[object]:
        try:
            return [next(self._iterator)]
        except StopIteration:
            return []

    def close(self) -> None:
        if isinstance(self._iterator, Generator):
            self._iterator.close()


class AsyncLoop:
    def __init__(self, iterable: AsyncIterable[object]) -> None:
        self._iterator = aiter(iterable)

    async def step(self) -> list[object]:
        try:
            return [await anext(self._iterator)]
        except StopAsyncIteration:
            return []

    async def close(self) -> None:
        if isinstance(self._iterator, AsyncGenerator):
            await self._iterator.aclose()
