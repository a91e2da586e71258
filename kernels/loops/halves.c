// Float16, by way of float32, as NumPy computes it.
#include "guard.h"

#define SPLAT(bits) kept(wasm_i32x4_splat(bits))

enum { HALF_INFINITY = 0x7c00 };

// Each half is in the upper 16 bits of a lane. Scaling by 2^112 mends the exponent's bias.
INLINE Vector as_floats(Vector halves) {
  const Vector sign = halves & SPLAT(INT32_MIN), size = wasm_u32x4_shr(halves ^ sign, 3);
  const Vector is_special = wasm_i32x4_gt(size, SPLAT((HALF_INFINITY << 13) - 1));
  return wasm_f32x4_mul(size, SPLAT(0x77800000)) | (is_special & SPLAT(0x7f800000)) | sign;
}

INLINE void load_halves(Vector *floats, const void *from) {
  const Vector eight = load(from);
  floats[0] = as_floats(wasm_i16x8_shuffle(ZEROS, eight, 0, 8, 1, 9, 2, 10, 3, 11));
  floats[1] = as_floats(wasm_i16x8_shuffle(ZEROS, eight, 4, 12, 5, 13, 6, 14, 7, 15));
}

// Rounds to even. Whatever is not 0 or a normal half becomes an infinity, and is left to NumPy,
// which flags its faults.
INLINE Vector as_halves(const Vector *floats) {
  Vector sizes[2];
  UNROLLED for (int v = 0; v < 2; v++) {
    const Vector size = floats[v] & SPLAT(INT32_MAX), above = size - SPLAT(0x38800000);
    const Vector rounded = wasm_u32x4_shr(above + SPLAT(0xfff) + (size >> 13 & SPLAT(1)), 13);
    sizes[v] = wasm_u32x4_min((rounded + SPLAT(0x400)) | above >> 31, SPLAT(HALF_INFINITY)) &
               ~wasm_i32x4_eq(size, ZEROS);
  }
  const Vector signs = wasm_i16x8_narrow_i32x4(floats[0], floats[1]) & SPLAT(0x80008000);
  return wasm_i16x8_narrow_i32x4(sizes[0], sizes[1]) | signs;
}

INLINE Vector is_special(Vector halves) {
  const Vector exponent = kept(wasm_i16x8_splat(HALF_INFINITY));
  return wasm_i16x8_eq(halves & exponent, exponent);
}

#define ARITHMETIC(name, instruction)                                                              \
  BLOCKWISE(name##_f16) {                                                                          \
    Vector left_out = ZEROS;                                                                       \
    ROLLED for (int at = 0; at < 2 * count; at += VECTOR_BYTES) {                                  \
      Vector x[2], y[2];                                                                           \
      load_halves(x, (const char *)a + at), load_halves(y, (const char *)b + at);                  \
      const Vector result =                                                                        \
          as_halves((Vector[]){instruction(x[0], y[0]), instruction(x[1], y[1])});                 \
      store((char *)out + at, result), left_out |= is_special(result);                             \
    }                                                                                              \
    return !any(left_out);                                                                         \
  }

ARITHMETIC(add, wasm_f32x4_add)
ARITHMETIC(subtract, wasm_f32x4_sub)
ARITHMETIC(multiply, wasm_f32x4_mul)
ARITHMETIC(divide, wasm_f32x4_div)

METHOD_LOOP(cast_f16_f32) {
  char *from = args[0], *to = args[1];
  intptr_t left = *sizes;
  const bool is_ours = steps[0] == 2 && steps[1] == 4;
  ROLLED for (; is_ours && left >= 8; left -= 8, from += 16, to += 32) {
    Vector floats[2];
    load_halves(floats, from);
    store(to, floats[0]), store(to + 16, floats[1]);
  }
  return run_original_method(context, (char *[]){from, to}, &left, steps, extra);
}

METHOD_LOOP(cast_f32_f16) {
  char *from = args[0], *to = args[1];
  intptr_t left = *sizes;
  const bool is_ours = steps[0] == 4 && steps[1] == 2 && !context->flags;
  ROLLED for (; is_ours && left >= 8; left -= 8, from += 32, to += 16) {
    const Vector halves = as_halves((Vector[]){load(from), load(from + 16)});
    if (!any(is_special(halves))) {
      store(to, halves);
    } else if (run_original_method(context, (char *[]){from, to}, &(intptr_t){8}, steps, extra)) {
      return -1;
    }
  }
  return run_original_method(context, (char *[]){from, to}, &left, steps, extra);
}
