// Integer `//` and `%` by one positive number, as a product with its inverse (Granlund and
// Montgomery).
#include "longs.h"

// 2^(bits + shift) over the divisor, rounded up. It is exact enough for numbers below 2^(bits - 1).
typedef struct {
  uint64_t divisor, of_32_bits, of_64_bits;
  int shift;
} Inverse;

static Inverse inverse_of(uint64_t divisor) {
  const int shift = 63 - __builtin_clzll(divisor - 1);
  uint64_t quotient = 0, rest = (uint64_t)1 << shift;
  ROLLED for (int bit = 0; bit < 64; bit++) {
    rest *= 2, quotient = 2 * quotient + (rest >= divisor);
    if (rest >= divisor) rest -= divisor;
  }
  return (Inverse){divisor, (quotient >> 32) + 1, quotient + 1, shift};
}

// Of the 128-bit product, with `a` below 2^63.
INLINE uint64_t upper_half_of_product(uint64_t a, uint64_t b) {
  const uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
  const uint64_t middle = a_low * b_high + (a_low * b_low >> 32);
  return a_high * b_high + (middle >> 32) + ((a_high * b_low + (uint32_t)middle) >> 32);
}

// Turning over the bits of a negative number, and then of its quotient, rounds down.
INLINE int64_t quotient_of(int64_t number, Inverse by) {
  const uint64_t sign = number >> 63, size = number ^ sign;
  const uint64_t scaled = __builtin_expect(size >> 31 != 0, false)
                              ? upper_half_of_product(size, by.of_64_bits)
                              : size * by.of_32_bits >> 32;
  return scaled >> by.shift ^ sign;
}

// Of four numbers that fit in an int32.
INLINE Vector divided(bool is_remainder, Vector four, Inverse by) {
  const Vector signs = four >> 31, sizes = four ^ signs, inverse = wasm_i32x4_splat(by.of_32_bits);
  const Vector scaled =
      wasm_i32x4_shuffle(wasm_u64x2_extmul_low_u32x4(sizes, inverse),
                         wasm_u64x2_extmul_high_u32x4(sizes, inverse), 1, 3, 5, 7);
  const Vector quotients = wasm_u32x4_shr(scaled, by.shift) ^ signs;
  return is_remainder ? four - quotients * (int32_t)by.divisor : quotients;
}

// Gives the count done, and stops before a number that does not fit.
INLINE intptr_t divide_by_fours(int size, bool is_signed, bool is_remainder, const char *from,
                                char *to, intptr_t count, Inverse by) {
  intptr_t left = count;
  ROLLED for (; size >= 4 && left >= 4; left -= 4, from += 4 * size, to += 4 * size) {
    Vector four = load(from);
    if (size == 8 ? !narrow_longs(&four, from) : !is_signed && wasm_i32x4_bitmask(four)) break;
    four = divided(is_remainder, four, by);
    store(to, size == 8 ? wasm_i64x2_extend_low_i32x4(four) : four);
    if (size == 8) store(to + 16, wasm_i64x2_extend_high_i32x4(four));
  }
  // For bytes, an inverse of 16 bits is exact enough.
  const Vector inverse = wasm_i16x8_splat(0x7fff / by.divisor + 1),
               low = kept(wasm_i16x8_splat(255));
  const Vector divisor = wasm_i16x8_splat(by.divisor);
  ROLLED for (; size == 1 && by.divisor <= 128 && left >= 16; left -= 16, from += 16, to += 16) {
    Vector halves[] = {load(from) & low, wasm_u16x8_shr(load(from), 8)};
    UNROLLED for (int v = 0; v < 2; v++) {
      // This product rounds, so its result may be one too many.
      Vector quotients = wasm_i16x8_q15mulr_sat(halves[v], inverse);
      quotients =
          wasm_i16x8_add(quotients, wasm_i16x8_gt(wasm_i16x8_mul(quotients, divisor), halves[v]));
      halves[v] =
          is_remainder ? wasm_i16x8_sub(halves[v], wasm_i16x8_mul(quotients, divisor)) : quotients;
    }
    store(to, halves[0] | wasm_i16x8_shl(halves[1], 8));
  }
  return count - left;
}

#define DIVISION(name, Number, is_remainder)                                                       \
  LOOP(name) {                                                                                     \
    const intptr_t step = steps[0], out_step = steps[2];                                           \
    const char *from = args[0];                                                                    \
    char *to = args[2];                                                                            \
    intptr_t left = *sizes;                                                                        \
    if (left < 64 || steps[1] || *(Number *)args[1] < 2) return run_original(LOOP_ARGUMENTS);      \
    if (is_carried(args, steps)) return run_original(LOOP_ARGUMENTS);                              \
    const Inverse by = inverse_of(*(Number *)args[1]);                                             \
    if (step == sizeof(Number) && out_step == step && by.divisor <= INT32_MAX) {                   \
      const intptr_t done =                                                                        \
          divide_by_fours(sizeof(Number), (Number) - 1 < 0, is_remainder, from, to, left, by);     \
      from += step * done, to += step * done, left -= done;                                        \
    }                                                                                              \
    ROLLED for (; left > 0; left--, from += step, to += out_step) {                                \
      const int64_t number = *(const Number *)from, quotient = quotient_of(number, by);            \
      *(Number *)to = is_remainder ? number - quotient * (int64_t)by.divisor : quotient;           \
    }                                                                                              \
  }

#define DIVISIONS(type, Number)                                                                    \
  DIVISION(floor_divide_##type, Number, false) DIVISION(remainder_##type, Number, true)

DIVISIONS(u8, uint8_t)
DIVISIONS(i16, int16_t)
DIVISIONS(u16, uint16_t)
DIVISIONS(i32, int32_t)
DIVISIONS(u32, uint32_t)
DIVISIONS(i64, int64_t)
