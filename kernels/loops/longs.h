// Wasm has few instructions for vectors of int64, whose values mostly fit in an int32.
#pragma once
#include "../vector.h"

// The lower halves of four int64. False if that loses anything.
INLINE bool narrow_longs(Vector *four, const char *from) {
  const Vector a = load(from), b = load(from + 16);
  *four = wasm_i32x4_shuffle(a, b, 0, 2, 4, 6);
  return !any(wasm_i32x4_shuffle(a, b, 1, 3, 5, 7) ^ *four >> 31);
}
