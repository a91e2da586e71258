// Powers, and the lengths of pairs of numbers.
#include "doubles.h"

enum { MOST_FACTORS = 8 };

// Float64 holds the product closely enough that rounding it gives pow's result.
static bool whole_power_f32(const void *a, const void *b, void *out, int count) {
  const int exponent = *(const float *)b;
  for (int i = 0; i < count / 2; i++) {
    Doubles base = widened(a, i), result = base;
    ROLLED for (int factor = 1; factor < exponent; factor++) result *= base;
    store_narrowed(out, i, result);
  }
  return all_finite(NPY_FLOAT, out, count);
}

// The upper 26 bits, whose products are exact.
INLINE Doubles upper_half(Doubles x) {
  Doubles scaled = x * ALL(0x1p27 + 1);
  return scaled - (scaled - x);
}

INLINE Vector is_moderate(Doubles x) { return (Vector)((x > ALL(0x1p-900)) & (x < ALL(0x1p900))); }

// Carries each product's rounding error along, by Dekker's method.
static bool whole_power_f64(const void *a, const void *b, void *out, int count) {
  const int exponent = *(const double *)b;
  for (int i = 0; i < count / 2; i++) {
    Doubles base = ((const Doubles *)a)[i], high = upper_half(base), low = base - high;
    Doubles result = base, error = {0};
    ROLLED for (int factor = 1; factor < exponent; factor++) {
      Doubles upper = upper_half(result), lower = result - upper;
      result *= base;
      error = error * base + (upper * high - result + upper * low + lower * high + lower * low);
    }
    Vector is_zero = (Vector)(base == 0);
    Doubles sum = (Doubles)choose(is_zero, (Vector)result, (Vector)(result + error));
    ((Doubles *)out)[i] = or_nan(is_moderate(__builtin_elementwise_abs(result)) | is_zero, sum);
  }
  return all_finite(NPY_DOUBLE, out, count);
}

LoopFunction square_f32, square_f64, sqrt_f32, sqrt_f64;

INLINE void power(double exponent, LoopFunction square, LoopFunction root, BlockFunction whole,
                  LOOP_PARAMETERS) {
  if (steps[1] || is_reduction(args, steps)) return guarded(LOOP_ARGUMENTS);
  // NumPy's loop takes these two short cuts too.
  if (exponent == 2 || exponent == 0.5) {
    LoopFunction *unary = exponent == 2 ? square : root;
    return unary((char *[]){args[0], args[2]}, sizes, (intptr_t[]){steps[0], steps[2]}, loop);
  }
  bool is_whole = exponent > 2 && exponent <= MOST_FACTORS && exponent == (int)exponent;
  is_whole ? in_blocks(whole, LOOP_ARGUMENTS) : guarded(LOOP_ARGUMENTS);
}

LOOP(power_f32) { power(*(float *)args[1], square_f32, sqrt_f32, whole_power_f32, LOOP_ARGUMENTS); }
LOOP(power_f64) {
  power(*(double *)args[1], square_f64, sqrt_f64, whole_power_f64, LOOP_ARGUMENTS);
}

INLINE Doubles sum_of_squares(Doubles first, Doubles second) {
  first *= first, second *= second;
  return __builtin_shufflevector(first, second, 0, 2) +
         __builtin_shufflevector(first, second, 1, 3);
}

// As hypotf, which NumPy calls: the squares are added in float64, and the root is taken in float32.
INLINE void store_root(void *out, int pair, Doubles sum) {
  Vector is_ours = (Vector)(((sum > ALL(0x1p-100)) & (sum < ALL(0x1p100))) | (sum == 0));
  Vector root = wasm_f32x4_sqrt(wasm_f32x4_demote_f64x2_zero((Vector)or_nan(is_ours, sum)));
  wasm_v128_store64_lane((float *)out + 2 * pair, root, 0);
}

BLOCKWISE(absolute_c64) {
  ROLLED for (int i = 0; i < count / 2; i++) {
    store_root(out, i, sum_of_squares(widened(a, 2 * i), widened(a, 2 * i + 1)));
  }
  return all_finite(NPY_FLOAT, out, count);
}

BLOCKWISE(hypot_f32) {
  ROLLED for (int i = 0; i < count / 2; i++) {
    Doubles x = widened(a, i), y = widened(b, i);
    store_root(out, i, x * x + y * y);
  }
  return all_finite(NPY_FLOAT, out, count);
}

BLOCKWISE(absolute_c128) {
  const Doubles *in = a;
  for (int i = 0; i < count / 2; i++) {
    Doubles sum = sum_of_squares(in[2 * i], in[2 * i + 1]);
    Vector is_ours = any((Vector)in[2 * i] | (Vector)in[2 * i + 1]) ? is_moderate(sum) : ~ZEROS;
    ((Doubles *)out)[i] = or_nan(is_ours, (Doubles)wasm_f64x2_sqrt((Vector)sum));
  }
  return all_finite(NPY_DOUBLE, out, count);
}
