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

// In two passes, since a processor overlaps only short ones. Float64 has room for the errors of
// these few terms.
BLOCKWISE(any_power_f32) {
  static const double LOG[] = {2 * M_LOG2E / 11, 2 * M_LOG2E / 9, 2 * M_LOG2E / 7,
                               2 * M_LOG2E / 5,  2 * M_LOG2E / 3, 2 * M_LOG2E};
  static const double EVEN[] = {1. / 40320, 1. / 720, 1. / 24, 1. / 2, 1},
                      ODD[] = {1. / 5040, 1. / 120, 1. / 6, 1};
  Doubles *logs = (Doubles *)(scratch + SCRATCH_BYTES / 2);
  ROLLED for (int i = 0; i < count / 2; i++) {
    const Vector x = wasm_f32x4_abs(wasm_v128_load64_zero((const float *)a + 2 * i));
    const Vector exponents = (x - kept(wasm_f32x4_splat(M_SQRT1_2))) >> 23;
    const Doubles z = (Doubles)wasm_f64x2_promote_low_f32x4(x - (exponents << 23));
    const Doubles ratio = (z - ALL(1)) / (z + ALL(1));
    logs[i] = widened(b, i) * ((Doubles)wasm_f64x2_convert_low_i32x4(exponents) +
                               ratio * POLYNOMIAL(LOG, ratio * ratio));
  }
  ROLLED for (int i = 0; i < count / 4; i++) {
    Vector halves[2];
    UNROLLED for (int v = 0; v < 2; v++) {
      const Doubles log = logs[2 * i + v], shifted = log + ALL(ROUNDER);
      const Doubles rest = (log - (shifted - ALL(ROUNDER))) * ALL(M_LN2), square = rest * rest;
      const Vector power =
          wasm_i64x2_add((Vector)(POLYNOMIAL(EVEN, square) + rest * POLYNOMIAL(ODD, square)),
                         wasm_i64x2_shl((Vector)shifted, 52));
      halves[v] = wasm_f32x4_demote_f64x2_zero(
          (Vector)or_nan((Vector)(magnitude(log) < ALL(1000)), (Doubles)power));
    }
    const Vector x = load((const Vector *)a + i);
    // An infinity or a NaN wraps round to below 0.
    const Vector is_normal = wasm_i32x4_gt(wasm_f32x4_abs(x) + kept(wasm_i32x4_splat(0x800000)),
                                           kept(wasm_i32x4_splat(0xffffff)));
    const Vector power = wasm_i64x2_shuffle(halves[0], halves[1], 0, 2) | ~is_normal;
    store((Vector *)out + i, signed_power(4, x, load((const Vector *)b + i), power));
  }
  return all_finite(NPY_FLOAT, out, count);
}

LoopFunction square_f32, square_f64, sqrt_f32, sqrt_f64, reciprocal_f32, reciprocal_f64,
    any_power_f64;

INLINE void power(int size, LOOP_PARAMETERS) {
#define SIZED(name) (size == 4 ? name##_f32 : name##_f64)
  if (is_reduction(args, steps)) return guarded(LOOP_ARGUMENTS);
  if (steps[1]) return SIZED(any_power)(LOOP_ARGUMENTS);
  // NumPy's loop takes these five short cuts too.
  const double exponent = size == 4 ? *(float *)args[1] : *(double *)args[1];
  if (exponent == 0 || exponent == 1) return run_original(LOOP_ARGUMENTS);
  if (exponent == 2 || exponent == 0.5 || exponent == -1) {
    LoopFunction *unary = exponent == 2    ? SIZED(square)
                          : exponent == -1 ? SIZED(reciprocal)
                                           : SIZED(sqrt);
    return unary((char *[]){args[0], args[2]}, sizes, (intptr_t[]){steps[0], steps[2]}, loop);
  }
  bool is_whole = exponent > 2 && exponent <= MOST_FACTORS && exponent == (int)exponent;
  is_whole ? in_blocks(SIZED(whole_power), LOOP_ARGUMENTS) : SIZED(any_power)(LOOP_ARGUMENTS);
}

LOOP(power_f32) { power(4, LOOP_ARGUMENTS); }
LOOP(power_f64) { power(8, LOOP_ARGUMENTS); }

// A third of the bits is a first guess, which a step of Halley's method improves. Cut to 17 bits,
// that has an exact cube, and so an exact error to mend.
INLINE Doubles cube_root(Doubles number) {
  const Doubles x = magnitude(number);
  const Doubles bits =
      (Doubles)wasm_f64x2_convert_low_i32x4(wasm_i32x4_shuffle((Vector)x, (Vector)x, 1, 3, 1, 3));
  Doubles root =
      (Doubles)wasm_i64x2_shl((Vector)(bits * ALL(1. / 3) + ALL(0x1p52 + 715094163)), 32);
  Doubles cube = root * root * root;
  root *= (cube + x + x) / (cube + cube + x);
  root = (Doubles)((Vector)root & kept(wasm_i64x2_splat(-((int64_t)1 << 36))));
  cube = root * root * root;
  static const double SERIES[] = {-10. / 243, 5. / 81, -1. / 9, 1. / 3};
  const Doubles error = (x - cube) / cube;
  root = or_nan(is_moderate(x), root + root * error * POLYNOMIAL(SERIES, error));
  return with_sign_of(number, (Doubles)((Vector)root & (Vector)(x != 0)));
}

IN_DOUBLES(cbrt_f64, ~ZEROS, cube_root(x))

BLOCKWISE(cbrt_f32) {
  ROLLED for (int i = 0; i < count / 2; i++) store_narrowed(out, i, cube_root(widened(a, i)));
  return all_finite(NPY_FLOAT, out, count);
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

// As hypot: the squares carry their rounding errors, the smaller first.
INLINE Doubles length_of(Doubles x, Doubles y) {
  const Doubles sides[] = {(Doubles)wasm_f64x2_pmin((Vector)x, (Vector)y),
                           (Doubles)wasm_f64x2_pmax((Vector)x, (Vector)y)};
  Doubles squares[2], errors[2];
  UNROLLED for (int i = 0; i < 2; i++) {
    const Doubles high = upper_half(sides[i]), low = sides[i] - high;
    squares[i] = sides[i] * sides[i];
    errors[i] = high * high - squares[i] + (high + high) * low + low * low;
  }
  const Doubles sum = errors[0] + errors[1] + squares[0] + squares[1];
  const Vector is_ours =
      (Vector)(((sides[0] > ALL(0x1p-400)) | (sides[0] == 0)) &
               ((sides[1] > ALL(0x1p-400)) | (sides[1] == 0)) & (x + y < ALL(0x1p400)));
  return or_nan(is_ours, (Doubles)wasm_f64x2_sqrt((Vector)sum));
}

IN_DOUBLES(hypot_f64, ~ZEROS, length_of(magnitude(x), magnitude(y)))

BLOCKWISE(absolute_c128) {
  const Doubles *in = a;
  for (int i = 0; i < count / 2; i++) {
    Doubles sum = sum_of_squares(in[2 * i], in[2 * i + 1]);
    Vector is_ours = any((Vector)in[2 * i] | (Vector)in[2 * i + 1]) ? is_moderate(sum) : ~ZEROS;
    ((Doubles *)out)[i] = or_nan(is_ours, (Doubles)wasm_f64x2_sqrt((Vector)sum));
  }
  return all_finite(NPY_DOUBLE, out, count);
}
