// The float64 functions that are made from a logarithm or an exponential.
#include "wide.h"

constexpr Tables tables() {
  Tables made = {};
  for (int i = 0; i < ENTRIES; i++) {
    const int64_t middle = LOG_START + (int64_t(2 * i + 1) << (51 - TABLE_BITS));
    const double inverse = to_multiple(1 / __builtin_bit_cast(double, middle), 0x1p-12);
    const long double ratio = (1 - (long double)inverse) / (1 + inverse);
    long double log = 0, power = 0, odd = 2 * ratio, term = 1;
    for (int n = 1; n < 30; n++) {
      log += odd / (2 * n - 1), odd *= ratio * ratio;
      power += term, term *= LN_2 * i / ENTRIES / n;
    }
    const double high = to_multiple(log, 0x1p-34);
    made.logs[i] = {high, double(log - high), inverse};
    // Its low part is relative, and needs few bits.
    made.powers[i] = {double(power), float(power / double(power) - 1)};
  }
  return made;
}

constexpr Tables TABLES = tables();

INLINE Vector is_positive_normal(Doubles x) {
  return (Vector)((x >= ALL(0x1p-1022)) & (x < ALL(INFINITY)));
}

// y times the logarithm of x's magnitude.
INLINE Wide log_of_power(Doubles x, Doubles y) {
  const Wide log = shortened(wide_log(magnitude(x)));
  const Doubles upper = shortened(y, 26);
  const Vector is_ours = is_positive_normal(magnitude(x)) & (Vector)(magnitude(y) < ALL(1024));
  return {or_nan(is_ours, upper * log.high), (y - upper) * log.high + y * log.low};
}

INLINE Doubles power_of_2(Doubles x) {
  const Doubles shifted = x * ALL(ENTRIES) + ALL(ROUNDER);
  const Doubles rest = x - (shifted - ALL(ROUNDER)) * ALL(1. / ENTRIES);
  return scaled_exp(shifted, rest * ALL(M_LN2), 4).rounded();
}

INLINE Doubles exp_less_1(Doubles x) {
  const Wide exp = wide_exp({x}, true);
  return exp.high - ALL(1) + exp.low;
}

// `sign` is -1 for the sine, and 1 for the cosine.
INLINE Doubles hyperbolic(Doubles x, double sign) {
  const Wide up = wide_exp({x}, sign < 0), down = wide_exp({-x}, sign < 0);
  return (up.high + sign * down.high + (up.low + sign * down.low)) * ALL(0.5);
}

INLINE Doubles root(Doubles x) { return (Doubles)wasm_f64x2_sqrt((Vector)x); }

INLINE Doubles inverse_sinh(Doubles x) {
  return log_of_1_plus(x + x * x / (root(x * x + ALL(1)) + ALL(1)));
}

INLINE Doubles inverse_cosh(Doubles x) {
  const Doubles above = x - ALL(1);
  return log_of_1_plus(above + root(above * above + (above + above)));
}

INLINE Doubles inverse_tanh(Doubles x) {
  return log_of_1_plus(x + x + (x + x) * x / (ALL(1) - x)) * ALL(0.5);
}

INLINE Doubles log_of_sum(Doubles x, Doubles y) {
  const Doubles larger = (Doubles)wasm_f64x2_pmax((Vector)x, (Vector)y);
  return larger + log_of_1_plus(wide_exp({-magnitude(x - y)}).rounded());
}

extern "C" {
// In two passes, since a processor overlaps only short ones.
BLOCKWISE(any_power_f64) {
  const Doubles *x = (const Doubles *)a, *y = (const Doubles *)b;
  Wide *logs = (Wide *)(scratch + SCRATCH_BYTES / 2);
  ROLLED for (int i = 0; i < count / 2; i++) logs[i] = log_of_power(x[i], y[i]);
  ROLLED for (int i = 0; i < count / 2; i++) {
    const Doubles power = or_nan(has_normal_exp(logs[i].high), wide_exp(logs[i]).rounded());
    ((Doubles *)out)[i] = (Doubles)signed_power(8, (Vector)x[i], (Vector)y[i], (Vector)power);
  }
  return all_finite(NPY_DOUBLE, out, count);
}

IN_DOUBLES(exp2_f64, magnitude(x) < ALL(950), power_of_2(x))
IN_DOUBLES(expm1_f64, has_normal_exp(x), with_sign_of(x, magnitude(exp_less_1(x))))
IN_DOUBLES(sinh_f64, has_normal_exp(x), with_sign_of(x, hyperbolic(magnitude(x), -1)))
IN_DOUBLES(cosh_f64, has_normal_exp(x), hyperbolic(magnitude(x), 1))
IN_DOUBLES(log2_f64, is_positive_normal(x), (wide_log(x) * (1 / LN_2)).rounded())
IN_DOUBLES(log1p_f64, (x > ALL(-1)) & (x < ALL(0x1p52)),
           with_sign_of(x, magnitude(log_of_1_plus(x))))
IN_DOUBLES(arcsinh_f64, magnitude(x) < ALL(0x1p50), with_sign_of(x, inverse_sinh(magnitude(x))))
IN_DOUBLES(arccosh_f64, (x >= ALL(1)) & (x < ALL(0x1p50)), inverse_cosh(x))
IN_DOUBLES(arctanh_f64, magnitude(x) < ALL(1 - 0x1p-40),
           with_sign_of(x, inverse_tanh(magnitude(x))))
IN_DOUBLES(logaddexp_f64, has_normal_exp(x - y), log_of_sum(x, y))
}
