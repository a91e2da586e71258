// Vectors of any element type. `size` is an element's bytes, and a constant wherever these are
// used.
#pragma once
#include "kernel.h"
#include <wasm_simd128.h>

typedef v128_t Vector;
enum { VECTOR_BYTES = 16 };

#define ZEROS wasm_i32x4_const_splat(0)
#define load wasm_v128_load
#define store wasm_v128_store
#define any wasm_v128_any_true
#define choose(mask, yes, no) wasm_v128_bitselect(yes, no, mask)
#define UNROLLED _Pragma("clang loop unroll(full)")
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

// V8 builds a constant anew at each use, in four instructions. One that the compiler cannot see
// through is made before the loop, and kept.
INLINE Vector kept(Vector constant) {
  __asm__("" : "+r"(constant));
  return constant;
}

// The float32 or float64 form of an instruction.
#define REAL(size, name, ...)                                                                      \
  ((size) == 4 ? wasm_f32x4_##name(__VA_ARGS__) : wasm_f64x2_##name(__VA_ARGS__))

INLINE Vector load_in_all_lanes(int size, const char *from) {
  return size == 1   ? wasm_v128_load8_splat(from)
         : size == 2 ? wasm_v128_load16_splat(from)
         : size == 4 ? wasm_v128_load32_splat(from)
         : size == 8 ? wasm_v128_load64_splat(from)
                     : load(from);
}

INLINE void store_first_lane(int size, char *to, Vector value) {
  if (size == 1) wasm_v128_store8_lane(to, value, 0);
  if (size == 2) wasm_v128_store16_lane(to, value, 0);
  if (size == 4) wasm_v128_store32_lane(to, value, 0);
  if (size == 8) wasm_v128_store64_lane(to, value, 0);
  if (size == 16) store(to, value);
}

// For elements of 4 bytes or more.
INLINE Vector gather(int size, const char *from, intptr_t step) {
  Vector value = load_in_all_lanes(size, from);
  if (size == 8) value = wasm_v128_load64_lane(from + step, value, 1);
  if (size == 4) {
    value = wasm_v128_load32_lane(from + step, value, 1);
    value = wasm_v128_load32_lane(from + 2 * step, value, 2);
    value = wasm_v128_load32_lane(from + 3 * step, value, 3);
  }
  return value;
}

INLINE Vector load_strided(int size, const char *from, intptr_t step) {
  if (step == size) return load(from);
  return step == 0 ? load_in_all_lanes(size, from) : gather(size, from, step);
}

INLINE void store_apart(int size, char *to, intptr_t step, Vector value) {
  store_first_lane(size, to, value);
  if (size == 8) wasm_v128_store64_lane(to + step, value, 1);
  if (size == 4) {
    wasm_v128_store32_lane(to + step, value, 1);
    wasm_v128_store32_lane(to + 2 * step, value, 2);
    wasm_v128_store32_lane(to + 3 * step, value, 3);
  }
}

INLINE void store_strided(int size, char *to, intptr_t step, Vector value) {
  step == size ? store(to, value) : store_apart(size, to, step, value);
}

// Each lane changes places with the one `bytes` away.
INLINE Vector swapped(int bytes, Vector v) {
  if (bytes == 8) return wasm_i32x4_shuffle(v, v, 2, 3, 0, 1);
  if (bytes == 4) return wasm_i32x4_shuffle(v, v, 1, 0, 3, 2);
  if (bytes == 2) return wasm_i16x8_shuffle(v, v, 1, 0, 3, 2, 5, 4, 7, 6);
  return wasm_i8x16_shuffle(v, v, 1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14);
}

INLINE Vector is_nan(int size, Vector v) { return REAL(size, ne, v, v); }

// NaN in the lanes that hold NaN or an infinity, and no bit set in the others.
INLINE Vector unless_finite(int size, Vector v) { return REAL(size, sub, v, v); }

INLINE Vector is_not_finite(int size, Vector v) { return is_nan(size, unless_finite(size, v)); }

// Memory for one call of a loop. Loops never nest, and taking it in advance means that none fails.
enum { SCRATCH_BYTES = 320 * 1024 };
extern char *scratch;
