// Arithmetic on pairs of float64, for the block functions that xsimd has no exact enough form of.
#pragma once
#include "../loops/guard.h"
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

INLINE Doubles magnitude(Doubles x) { return __builtin_elementwise_abs(x); }

// The value, turned over where x has a sign.
INLINE Doubles with_sign_of(Doubles x, Doubles value) {
  return (Doubles)((Vector)value ^ (Vector)x ^ (Vector)magnitude(x));
}

// x to the power of y, given that of its magnitude. Dark pixels are often 0.
INLINE Vector signed_power(int size, Vector x, Vector y, Vector power) {
  const Vector magnitude = REAL(size, abs, x),
               half = REAL(size, mul, y, kept(REAL(size, splat, 0.5)));
  const Vector is_fraction = REAL(size, ne, REAL(size, trunc, y), y);
  const Vector is_odd = REAL(size, ne, REAL(size, trunc, half), half) & ~is_fraction;
  power &= ~(REAL(size, eq, x, ZEROS) & REAL(size, gt, y, ZEROS));
  return power | ((x ^ magnitude) & is_odd) | (REAL(size, lt, x, ZEROS) & is_fraction);
}

// The coefficients begin with that of the highest power.
INLINE Doubles polynomial(const double *coefficients, int count, Doubles x) {
  Doubles sum = ALL(coefficients[0]);
  UNROLLED for (int i = 1; i < count; i++) sum = sum * x + ALL(coefficients[i]);
  return sum;
}

#define POLYNOMIAL(coefficients, x)                                                                \
  polynomial(coefficients, sizeof coefficients / sizeof(double), x)

INLINE bool all_finite(int type, const void *out, int count) {
  return !specials_in(type, (const char *)out, count, size_of(type));
}

// Defines the loop `name` from two expressions in x and y: where it is ours, and its value.
#define IN_DOUBLES(name, is_ours, value)                                                           \
  BLOCKWISE(name) {                                                                                \
    ROLLED for (int i = 0; i < count / 2; i++) {                                                   \
      const Doubles x = ((const Doubles *)a)[i], y UNUSED = ((const Doubles *)b)[i];               \
      ((Doubles *)out)[i] = or_nan((Vector)(is_ours), value);                                      \
    }                                                                                              \
    return all_finite(NPY_DOUBLE, out, count);                                                     \
  }
