// Wasm has no floating-point status, so a scalar operation's faults are told from its values.
#pragma once
#include "numpy/halffloat.h"
#include <complex.h>

enum { HAS_NAN = 1, HAS_INFINITY = 2 };

#define SPECIALS_OF_PART(x)                                                                        \
  (__builtin_isfinite(x) ? 0 : __builtin_isnan(x) ? HAS_NAN : HAS_INFINITY)
#define AS_NUMBER(x) _Generic(x, npy_half: npy_half_to_float((npy_half)(x)), default: x)
#define SPECIALS(x)                                                                                \
  (SPECIALS_OF_PART(__real__ AS_NUMBER(x)) | SPECIALS_OF_PART(__imag__ AS_NUMBER(x)))

// A NaN or an infinity that only passes through is no fault.
static inline int faults_of(int inputs, int result, int is_at_pole) {
  const int invalid = result & ~inputs & HAS_NAN ? NPY_FPE_INVALID : 0;
  if (!(result & HAS_INFINITY) || inputs) return invalid;
  return invalid | (is_at_pole ? NPY_FPE_DIVIDEBYZERO : NPY_FPE_OVERFLOW);
}

// `pole` is the operand at whose zero an infinity is a division by zero, or 1.
#define SCALAR_FAULTS(a, b, result, pole)                                                          \
  (SPECIALS(result) ? faults_of(SPECIALS(a) | SPECIALS(b), SPECIALS(result), AS_NUMBER(pole) == 0) \
                    : 0)
