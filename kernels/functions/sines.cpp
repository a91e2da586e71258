// The float64 sine, cosine, tangent and its inverse, and the complex exponential. NumPy's bound is
// one unit in the last place, so the reduced angle keeps its rounding error, which xsimd's does
// not.
#include "wide.h"

// Taylor's series, from the 17th power down to the 3rd and from the 16th down to the 4th.
static const double SINE[] = {
    1. / 355687428096000, -1. / 1307674368000, 1. / 6227020800, -1. / 39916800,
    1. / 362880,          -1. / 5040,          1. / 120,        -1. / 6};
static const double COSINE[] = {
    1. / 20922789888000, -1. / 87178291200, 1. / 479001600, -1. / 3628800,
    1. / 40320,          -1. / 720,         1. / 24};

// An angle as whole quarter turns, which are in the lowest bits, and the sine and cosine of the
// rest.
struct Turned {
  Vector quarters, is_ours;
  Wide odd, even;
};

// `x` is not negative.
INLINE Turned turned(Doubles x) {
  Doubles shifted = x * ALL(M_2_PI) + ALL(ROUNDER), turns = shifted - ALL(ROUNDER);
  // Pi/2 in three parts, of which the first two have exact products.
  Doubles first = x - turns * ALL(0x1.921fb544p0), second = turns * ALL(0x1.0b4611a6p-34);
  Doubles rough = first - second,
          rest = first - rough - second - turns * ALL(0x1.3198a2e037073p-69);
  Doubles angle = rough + rest, error = rough - angle + rest;

  Doubles square = angle * angle, half = square * ALL(0.5), near_one = ALL(1) - half;
  // Close to a multiple of pi/2, three parts are too few.
  return {(Vector)shifted,
          (Vector)((x < ALL(0x1p20)) & (square >= turns * ALL(0x1p-80))),
          {angle, angle * square * POLYNOMIAL(SINE, square) + error * near_one},
          {near_one, (ALL(1) - near_one - half) +
                         (square * square * POLYNOMIAL(COSINE, square) - angle * error)}};
}

INLINE Vector is_odd(Vector whole) {
  return wasm_i64x2_sub(ZEROS, wasm_u64x2_shr(wasm_i64x2_shl(whole, 63), 63));
}

INLINE Doubles either(Vector mask, Doubles yes, Doubles no) {
  return (Doubles)choose(mask, (Vector)yes, (Vector)no);
}

// One quarter turn more gives the cosine.
INLINE Doubles sine(Turned x, int more = 0) {
  const Vector quarters = wasm_i64x2_add(x.quarters, wasm_i64x2_splat(more));
  const Vector value = (Vector)either(is_odd(quarters), x.even.rounded(), x.odd.rounded());
  return or_nan(x.is_ours, (Doubles)(value ^ wasm_i64x2_shl(wasm_u64x2_shr(quarters, 1), 63)));
}

// A short quotient has an exact remainder, which mends it.
INLINE Doubles tangent(Turned x) {
  const Vector odd = is_odd(x.quarters);
  const Wide up = {either(odd, -x.even.high, x.odd.high), either(odd, -x.even.low, x.odd.low)};
  const Wide along = {either(odd, x.odd.high, x.even.high), either(odd, x.odd.low, x.even.low)};
  const Doubles inverse = ALL(1) / along.rounded(), rough = shortened(up.rounded() * inverse, 26);
  const Wide divisor = shortened(along);
  const Doubles rest = up.high - rough * divisor.high + up.low - rough * divisor.low;
  return or_nan(x.is_ours, rough + rest * inverse);
}

// `x` is not negative. Its angle is a known one, plus a small one that the series covers.
INLINE Doubles inverse_tangent(Doubles x) {
  const Vector past_half = (Vector)(x > ALL(0.4)), past_1 = (Vector)(x > ALL(0.8)),
               is_steep = (Vector)(x > ALL(2.4));
  const Doubles slope = either(past_1, ALL(1), either(past_half, ALL(0.5), Doubles{}));
  const Doubles t = either(is_steep, ALL(-1), x - slope) / either(is_steep, x, ALL(1) + slope * x);
  static const double KNOWN[][2] = {{0, 0},
                                    {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
                                    {M_PI_4, 0x1.1a62633145c07p-55},
                                    {M_PI_2, 0x1.1a62633145c07p-54}};
  const Wide known = looked_up(KNOWN, (past_half + past_1 + is_steep) * -int(sizeof *KNOWN));
  const Doubles square = t * t, fourth = square * square;
  Doubles falling = {}, rising = {};
  UNROLLED for (int n = 39; n >= 3; n -= 4) {
    falling = falling * fourth + ALL(1. / n), rising = rising * fourth + ALL(1. / (n + 2));
  }
  return known.high + (t + (known.low + t * square * (rising * square - falling)));
}

// Of two numbers, which are replaced.
INLINE void complex_exp(Doubles &first, Doubles &second) {
  const Doubles x = __builtin_shufflevector(first, second, 0, 2);
  const Doubles y = __builtin_shufflevector(first, second, 1, 3);
  const Turned angle = turned(magnitude(y));
  const Doubles length = or_nan(has_normal_exp(x), wide_exp({x}).rounded());
  const Doubles real = length * sine(angle, 1), imag = length * with_sign_of(y, sine(angle));
  first = __builtin_shufflevector(real, imag, 0, 2);
  second = __builtin_shufflevector(real, imag, 1, 3);
}

extern "C" {
IN_DOUBLES(sin_f64, ~ZEROS, with_sign_of(x, sine(turned(magnitude(x)))))
IN_DOUBLES(cos_f64, ~ZEROS, sine(turned(magnitude(x)), 1))
IN_DOUBLES(tan_f64, ~ZEROS, with_sign_of(x, tangent(turned(magnitude(x)))))
IN_DOUBLES(arctan_f64, ~ZEROS, with_sign_of(x, inverse_tangent(magnitude(x))))

BLOCKWISE(exp_c128) {
  ROLLED for (int i = 0; i < count; i += 2) {
    Doubles first = ((const Doubles *)a)[i], second = ((const Doubles *)a)[i + 1];
    complex_exp(first, second);
    ((Doubles *)out)[i] = first, ((Doubles *)out)[i + 1] = second;
  }
  return all_finite(NPY_CDOUBLE, out, count);
}

BLOCKWISE(exp_c64) {
  ROLLED for (int i = 0; i < count; i += 2) {
    Doubles first = widened(a, i), second = widened(a, i + 1);
    complex_exp(first, second);
    store_narrowed(out, i, first), store_narrowed(out, i + 1, second);
  }
  return all_finite(NPY_CFLOAT, out, count);
}
}
