"""MindSpore Lite's finite state entropy (tANS) coding of weights.

The data holds, each part starting on a multiple of 8 bytes:
  u16 symbol count, u16 log2 of the state count, u32 number of full words plus one;
  a u32 frequency a symbol; a 4-byte value a symbol;
  the full u64 words; the last word, whose top bits count; a u8 with the number of those.
Words are read last to first, each from its lowest bit, and give the elements last to first.
"""

import struct
from array import array
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..dtypes import Array
from ..errors import FormatError
from ..limits import MAX_FSE_ELEMENTS_PER_BYTE
from .refusals import check_limit

_HEADER = struct.Struct("<HHI")
_TAIL = struct.Struct("<QB")
_MAX_STATE_BITS = 16
_BLOCK_ELEMENTS = 2**16


def decode_fse(data: bytes | memoryview, count: int, dtype: np.dtype[Any]) -> Array:
    """`count` elements. The symbols' values are float32 for a float `dtype`, else int32."""
    _check_size(data, _HEADER.size)
    symbols, state_bits, chunks = _HEADER.unpack_from(data)
    if not (symbols and chunks and state_bits <= _MAX_STATE_BITS):
        raise _damaged(f"it has {symbols} symbols, {chunks} words and {state_bits} state bits")
    part = -(-symbols // 2) * 8
    words_start = _HEADER.size + 2 * part
    tail_start = words_start + 8 * (chunks - 1)
    _check_size(data, tail_start + _TAIL.size)
    frequencies = np.frombuffer(data, "<u4", symbols, _HEADER.size).astype(np.int64)
    if frequencies.sum() != 2**state_bits:
        raise _damaged(f"its frequencies sum to {frequencies.sum()}, not {2**state_bits}")
    stored = "<f4" if dtype.kind == "f" else "<i4"
    wide = np.frombuffer(data, stored, symbols, _HEADER.size + part)
    values = wide.astype(dtype)
    if not np.array_equal(values, wide, equal_nan=True):
        raise _damaged(f"its values do not fit {dtype}")
    if frequencies.max() == 2**state_bits:
        return np.full(count, values[frequencies.argmax()])
    limit = MAX_FSE_ELEMENTS_PER_BYTE * len(data)
    check_limit(count, limit, f"elements from {len(data):,} bytes of FSE data")
    check_limit(2**state_bits, limit, f"states from {len(data):,} bytes of FSE data")
    symbol_of, transitions = _states(frequencies, state_bits)
    value_of = values[symbol_of]
    words = array("Q", bytes(data[words_start:tail_start]))
    tail, tail_bits = _TAIL.unpack_from(data, tail_start)
    blocks = _walk(transitions, words, tail, tail_bits, count)
    return np.concatenate([value_of[block[::-1]] for block in blocks][::-1] or [values[:0]])


def _states(frequencies: Array, state_bits: int) -> tuple[Array, list[tuple[int, int, int]]]:
    """Each state's symbol, and its way on: a base state, a number of bits to add, their mask."""
    size = 2**state_bits
    step = size // 2 + size // 8 + 3
    if step % 2 == 0:
        raise _damaged(f"its symbols cannot be spread over {size} states")
    order = np.arange(size, dtype=np.int64)
    sorted_symbols = np.repeat(np.arange(frequencies.size), frequencies.astype(np.intp))
    symbol_of = np.empty(size, np.intp)
    symbol_of[order * step % size] = sorted_symbols
    # The states of a symbol of frequency f are numbered from f to 2f - 1, in ascending order.
    number = np.empty(size, np.int64)
    firsts = np.cumsum(frequencies) - frequencies
    number[np.argsort(symbol_of, kind="stable")] = order + (frequencies - firsts)[sorted_symbols]
    widths = state_bits + 1 - np.frexp(number)[1]
    rows = ((number << widths) - size, widths, (1 << widths) - 1)
    return symbol_of, list(zip(*(row.tolist() for row in rows), strict=True))


def _walk(
    transitions: list[tuple[int, int, int]],
    words: "array[int]",
    tail: int,
    tail_bits: int,
    count: int,
) -> Iterator[Array]:
    """The `count` states that the bits lead through, in blocks. Each depends on the one before."""
    if tail_bits > 64:
        raise _damaged(f"its last word has {tail_bits} bits")
    remaining = reversed(words)
    pending, available = tail >> (64 - tail_bits), tail_bits
    # The first state is read whole.
    base, mask = 0, len(transitions) - 1
    width = mask.bit_length()
    for first in range(0, count, _BLOCK_ELEMENTS):
        states = [0] * min(_BLOCK_ELEMENTS, count - first)
        for index in range(len(states)):
            if available < width:
                word = next(remaining, None)
                if word is None:
                    raise _damaged(f"it ends after {first + index:,} of {count:,} elements")
                pending |= word << available
                available += 64
            states[index] = state = base + (pending & mask)
            pending >>= width
            available -= width
            base, width, mask = transitions[state]
        yield np.array(states, np.uint16)
    if count and available + 64 * sum(1 for _ in remaining) != width:
        raise _damaged(f"it does not end after {count:,} elements")


def _check_size(data: bytes | memoryview, size: int) -> None:
    if len(data) < size:
        raise FormatError(f"the FSE data is truncated: expected {size:,} bytes, got {len(data):,}")


def _damaged(fault: str) -> FormatError:
    return FormatError(f"the FSE data is damaged: {fault}")
