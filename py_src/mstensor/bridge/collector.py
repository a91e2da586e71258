"""Collects reference cycles before they fill the heap.

Python's collector counts objects, not bytes, so a few cycles that hold large arrays never wake it.
Every module is such a cycle, with its functions, and so are many exceptions, with their frames.
"""

import ctypes
import gc
from time import monotonic

_LOOK_EVERY_SECONDS = 0.0002
_GROWTH_BYTES = 2**25
# Garbage can fill a large heap without growing it, so there collections also go by the clock.
_LARGE_HEAP_BYTES = 2**28
# One that can hardly grow any more is also collected once half of its room is gone.
_FULL_HEAP_BYTES = 3 * 2**30
_MOST_ROOM_BYTES = 2**30
# Patience is the time between those, in units of what one costs.
_USUAL_PATIENCE = 50.0
_MOST_PATIENCE = 800.0


class Collector:
    def __init__(self) -> None:
        # The most that malloc has ever needed. Unlike mallinfo, it does not walk the heap.
        self._libc = ctypes.CDLL(None)
        self._footprint = self._libc.malloc_footprint
        self._footprint.restype = ctypes.c_size_t
        self._size = self._footprint()
        self._next_look = self._collected_at = self._cost = 0.0
        self._patience = _USUAL_PATIENCE
        self._is_certain = False
        self._room = _MOST_ROOM_BYTES

    def expect_garbage(self, certainly: bool = False) -> None:
        self._patience = min(self._patience, _USUAL_PATIENCE)
        if certainly:
            self._is_certain, self._next_look = True, 0.0

    def tidy(self) -> None:
        """Collect if it is time to. Cheap enough for every call."""
        now = monotonic()
        if now < self._next_look:
            return
        size = self._footprint()
        is_full = size > _FULL_HEAP_BYTES
        self._next_look = now if is_full else now + _LOOK_EVERY_SECONDS
        has_grown = size > self._size + _GROWTH_BYTES
        is_due = self._is_certain or now > self._collected_at + self._patience * self._cost
        is_tight = is_full and not self._fits(self._room // 2)
        if (has_grown or is_tight or (is_due and size > _LARGE_HEAP_BYTES)) and gc.isenabled():
            self._size, self._is_certain = size, False
            self._adapt(found_garbage=gc.collect() > 0, has_grown=has_grown)
            self._collected_at = monotonic()
            # A browser's clock may be too coarse to see a short collection.
            self._cost = max(self._collected_at - now, _LOOK_EVERY_SECONDS / 2)
            self._room = _MOST_ROOM_BYTES
            while is_full and self._room and not self._fits(self._room):
                self._room //= 2

    def _fits(self, size: int) -> bool:
        address = self._libc.malloc(size)
        self._libc.free(address)
        return bool(address)

    def _adapt(self, found_garbage: bool, has_grown: bool) -> None:
        if not found_garbage:
            self._patience = min(2 * self._patience, _MOST_PATIENCE)
        elif has_grown:
            # This one came too late.
            self._patience = max(min(self._patience, _USUAL_PATIENCE) / 4, 1)
        else:
            self._patience = min(1.1 * self._patience, _USUAL_PATIENCE)
