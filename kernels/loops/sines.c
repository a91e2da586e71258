// The float64 sine and cosine. NumPy's bound is one unit in the last place, so the reduced angle
// keeps its rounding error, which xsimd's does not.
#include "doubles.h"

// Taylor's series, from the 17th power down to the 3rd and from the 16th down to the 4th.
static const double SINE[] = {
    1. / 355687428096000, -1. / 1307674368000, 1. / 6227020800, -1. / 39916800,
    1. / 362880,          -1. / 5040,          1. / 120,        -1. / 6};
static const double COSINE[] = {
    1. / 20922789888000, -1. / 87178291200, 1. / 479001600, -1. / 3628800,
    1. / 40320,          -1. / 720,         1. / 24};

// `x` is not negative. `quarters` is 1 for the cosine.
INLINE Doubles sine(Doubles x, int quarters) {
  Doubles shifted = x * ALL(M_2_PI) + ALL(ROUNDER), turns = shifted - ALL(ROUNDER);
  // Pi/2 in three parts, of which the first two have exact products.
  Doubles first = x - turns * ALL(0x1.921fb544p0), second = turns * ALL(0x1.0b4611a6p-34);
  Doubles rough = first - second,
          rest = first - rough - second - turns * ALL(0x1.3198a2e037073p-69);
  Doubles angle = rough + rest, error = rough - angle + rest;

  Doubles square = angle * angle, half = square * ALL(0.5), near_one = ALL(1) - half;
  Doubles odd = angle + (angle * square * POLYNOMIAL(SINE, square) + error * near_one);
  Doubles even = near_one + ((ALL(1) - near_one - half) +
                             (square * square * POLYNOMIAL(COSINE, square) - angle * error));
  Vector quadrant = (Vector)(shifted + ALL(quarters));
  Vector is_even = wasm_i64x2_sub(ZEROS, wasm_u64x2_shr(wasm_i64x2_shl(quadrant, 63), 63));
  Vector value =
      choose(is_even, (Vector)even, (Vector)odd) ^ wasm_i64x2_shl(wasm_u64x2_shr(quadrant, 1), 63);
  // Close to a multiple of pi/2, three parts are too few.
  return or_nan((Vector)((x < ALL(0x1p20)) & (square >= turns * ALL(0x1p-80))), (Doubles)value);
}

BLOCKWISE(sin_f64) {
  ROLLED for (int i = 0; i < count / 2; i++) {
    Doubles x = ((const Doubles *)a)[i], size = __builtin_elementwise_abs(x);
    ((Doubles *)out)[i] = (Doubles)((Vector)sine(size, 0) ^ (Vector)x ^ (Vector)size);
  }
  return all_finite(NPY_DOUBLE, out, count);
}

BLOCKWISE(cos_f64) {
  ROLLED for (int i = 0; i < count / 2; i++) {
    ((Doubles *)out)[i] = sine(__builtin_elementwise_abs(((const Doubles *)a)[i]), 1);
  }
  return all_finite(NPY_DOUBLE, out, count);
}
