// Exact arithmetic on floats, real and complex.
#include "elementwise.h"
#include "guard.h"

// NumPy's order, which a desktop has too: halves, down to blocks of 128.
#define PAIRWISE_SUM(type, size)                                                                   \
  static Vector sum_##type(const char *data, intptr_t count, intptr_t step) {                      \
    if (count > 128) {                                                                             \
      intptr_t half = count / 2 & ~7;                                                              \
      return REAL(size, add, sum_##type(data, half, step),                                         \
                  sum_##type(data + half * step, count - half, step));                             \
    }                                                                                              \
    if (count >= 8) return fold_by_eights(size, plus_##type##_of, NULL, data, count, step);        \
    Vector sum = REAL(size, splat, -0.0);                                                          \
    ROLLED for (; count > 0; count--, data += step) {                                              \
      sum = REAL(size, add, sum, load_in_all_lanes(size, data));                                   \
    }                                                                                              \
    return sum;                                                                                    \
  }

INLINE void add_sum(int size, Vector sum, char **args, intptr_t count, intptr_t step) {
  const int type = size == 4 ? NPY_FLOAT : NPY_DOUBLE;
  Vector first = load_in_all_lanes(size, args[0]), total = REAL(size, add, first, sum);
  bool is_ordinary = size == 4 ? __builtin_isfinite(wasm_f32x4_extract_lane(total, 0))
                               : __builtin_isfinite(wasm_f64x2_extract_lane(total, 0));
  int before = is_ordinary ? 0 : specials_in(type, args[0], 1, 0);
  store_first_lane(size, args[0], total);
  if (!is_ordinary) check_reduction(type, before, args, count, step);
}

INLINE Vector sign_of(int size, Vector x) {
  const Vector one = kept(REAL(size, splat, 1)) | (x ^ REAL(size, abs, x));
  return choose(is_nan(size, x), x, one & REAL(size, ne, x, ZEROS));
}

#define REAL_LOOPS(type, size)                                                                     \
  INLINE int faults_##type(Vector a, Vector b, Vector result) {                                    \
    return faults_in_lanes(size, a, b, result, ZEROS);                                             \
  }                                                                                                \
  INLINE int division_faults_##type(Vector a, Vector b, Vector result) {                           \
    return faults_in_lanes(size, a, b, result, REAL(size, eq, b, ZEROS));                          \
  }                                                                                                \
  ELEMENTWISE(plus_##type, size, 2, REAL(size, add, a, b), size, faults_##type)                    \
  ELEMENTWISE(subtract_##type, size, 2, REAL(size, sub, a, b), size, faults_##type)                \
  ELEMENTWISE(multiply_##type, size, 2, REAL(size, mul, a, b), size, faults_##type)                \
  ELEMENTWISE(divide_##type, size, 2, REAL(size, div, a, b), size, division_faults_##type)         \
  ELEMENTWISE(reciprocal_##type, size, 1, REAL(size, div, REAL(size, splat, 1), a), size,          \
              division_faults_##type)                                                              \
  ELEMENTWISE(square_##type, size, 1, REAL(size, mul, a, a), size, faults_##type)                  \
  ELEMENTWISE(sqrt_##type, size, 1, REAL(size, sqrt, a), size, faults_##type)                      \
  ELEMENTWISE(negative_##type, size, 1, REAL(size, neg, a))                                        \
  ELEMENTWISE(absolute_##type, size, 1, REAL(size, abs, a))                                        \
  ELEMENTWISE(sign_##type, size, 1, sign_of(size, a))                                              \
  ELEMENTWISE(floor_##type, size, 1, REAL(size, floor, a))                                         \
  ELEMENTWISE(ceil_##type, size, 1, REAL(size, ceil, a))                                           \
  ELEMENTWISE(trunc_##type, size, 1, REAL(size, trunc, a))                                         \
  ELEMENTWISE(rint_##type, size, 1, REAL(size, nearest, a))                                        \
  INDEXED(add_at_##type, size, plus_##type##_of, size, faults_##type)                              \
  INDEXED(subtract_at_##type, size, subtract_##type##_of, size, faults_##type)                     \
  INDEXED(multiply_at_##type, size, multiply_##type##_of, size, faults_##type)                     \
  INDEXED(divide_at_##type, size, divide_##type##_of, size, division_faults_##type)                \
  PAIRWISE_SUM(type, size)                                                                         \
  LOOP(add_##type) {                                                                               \
    if (!is_reduction(args, steps)) return plus_##type(LOOP_ARGUMENTS);                            \
    add_sum(size, sum_##type(args[1], *sizes, steps[1]), args, *sizes, steps[1]);                  \
  }

REAL_LOOPS(f32, 4)
REAL_LOOPS(f64, 8)

// `size` is that of one part.
INLINE Vector complex_product(int size, Vector a, Vector b) {
  Vector real = size == 4 ? wasm_i32x4_shuffle(a, a, 0, 0, 2, 2) : wasm_i64x2_shuffle(a, a, 0, 0);
  Vector imag = size == 4 ? wasm_i32x4_shuffle(a, a, 1, 1, 3, 3) : wasm_i64x2_shuffle(a, a, 1, 1);
  Vector signs = size == 4 ? wasm_f32x4_const(-0.f, 0, -0.f, 0) : wasm_f64x2_const(-0., 0);
  Vector crossed = REAL(size, mul, imag, swapped(size, b)) ^ kept(signs);
  return REAL(size, add, REAL(size, mul, real, b), crossed);
}

// A number that is special in both parts if it was in either.
INLINE Vector spread(int size, Vector v) {
  return REAL(size, max, REAL(size, abs, v), REAL(size, abs, swapped(size, v)));
}

// The even and the odd lanes of two vectors: the real and the imaginary parts of their numbers.
INLINE void load_parts(int size, Vector *parts, const Vector *from) {
  const Vector a = load(from), b = load(from + 1);
  parts[0] = size == 4 ? wasm_i32x4_shuffle(a, b, 0, 2, 4, 6) : wasm_i64x2_shuffle(a, b, 0, 2);
  parts[1] = size == 4 ? wasm_i32x4_shuffle(a, b, 1, 3, 5, 7) : wasm_i64x2_shuffle(a, b, 1, 3);
}

// Smith's method, in NumPy's steps.
INLINE void complex_quotients(int size, const Vector *a, const Vector *b, Vector *out, int count) {
  const Vector one = kept(REAL(size, splat, 1));
  ROLLED for (int left = count * size / 8; left > 0; left -= 2, a += 2, b += 2, out += 2) {
    Vector x[2], y[2];
    load_parts(size, x, a), load_parts(size, y, b);
    const Vector is_flat = REAL(size, ge, REAL(size, abs, y[0]), REAL(size, abs, y[1]));
    const Vector larger = choose(is_flat, y[0], y[1]), smaller = larger ^ y[0] ^ y[1];
    const Vector ratio = REAL(size, div, smaller, larger);
    const Vector scale =
        REAL(size, div, one, REAL(size, add, larger, REAL(size, mul, smaller, ratio)));
    const Vector along = choose(is_flat, one, ratio), across = along ^ one ^ ratio;
    const Vector real =
        REAL(size, mul, scale,
             REAL(size, add, REAL(size, mul, x[0], along), REAL(size, mul, x[1], across)));
    const Vector imag =
        REAL(size, mul, scale,
             REAL(size, sub, REAL(size, mul, x[1], along), REAL(size, mul, x[0], across)));
    store(out, size == 4 ? wasm_i32x4_shuffle(real, imag, 0, 4, 1, 5)
                         : wasm_i64x2_shuffle(real, imag, 0, 2));
    if (left > 1)
      store(out + 1, size == 4 ? wasm_i32x4_shuffle(real, imag, 2, 6, 3, 7)
                               : wasm_i64x2_shuffle(real, imag, 1, 3));
  }
}

#define COMPLEX_LOOPS(type, part, size)                                                            \
  INLINE int product_faults_##type(Vector a, Vector b, Vector result) {                            \
    return faults_##part(spread(size, a), spread(size, b), result);                                \
  }                                                                                                \
  ELEMENTWISE(plus_##type, 2 * size, 2, REAL(size, add, a, b), size, faults_##part)                \
  ELEMENTWISE(subtract_##type, 2 * size, 2, REAL(size, sub, a, b), size, faults_##part)            \
  ELEMENTWISE(multiply_##type, 2 * size, 2, complex_product(size, a, b), size,                     \
              product_faults_##type)                                                               \
  ELEMENTWISE(square_##type, 2 * size, 1, complex_product(size, a, a), size,                       \
              product_faults_##type)                                                               \
  BLOCKWISE(divide_##type) {                                                                       \
    complex_quotients(size, a, b, out, count);                                                     \
    return !specials_in(size == 4 ? NPY_CFLOAT : NPY_CDOUBLE, out, count, 2 * size);               \
  }                                                                                                \
  LOOP(add_##type) { (is_reduction(args, steps) ? guarded : plus_##type)(LOOP_ARGUMENTS); }

COMPLEX_LOOPS(c64, f32, 4)
COMPLEX_LOOPS(c128, f64, 8)
