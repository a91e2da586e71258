// Integer arithmetic. The "bits" loops serve signed and unsigned types alike, and wrap quietly.
// `long` is NumPy's default integer, which has 64 bits on a desktop, so its loops tell of overflow.
#include "elementwise.h"

// Vectors are no help where each result waits for the last.
#define WRAPPING(name, size, expression)                                                           \
  APPLY(name##_of, expression)                                                                     \
  LOOP(name) {                                                                                     \
    if (is_carried(args, steps)) return run_original(LOOP_ARGUMENTS);                              \
    elementwise((Operation){size, 2, name##_of}, args, *sizes, steps);                             \
  }

#define WRAPPING_LOOPS(type, shape, size)                                                          \
  WRAPPING(add_##type, size, wasm_##shape##_add(a, b))                                             \
  WRAPPING(subtract_##type, size, wasm_##shape##_sub(a, b))                                        \
  WRAPPING(bitwise_and_##type, size, (a) & (b))                                                    \
  WRAPPING(bitwise_or_##type, size, a | b)                                                         \
  WRAPPING(bitwise_xor_##type, size, a ^ b)

WRAPPING_LOOPS(bits8, i8x16, 1)
WRAPPING_LOOPS(bits16, i16x8, 2)
WRAPPING_LOOPS(bits32, i32x4, 4)
WRAPPING_LOOPS(bits64, i64x2, 8)

// Wasm has no product of bytes, but the low byte of a wider product is one.
INLINE Vector product_of_bytes(Vector a, Vector b) {
  Vector odd = wasm_i16x8_shl(wasm_i16x8_mul(wasm_u16x8_shr(a, 8), wasm_u16x8_shr(b, 8)), 8);
  return odd | (wasm_i16x8_mul(a, b) & wasm_i16x8_const_splat(0xff));
}

WRAPPING(multiply_bits8, 1, product_of_bytes(a, b))
WRAPPING(multiply_bits16, 2, wasm_i16x8_mul(a, b))
WRAPPING(multiply_bits32, 4, wasm_i32x4_mul(a, b))
ELEMENTWISE(absolute_i16, 2, 1, wasm_i16x8_abs(a))

// Any byte but 0 is true.
INLINE Vector as_bool(Vector v) { return wasm_u8x16_min(v, wasm_i8x16_const_splat(1)); }

ELEMENTWISE(both, 1, 2, as_bool(wasm_u8x16_min(a, b)))
ELEMENTWISE(either, 1, 2, as_bool(a | b))
ELEMENTWISE(logical_not_bool, 1, 1, as_bool(wasm_i8x16_eq(a, ZEROS)))

// `any` and `all` stop at the first element that decides.
LOOP(logical_and_bool) { (is_reduction(args, steps) ? run_original : both)(LOOP_ARGUMENTS); }

LOOP(logical_or_bool) {
  if (!is_reduction(args, steps)) return either(LOOP_ARGUMENTS);
  intptr_t left = *sizes;
  char *rest[] = {args[0], args[1], args[2]};
  if (steps[1] == 1 && !*args[0]) {
    while (left > VECTOR_BYTES && !any(load(rest[1])))
      rest[1] += VECTOR_BYTES, left -= VECTOR_BYTES;
  }
  run_original(rest, &left, steps, loop);
}

INLINE int wrapped(Vector a UNUSED, Vector b UNUSED, Vector result UNUSED) { return WRAPPED; }

// A product that wrapped is at least 2^32 from the true one, which floats are close enough to tell.
#define FAR_FROM_PRODUCT(as_floats)                                                                \
  wasm_f32x4_gt(                                                                                   \
      wasm_f32x4_abs(wasm_f32x4_sub(wasm_f32x4_mul(as_floats(a), as_floats(b)), as_floats(c))),    \
      wasm_f32x4_const_splat(0x1p31f))

APPLY(sum_wraps, wasm_i32x4_shr((a ^ c) & (b ^ c), 31))
APPLY(difference_wraps, wasm_i32x4_shr((a ^ b) & (a ^ c), 31))
APPLY(product_wraps, FAR_FROM_PRODUCT(wasm_f32x4_convert_i32x4))
APPLY(stays_negative, wasm_i32x4_shr(a &c, 31))
APPLY(unsigned_sum_wraps, wasm_u32x4_lt(c, a))
APPLY(unsigned_product_wraps, FAR_FROM_PRODUCT(wasm_f32x4_convert_u32x4))

ELEMENTWISE(plus_long, 4, 2, wasm_i32x4_add(a, b), sum_wraps, wrapped)
ELEMENTWISE(subtract_long, 4, 2, wasm_i32x4_sub(a, b), difference_wraps, wrapped)
ELEMENTWISE(multiply_long, 4, 2, wasm_i32x4_mul(a, b), product_wraps, wrapped)
ELEMENTWISE(square_long, 4, 1, wasm_i32x4_mul(a, a), product_wraps, wrapped)
ELEMENTWISE(negative_long, 4, 1, wasm_i32x4_neg(a), stays_negative, wrapped)
ELEMENTWISE(absolute_long, 4, 1, wasm_i32x4_abs(a), stays_negative, wrapped)
ELEMENTWISE(plus_ulong, 4, 2, wasm_i32x4_add(a, b), unsigned_sum_wraps, wrapped)
ELEMENTWISE(times_ulong, 4, 2, wasm_i32x4_mul(a, b), unsigned_product_wraps, wrapped)
INDEXED(add_at_long, 4, plus_long_of, sum_wraps, wrapped)
INDEXED(subtract_at_long, 4, subtract_long_of, difference_wraps, wrapped)
INDEXED(multiply_at_long, 4, multiply_long_of, product_wraps, wrapped)

INLINE int64_t widened(bool is_signed, const char *element) {
  return is_signed ? *(const int32_t *)element : (int64_t)*(const uint32_t *)element;
}

INLINE void add_up(bool is_signed, char *total, const char *data, intptr_t count, intptr_t step) {
  int64_t sum = widened(is_signed, total);
  while (count >= 8) {
    // The sums of the upper halves and of the wrapped wholes give the true sum of so few.
    intptr_t vectors = MIN(count / 4, 4096);
    Vector uppers = ZEROS, wholes = ZEROS;
    for (count -= 4 * vectors; vectors > 0; vectors--, data += 4 * step) {
      Vector v = load_strided(4, data, step);
      wholes += v;
      uppers += is_signed ? wasm_i32x4_shr(v, 16) : wasm_u32x4_shr(v, 16);
    }
    int64_t upper = (int64_t)(uppers[0] + uppers[1] + uppers[2] + uppers[3]) * 65536;
    sum += upper + (uint32_t)(wholes[0] + wholes[1] + wholes[2] + wholes[3] - upper);
  }
  ROLLED for (; count > 0; count--, data += step) sum += widened(is_signed, data);
  *(uint32_t *)total = sum;
  if (sum != widened(is_signed, total)) flag(WRAPPED);
}

INLINE void add_running(bool is_signed, char **args, intptr_t count, const intptr_t *steps) {
  const intptr_t step = steps[1], out_step = steps[2];
  const int64_t least = is_signed ? INT32_MIN : 0;
  char *data = args[1], *out = args[2];
  // Counted from the least value, a sum that fits has no upper bits.
  uint64_t sum = widened(is_signed, args[0]) - least, bits = 0;
  _Pragma("clang loop unroll_count(4)") for (; count > 0; count--, data += step, out += out_step) {
    bits |= sum += widened(is_signed, data);
    *(uint32_t *)out = sum + least;
  }
  if (bits >> 32) flag(WRAPPED);
}

INLINE void add_longs(bool is_signed, LoopFunction plus, LOOP_PARAMETERS) {
  if (is_reduction(args, steps))
    add_up(is_signed, args[0], args[1], *sizes, steps[1]);
  else if (is_carried(args, steps))
    add_running(is_signed, args, *sizes, steps);
  else
    plus(LOOP_ARGUMENTS);
}

LOOP(add_long) { add_longs(true, plus_long, LOOP_ARGUMENTS); }

LOOP(add_ulong) {
  is_reducing ? add_longs(false, plus_ulong, LOOP_ARGUMENTS) : add_bits32(LOOP_ARGUMENTS);
}

LOOP(multiply_ulong) { (is_reducing ? times_ulong : multiply_bits32)(LOOP_ARGUMENTS); }

// For what has no vector form. `apply` gives the result, or something else beyond 32 bits whose
// low bits are the wrapped result. NumPy's loop gets the rest from the first `b` below `least` on.
INLINE void one_by_one(int64_t apply(int32_t a, int32_t b), int32_t least, LOOP_PARAMETERS) {
  char *a = args[0], *b = args[1], *out = args[2];
  intptr_t left = *sizes, a_step = steps[0], b_step = steps[1], out_step = steps[2];
  bool fits = true;
  for (; left > 0 && *(int32_t *)b >= least; left--, a += a_step, b += b_step, out += out_step) {
    int64_t result = apply(*(int32_t *)a, *(int32_t *)b);
    fits &= result == (*(int32_t *)out = result);
  }
  if (!fits) flag(WRAPPED);
  if (left) run_original((char *[]){a, b, out}, &left, steps, loop);
}

INLINE int64_t power_of(int32_t base, int32_t exponent) {
  int32_t result = 1;
  bool wraps = false;
  for (;; wraps |= __builtin_mul_overflow(base, base, &base)) {
    if (exponent & 1) wraps |= __builtin_mul_overflow(result, base, &result);
    if (!(exponent >>= 1)) return result + ((int64_t)wraps << 32);
  }
}

INLINE int64_t shifted(int32_t value, int32_t by) { return (uint64_t)value << MIN(by, 32); }

LOOP(power_long) {
  if (steps[1] || *sizes < 2 || *(int32_t *)args[1] != 2)
    return one_by_one(power_of, 0, LOOP_ARGUMENTS);
  square_long((char *[]){args[0], args[2]}, sizes, (intptr_t[]){steps[0], steps[2]}, loop);
}

LOOP(left_shift_long) { one_by_one(shifted, 0, LOOP_ARGUMENTS); }

INLINE int64_t least_multiple(int32_t a, int32_t b) {
  const uint32_t first = __builtin_llabs(a), second = __builtin_llabs(b);
  uint32_t divisor = first;
  for (uint32_t rest = second, next; rest; divisor = rest, rest = next) next = divisor % rest;
  return divisor ? (int64_t)(first / divisor) * second : 0;
}

LOOP(lcm_long) { one_by_one(least_multiple, INT32_MIN, LOOP_ARGUMENTS); }
