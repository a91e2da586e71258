// Finds what a desktop's processor would have flagged, from an operation's inputs and results.
#pragma once
#include "vector.h"

// Wasm has no floating-point status, so NumPy keeps one in a variable, and warns of its bits.
INLINE void flag(int faults) {
  if (faults) npy__wasm_fenv_flags |= faults;
}

enum { HAS_NAN = 1, HAS_INFINITY = 2 };

// HAS_NAN and HAS_INFINITY for `count` elements. Integers have neither. In a long run, a NaN ends
// the search.
int specials_in(int type, const char *data, intptr_t count, intptr_t step);

INLINE bool is_finite(int type, const char *element) {
  if (type == NPY_FLOAT) return __builtin_isfinite(*(const float *)element);
  if (type == NPY_DOUBLE) return __builtin_isfinite(*(const double *)element);
  if (type == NPY_HALF) return (*(const uint16_t *)element & 0x7c00) != 0x7c00;
  return !specials_in(type, element, 1, 0);
}

// A NaN or an infinity that only passes through is no fault.
INLINE int faults_of(int inputs, int results, bool at_pole) {
  int faults = results & ~inputs & HAS_NAN ? FE_INVALID : 0;
  if (results & HAS_INFINITY && !inputs) faults |= at_pole ? FE_DIVBYZERO : FE_OVERFLOW;
  return faults;
}

// In a sum, a NaN from finite terms is one overflow less another.
INLINE int faults_of_sum(int inputs, int results) {
  return faults_of(inputs, results, false) | (results && !inputs ? FE_OVERFLOW : 0);
}

// Set where a result is further from finite than its inputs. The upper 32 bits of each tell.
INLINE Vector new_specials(int size, Vector a, Vector b, Vector result) {
#define UPPER(in_floats, in_doubles)                                                               \
  kept(size == 4 ? wasm_i32x4_splat(in_floats) : wasm_i64x2_splat((int64_t)(in_doubles) << 32))
  Vector magnitude = UPPER(INT32_MAX, INT32_MAX);
  Vector inputs = wasm_i32x4_max(a & magnitude, b & magnitude);
  return wasm_i32x4_gt(wasm_i32x4_min(result & magnitude, UPPER(0x7f800001, 0x7ff00001)),
                       wasm_i32x4_max(inputs, UPPER(0x7f7fffff, 0x7fefffff)));
}

// `faults_of` for all lanes at once.
INLINE int faults_in_lanes(int size, Vector a, Vector b, Vector result, Vector at_pole) {
  if (!any(new_specials(size, a, b, result))) return 0;
  Vector nans = is_nan(size, result);
  Vector infinities = is_not_finite(size, result) & ~nans;
  infinities &= ~(is_not_finite(size, a) | is_not_finite(size, b));
  return any(nans & ~(is_nan(size, a) | is_nan(size, b))) * FE_INVALID |
         any(infinities & at_pole) * FE_DIVBYZERO | any(infinities & ~at_pole) * FE_OVERFLOW;
}
