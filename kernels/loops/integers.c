// Integer arithmetic. The "bits" loops serve signed and unsigned types alike.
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

ELEMENTWISE(square_bits32, 4, 1, wasm_i32x4_mul(a, a))
ELEMENTWISE(negative_bits32, 4, 1, wasm_i32x4_neg(a))
ELEMENTWISE(absolute_i32, 4, 1, wasm_i32x4_abs(a))
