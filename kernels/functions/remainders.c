// `%`, `//` and `fmod` of floats, exactly, where the quotient is short.
#include "doubles.h"

typedef struct {
  Doubles quotient, rest;
  Vector is_ours;
} Division;

INLINE Doubles only(Vector mask, Doubles x) { return (Doubles)((Vector)x & mask); }

// Of the magnitudes. The quotient's product with each half of the divisor is exact. From 2^20 on,
// NumPy's float32 quotient may be another.
INLINE Division divided(Doubles x, Doubles y) {
  x = magnitude(x), y = magnitude(y);
  const Doubles quotient = (Doubles)wasm_f64x2_trunc((Vector)(x / y));
  const Doubles upper = only(kept(wasm_i64x2_splat(-(1 << 27))), y);
  const Doubles rest = x - quotient * upper - quotient * (y - upper);
  const Vector is_over = (Vector)(rest < 0);
  return (Division){quotient - only(is_over, ALL(1)), rest + only(is_over, y),
                    (Vector)((quotient < ALL(0x1p20)) & (y > ALL(0x1p-900)) & (y < ALL(0x1p900)))};
}

// Where rounding down is not rounding towards 0.
INLINE Vector is_below(Doubles x, Doubles y, Division division) {
  return wasm_i64x2_shr((Vector)x ^ (Vector)y, 63) & (Vector)(division.rest != 0);
}

INLINE Doubles fmod_of(Doubles x, Doubles y UNUSED, Division division) {
  return with_sign_of(x, division.rest);
}

INLINE Doubles remainder_of(Doubles x, Doubles y, Division division) {
  const Doubles rest = division.rest, other = magnitude(y) - rest;
  return with_sign_of(y, (Doubles)choose(is_below(x, y, division), (Vector)other, (Vector)rest));
}

INLINE Doubles floor_divide_of(Doubles x, Doubles y, Division division) {
  return with_sign_of(x,
                      with_sign_of(y, division.quotient + only(is_below(x, y, division), ALL(1))));
}

#define DIVISION(name)                                                                             \
  INLINE Doubles name##_or_nan(Doubles x, Doubles y) {                                             \
    const Division division = divided(x, y);                                                       \
    return or_nan(division.is_ours, name##_of(x, y, division));                                    \
  }                                                                                                \
  IN_DOUBLES(name##_f64, ~ZEROS, name##_or_nan(x, y))                                              \
  BLOCKWISE(name##_f32) {                                                                          \
    ROLLED for (int i = 0; i < count / 2; i++) {                                                   \
      store_narrowed(out, i, name##_or_nan(widened(a, i), widened(b, i)));                         \
    }                                                                                              \
    return all_finite(NPY_FLOAT, out, count);                                                      \
  }

DIVISION(fmod)
DIVISION(remainder)
DIVISION(floor_divide)
