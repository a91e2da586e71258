// Integer arithmetic. The "bits" loops serve signed and unsigned types alike.
#include "elementwise.h"

#define BY_FOURS _Pragma("clang loop unroll_count(4) vectorize(disable)")

#define ONE_BY_ONE(name, bits, operator)                                                           \
  static void name(LOOP_PARAMETERS) {                                                              \
    const intptr_t a_step = steps[0], b_step = steps[1], out_step = steps[2];                      \
    char *a = args[0], *b = args[1], *out = args[2];                                               \
    ROLLED for (intptr_t left = *sizes; left > 0;                                                  \
                left--, a += a_step, b += b_step, out += out_step) {                               \
      *(uint##bits##_t *)out = *(uint##bits##_t *)a operator * (uint##bits##_t *)b;                \
    }                                                                                              \
  }

// Vectors are no help where each result waits for the last, nor for narrow elements that lie apart.
#define WRAPPING(name, bits, operator, expression)                                                 \
  APPLY(name##_of, expression)                                                                     \
  ONE_BY_ONE(name##_singly, bits, operator)                                                        \
  LOOP(name) {                                                                                     \
    if (is_carried(args, steps)) return run_original(LOOP_ARGUMENTS);                              \
    if (bits < 32 && !is_dense(bits / 8, 2, steps)) return name##_singly(LOOP_ARGUMENTS);          \
    elementwise((Operation){bits / 8, 2, name##_of}, args, *sizes, steps);                         \
  }

#define WRAPPING_LOOPS(bits, shape)                                                                \
  WRAPPING(plus_bits##bits, bits, +, wasm_##shape##_add(a, b))                                     \
  WRAPPING(subtract_bits##bits, bits, -, wasm_##shape##_sub(a, b))                                 \
  WRAPPING(bitwise_and_bits##bits, bits, &, (a) & (b))                                             \
  WRAPPING(bitwise_or_bits##bits, bits, |, a | b)                                                  \
  WRAPPING(bitwise_xor_bits##bits, bits, ^, a ^ b)

WRAPPING_LOOPS(8, i8x16)
WRAPPING_LOOPS(16, i16x8)
WRAPPING_LOOPS(32, i32x4)
WRAPPING_LOOPS(64, i64x2)

// A running sum stays in a register. NumPy's loop reads each one back.
#define SUM(type, Number, shape)                                                                   \
  LOOP(add_##type) {                                                                               \
    if (!is_carried(args, steps)) return plus_##type(LOOP_ARGUMENTS);                              \
    const intptr_t step = steps[1], out_step = steps[2];                                           \
    char *from = args[1], *to = args[2];                                                           \
    intptr_t left = *sizes;                                                                        \
    Number sum = *(Number *)args[0];                                                               \
    if (!out_step && step == sizeof sum && left >= 64) {                                           \
      Vector sums[4] = {ZEROS};                                                                    \
      ROLLED for (; left > (intptr_t)(RUN_BYTES / sizeof sum);                                     \
                  left -= RUN_BYTES / sizeof sum, from += RUN_BYTES) {                             \
        UNROLLED for (int v = 0; v < 4; v++) sums[v] =                                             \
            wasm_##shape##_add(sums[v], load(from + 16 * v));                                      \
      }                                                                                            \
      ROLLED for (unsigned i = 0; i < RUN_BYTES / sizeof sum; i++) sum += ((Number *)sums)[i];     \
    }                                                                                              \
    BY_FOURS for (; left > 0; left--, from += step, to += out_step) {                              \
      *(Number *)to = sum += *(Number *)from;                                                      \
    }                                                                                              \
  }

SUM(bits8, uint8_t, i8x16)
SUM(bits16, uint16_t, i16x8)
SUM(bits32, uint32_t, i32x4)
SUM(bits64, uint64_t, i64x2)

// Wasm has no product of bytes, but the low byte of a wider product is one.
INLINE Vector product_of_bytes(Vector a, Vector b) {
  Vector odd = wasm_i16x8_shl(wasm_i16x8_mul(wasm_u16x8_shr(a, 8), wasm_u16x8_shr(b, 8)), 8);
  return odd | (wasm_i16x8_mul(a, b) & wasm_i16x8_const_splat(0xff));
}

WRAPPING(multiply_bits8, 8, *, product_of_bytes(a, b))
WRAPPING(multiply_bits16, 16, *, wasm_i16x8_mul(a, b))
WRAPPING(multiply_bits32, 32, *, wasm_i32x4_mul(a, b))
ELEMENTWISE(absolute_i16, 2, 1, wasm_i16x8_abs(a))

// Most processors have no product of int64 vectors, and an engine's stand-in is slow.
INLINE void multiply_longs(const uint64_t *a, const uint64_t *b, bool is_scalar, uint64_t *out,
                           intptr_t count) {
  const uint64_t scalar = *b;
  ROLLED for (; count >= 8; count -= 8, a += 8, b += 8, out += 8) {
    UNROLLED for (int i = 0; i < 8; i++) out[i] = a[i] * (is_scalar ? scalar : b[i]);
  }
  ROLLED for (int i = 0; i < count; i++) out[i] = a[i] * (is_scalar ? scalar : b[i]);
}

LOOP(multiply_bits64) {
  const int first = steps[0] == 0;
  void *a = args[first], *b = args[!first], *out = args[2];
  if (!is_dense(8, 2, steps) || !steps[first]) return run_original(LOOP_ARGUMENTS);
  steps[!first] ? multiply_longs(a, b, false, out, *sizes)
                : multiply_longs(a, b, true, out, *sizes);
}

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
ELEMENTWISE(negative_bits64, 8, 1, wasm_i64x2_neg(a))
ELEMENTWISE(absolute_i64, 8, 1, wasm_i64x2_abs(a))

// By one small exponent, as that many products.
INLINE void power(int size, LoopFunction multiply, LOOP_PARAMETERS) {
  const int64_t exponent = size == 4 ? *(int32_t *)args[1] : *(int64_t *)args[1];
  // `multiply` must not fall back, since the loop that it would find is NumPy's power.
  if (steps[0] != size || steps[1] || steps[2] != size || exponent < 2 || exponent > 8 ||
      is_carried(args, steps)) {
    return run_original(LOOP_ARGUMENTS);
  }
  for (intptr_t done = 0, count; done < *sizes; done += count) {
    count = MIN(1024, *sizes - done);
    char *base = args[0] + done * steps[0], *out = args[2] + done * steps[2];
    ROLLED for (int factors = 2; factors <= exponent; factors++) {
      const bool is_first = factors == 2, is_last = factors == exponent;
      multiply((char *[]){is_first ? base : scratch, base, is_last ? out : scratch}, &count,
               (intptr_t[]){size, size, size}, loop);
    }
  }
}

LOOP(power_bits32) { power(4, multiply_bits32, LOOP_ARGUMENTS); }
LOOP(power_bits64) { power(8, multiply_bits64, LOOP_ARGUMENTS); }

LOOP(square_bits64) {
  if (steps[0] != 8 || steps[1] != 8) return run_original(LOOP_ARGUMENTS);
  multiply_longs((void *)args[0], (void *)args[0], false, (void *)args[1], *sizes);
}
