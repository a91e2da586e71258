// The float64 logarithm and exponential, each as the sum of two numbers, which holds some ten bits
// more than one. Functions that are made from them then round only once. It is C++, which works out
// the tables as it compiles.
#pragma once
#include "../api.h"

extern "C" {
#include "doubles.h"
}

struct Wide {
  Doubles high, low;
  Doubles rounded() const { return high + low; }
};

enum { TABLE_BITS = 7, ENTRIES = 1 << TABLE_BITS };
constexpr long double LN_2 = 0.693147180559945309417232121458176568L;
// The logarithm's table covers the numbers from these bits to twice that. 1 is amid an interval.
constexpr int64_t LOG_START = 0x3ff0000000000000 - (int64_t(151) << (51 - TABLE_BITS));

struct Tables {
  // For each interval: about 1 over its middle, in 13 bits, and minus the logarithm of that.
  struct {
    double high, low, inverse, unused;
  } logs[ENTRIES];
  // 2 to the power of each 128th.
  struct {
    double high, low;
  } powers[ENTRIES];
};

extern const Tables TABLES;

constexpr double to_multiple(long double x, double unit) { return int64_t(x / unit) * unit; }

INLINE Doubles bits_as(int64_t bits) { return (Doubles)kept(wasm_i64x2_splat(bits)); }

// Rounded to a length whose products are exact.
INLINE Doubles shortened(Doubles x, int bits) {
  const int64_t unit = int64_t(1) << (53 - bits);
  return (Doubles)(wasm_i64x2_add((Vector)x, (Vector)bits_as(unit / 2)) & (Vector)bits_as(-unit));
}

// The same sum, with a high part of 26 bits.
INLINE Wide shortened(Wide x) {
  const Doubles high = shortened(x.rounded(), 26);
  return {high, x.high - high + x.low};
}

INLINE Wide operator*(Wide x, long double factor) {
  const double high = to_multiple(factor, 0x1p-24), low = factor - high;
  x = shortened(x);
  return {x.high * ALL(high), x.high * ALL(low) + x.low * ALL(double(factor))};
}

// Two neighbouring fields, from the entries that lie at the offsets in the two lanes.
INLINE Wide looked_up(const void *table, Vector offsets) {
  const Vector a = load((const char *)table + offsets[0]),
               b = load((const char *)table + offsets[2]);
  return {(Doubles)wasm_i64x2_shuffle(a, b, 0, 2), (Doubles)wasm_i64x2_shuffle(a, b, 1, 3)};
}

// Of a positive, normal number, to within 2^-66.
INLINE Wide wide_log(Doubles x) {
  static const double SERIES[] = {1. / 7, -1. / 6, 1. / 5, -1. / 4, 1. / 3, -1. / 2};
  constexpr double LN_2_HIGH = to_multiple(LN_2, 0x1p-34), LN_2_LOW = LN_2 - LN_2_HIGH;
  const Vector above = wasm_i64x2_sub((Vector)x, (Vector)bits_as(LOG_START));
  const Vector offsets =
      wasm_u64x2_shr(above, 47 - TABLE_BITS) & (Vector)bits_as(32 * ENTRIES - 32);
  const Doubles exponent =
      (Doubles)wasm_f64x2_convert_low_i32x4(wasm_i32x4_shuffle(above, above, 1, 3, 1, 3) >> 20);
  const Doubles z =
      (Doubles)wasm_i64x2_sub((Vector)x, above & (Vector)bits_as(-(int64_t(1) << 52)));
  const Wide known = looked_up(&TABLES.logs[0].high, offsets);
  const Doubles inverse = looked_up(&TABLES.logs[0].inverse, offsets).high;
  // All that goes into the high part is a multiple of 2^-34, so that is exact.
  const Doubles upper = shortened(z, 21);
  const Wide rest = {upper * inverse - ALL(1), (z - upper) * inverse};
  const Doubles r = rest.rounded();
  return {exponent * ALL(LN_2_HIGH) + known.high + rest.high,
          exponent * ALL(LN_2_LOW) + known.low + r * r * POLYNOMIAL(SERIES, r) + rest.low};
}

// Of x below 2^52, and above -1.
INLINE Doubles log_of_1_plus(Doubles x) {
  const Doubles sum = ALL(1) + x;
  const Wide near = wide_log(sum);
  return near.high + (near.low + (x - (sum - ALL(1))) / sum);
}

// 2^(steps/128) * e^rest, where `shifted` is steps + ROUNDER. `terms` of the series follow the
// first.
INLINE Wide scaled_exp(Doubles shifted, Doubles rest, int terms) {
  static const double SERIES[] = {1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2};
  const Vector offsets = wasm_i64x2_shl((Vector)shifted, 4) & (Vector)bits_as(16 * ENTRIES - 16);
  const Wide power = looked_up(TABLES.powers, offsets);
  const Doubles scale = (Doubles)wasm_i64x2_add(
      (Vector)power.high, wasm_i64x2_shl(wasm_u64x2_shr((Vector)shifted, TABLE_BITS), 52));
  return {scale,
          scale * (rest + (power.low + rest * rest * polynomial(SERIES + 6 - terms, terms, rest)))};
}

// The high part of the result is far the larger. Near 0 it may be asked to be 1, for a caller that
// takes that away again.
INLINE Wide wide_exp(Wide x, bool is_1_near_0 = false) {
  constexpr double STEP_HIGH = to_multiple(LN_2 / ENTRIES, 0x1p-42),
                   STEP_LOW = LN_2 / ENTRIES - STEP_HIGH;
  Doubles steps = x.high * ALL(double(ENTRIES / LN_2));
  if (is_1_near_0) steps = (Doubles)((Vector)steps & (Vector)(magnitude(steps) > ALL(4.5)));
  const Doubles shifted = steps + ALL(ROUNDER);
  steps = shifted - ALL(ROUNDER);
  return scaled_exp(shifted, x.high - steps * ALL(STEP_HIGH) - (steps * ALL(STEP_LOW) - x.low),
                    is_1_near_0 ? 6 : 4);
}

// Beyond this, the low part of an exponential would be subnormal.
INLINE Vector has_normal_exp(Doubles x) { return (Vector)(magnitude(x) < ALL(660)); }
