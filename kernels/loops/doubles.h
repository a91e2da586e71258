// Arithmetic on pairs of float64, for the block functions that xsimd has no exact enough form of.
#pragma once
#include "guard.h"
#include <math.h>

typedef double Doubles __attribute__((vector_size(16), aligned(1)));

#define ALL(constant) ((Doubles)kept(wasm_f64x2_splat(constant)))
// Adding this rounds to a whole number, which is then in the lowest bits.
#define ROUNDER 0x1.8p52

INLINE Doubles widened(const void *floats, int pair) {
  return (Doubles)wasm_f64x2_promote_low_f32x4(
      wasm_v128_load64_zero((const float *)floats + 2 * pair));
}

INLINE void store_narrowed(void *floats, int pair, Doubles value) {
  wasm_v128_store64_lane((float *)floats + 2 * pair, wasm_f32x4_demote_f64x2_zero((Vector)value),
                         0);
}

// All bits set are a NaN.
INLINE Doubles or_nan(Vector is_ours, Doubles value) { return (Doubles)((Vector)value | ~is_ours); }

// The coefficients begin with that of the highest power.
INLINE Doubles polynomial(const double *coefficients, int count, Doubles x) {
  Doubles sum = ALL(coefficients[0]);
  UNROLLED for (int i = 1; i < count; i++) sum = sum * x + ALL(coefficients[i]);
  return sum;
}

#define POLYNOMIAL(coefficients, x)                                                                \
  polynomial(coefficients, sizeof coefficients / sizeof(double), x)

INLINE bool all_finite(int type, const void *out, int count) {
  return !specials_in(type, out, count, size_of(type));
}
