// Finds what a desktop's processor would have flagged, from an operation's inputs and results.
#pragma once
#include "vector.h"

// Beside NumPy's bits in abi.h: a 32-bit integer overflowed where a desktop's 64 would have held.
enum { WRAPPED = 8 };

// Set by the loops, and reported by the hook around the call: see hooks/hook.h.
extern bool has_wrapped;
// Unsigned integers widen on a desktop only in sums and products, which use the ordinary loops.
extern bool is_reducing;

// How often a loop has flagged anything, so that a hook around it need not speak again.
extern unsigned times_flagged;

INLINE void flag(int faults) {
  if (!faults) return;
  times_flagged++;
  npy__wasm_fenv_flags |= faults & ~WRAPPED;
  if (faults & WRAPPED) has_wrapped = true;
}

enum { HAS_NAN = 1, HAS_INFINITY = 2 };

// HAS_NAN and HAS_INFINITY for `count` elements. Integers have neither. In a long run, a NaN ends
// the search.
int specials_in(int type, const char *data, intptr_t count, intptr_t step);

INLINE bool is_finite(int type, const char *element) {
  if (type == NPY_FLOAT) return __builtin_isfinite(*(const float *)element);
  if (type == NPY_DOUBLE) return __builtin_isfinite(*(const double *)element);
  return !specials_in(type, element, 1, 0);
}

// A NaN or an infinity that only passes through is no fault.
INLINE int faults_of(int inputs, int results, bool at_pole) {
  int faults = results & ~inputs & HAS_NAN ? INVALID : 0;
  if (results & HAS_INFINITY && !inputs) faults |= at_pole ? DIVIDE_BY_ZERO : OVERFLOWED;
  return faults;
}

// In a sum, a NaN from finite terms is one overflow less another.
INLINE int faults_of_sum(int inputs, int results) {
  return faults_of(inputs, results, false) | (results && !inputs ? OVERFLOWED : 0);
}

// Whether some result is further from finite than its inputs. The upper 32 bits of each tell.
INLINE bool has_new_specials(int size, Vector a, Vector b, Vector result) {
#define UPPER(in_floats, in_doubles)                                                               \
  kept(size == 4 ? wasm_i32x4_splat(in_floats) : wasm_i64x2_splat((int64_t)(in_doubles) << 32))
  Vector magnitude = UPPER(INT32_MAX, INT32_MAX);
  Vector inputs = wasm_i32x4_max(a & magnitude, b & magnitude);
  return any(wasm_i32x4_gt(wasm_i32x4_min(result & magnitude, UPPER(0x7f800001, 0x7ff00001)),
                           wasm_i32x4_max(inputs, UPPER(0x7f7fffff, 0x7fefffff))));
}

// `faults_of` for all lanes at once.
INLINE int faults_in_lanes(int size, Vector a, Vector b, Vector result, Vector at_pole) {
  if (!has_new_specials(size, a, b, result)) return 0;
  Vector nans = is_nan(size, result);
  Vector infinities = is_not_finite(size, result) & ~nans;
  infinities &= ~(is_not_finite(size, a) | is_not_finite(size, b));
  return any(nans & ~(is_nan(size, a) | is_nan(size, b))) * INVALID |
         any(infinities & at_pole) * DIVIDE_BY_ZERO | any(infinities & ~at_pole) * OVERFLOWED;
}
