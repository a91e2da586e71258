// Bilinear and bicubic resizing of bytes. The twins are in ops/resampling.py.
//
// Weights are int16, two neighbouring taps to a word, laid out [pair of taps][output]. Pillow's
// have 22 bits, so each of its pairs has two such rows: the high bits, then the low 11.
#include "rows.h"

typedef enum { PILLOW, OPENCV_LINEAR, OPENCV_CUBIC } Arithmetic;

typedef struct {
  v128_t first, second, first_low, second_low;
} Sums;

SPECIALISED v128_t add_products(v128_t sum, v128_t samples, v128_t weights) {
  return wasm_i32x4_add(sum, wasm_i32x4_dot_i16x8(samples, weights));
}

SPECIALISED v128_t rounded(v128_t sum, int bits) {
  return wasm_i32x4_shr(wasm_i32x4_add(sum, wasm_i32x4_splat(1 << (bits - 1))), bits);
}

SPECIALISED v128_t pillow_levels(Sums sums) {
  v128_t first = wasm_i32x4_add(wasm_i32x4_shl(sums.first, 11), sums.first_low);
  v128_t second = wasm_i32x4_add(wasm_i32x4_shl(sums.second, 11), sums.second_low);
  return wasm_i16x8_narrow_i32x4(rounded(first, 22), rounded(second, 22));
}

// The eight int16 values that stand between the two passes.
SPECIALISED v128_t between_passes(Sums sums, Arithmetic arithmetic) {
  if (arithmetic == OPENCV_LINEAR) {
    return wasm_i16x8_narrow_i32x4(wasm_i32x4_shr(sums.first, 4), wasm_i32x4_shr(sums.second, 4));
  }
  if (arithmetic == OPENCV_CUBIC) {
    return wasm_i16x8_narrow_i32x4(rounded(sums.first, 8), rounded(sums.second, 8));
  }
  v128_t levels = wasm_i16x8_max(pillow_levels(sums), wasm_i16x8_splat(0));
  return wasm_i16x8_min(levels, wasm_i16x8_splat(255));
}

// Eight outputs at a time, one to a lane.
SPECIALISED void grey_across(const uint8_t *source, int16_t *target, int length,
                             const int32_t *starts, const int32_t *weights, int pairs,
                             Arithmetic arithmetic) {
  for (int x = 0; x < length; x += 8) {
    Sums sums = {0};
    const int32_t *weight = weights + x, *start = starts + x;
    for (int pair = 0; pair < pairs; pair++) {
      const uint8_t *taps = source + 2 * pair;
      v128_t first = wasm_v128_load32_zero(taps + start[0]);
      v128_t second = wasm_v128_load32_zero(taps + start[4]);
      first = wasm_v128_load16_lane(taps + start[1], first, 1);
      second = wasm_v128_load16_lane(taps + start[5], second, 1);
      first = wasm_v128_load16_lane(taps + start[2], first, 2);
      second = wasm_v128_load16_lane(taps + start[6], second, 2);
      first = wasm_u16x8_extend_low_u8x16(wasm_v128_load16_lane(taps + start[3], first, 3));
      second = wasm_u16x8_extend_low_u8x16(wasm_v128_load16_lane(taps + start[7], second, 3));
      sums.first = add_products(sums.first, first, wasm_v128_load(weight));
      sums.second = add_products(sums.second, second, wasm_v128_load(weight + 4));
      weight += length;
      if (arithmetic != PILLOW) continue;
      sums.first_low = add_products(sums.first_low, first, wasm_v128_load(weight));
      sums.second_low = add_products(sums.second_low, second, wasm_v128_load(weight + 4));
      weight += length;
    }
    wasm_v128_store(target + x, between_passes(sums, arithmetic));
  }
}

// Two pixels at a time, a channel to a lane. `step` is the bytes from a source pixel to the next.
SPECIALISED void colour_across(const uint8_t *source, int step, int channels, int16_t *target,
                               int length, const int32_t *starts, const int32_t *weights, int pairs,
                               Arithmetic arithmetic) {
  // Puts each channel of a pixel beside that of the next, as int16.
  v128_t pairing = wasm_i16x8_add(wasm_i16x8_const(-256, -256, -255, -255, -254, -254, -253, -253),
                                  wasm_i32x4_splat(step << 16));
  for (int x = 0; x < length; x += 2) {
    Sums sums = {0};
    const int32_t *weight = weights + x;
    const uint8_t *left = source + starts[x], *right = source + starts[x + 1];
    for (int pair = 0; pair < pairs; pair++, left += 2 * step, right += 2 * step) {
      v128_t first = wasm_i8x16_swizzle(wasm_v128_load64_zero(left), pairing);
      v128_t second = wasm_i8x16_swizzle(wasm_v128_load64_zero(right), pairing);
      sums.first = add_products(sums.first, first, wasm_v128_load32_splat(weight));
      sums.second = add_products(sums.second, second, wasm_v128_load32_splat(weight + 1));
      weight += length;
      if (arithmetic != PILLOW) continue;
      sums.first_low = add_products(sums.first_low, first, wasm_v128_load32_splat(weight));
      sums.second_low = add_products(sums.second_low, second, wasm_v128_load32_splat(weight + 1));
      weight += length;
    }
    // With three channels, each store's fourth lane is overwritten by the next.
    v128_t values = between_passes(sums, arithmetic);
    wasm_v128_store64_lane(target, values, 0);
    wasm_v128_store64_lane(target + channels, values, 1);
    target += 2 * channels;
  }
}

// OpenCV drops the low 16 bits of each product before it adds them.
SPECIALISED v128_t high_halves(v128_t samples, uint32_t weight) {
  v128_t even = wasm_i32x4_dot_i16x8(samples, wasm_u32x4_splat(weight));
  v128_t odd = wasm_i32x4_dot_i16x8(samples, wasm_u32x4_splat(weight << 16));
  return wasm_v128_or(wasm_u32x4_shr(even, 16), wasm_v128_and(odd, wasm_u32x4_splat(0xffff0000)));
}

// Eight levels of an output row, from column `x` of the rows under its taps.
SPECIALISED v128_t down(const int16_t *const *rows, int x, const uint32_t *weights, int pairs,
                        Arithmetic arithmetic) {
  if (arithmetic == OPENCV_LINEAR) {
    v128_t sum = wasm_i16x8_add(high_halves(wasm_v128_load(rows[0] + x), *weights & 0xffff),
                                high_halves(wasm_v128_load(rows[1] + x), *weights >> 16));
    return wasm_i16x8_shr(wasm_i16x8_add(sum, wasm_i16x8_splat(2)), 2);
  }
  Sums sums = {0};
  for (int pair = 0; pair < pairs; pair++) {
    v128_t upper = wasm_v128_load(rows[2 * pair] + x);
    v128_t lower = wasm_v128_load(rows[2 * pair + 1] + x);
    v128_t first = wasm_i16x8_shuffle(upper, lower, 0, 8, 1, 9, 2, 10, 3, 11);
    v128_t second = wasm_i16x8_shuffle(upper, lower, 4, 12, 5, 13, 6, 14, 7, 15);
    v128_t weight = wasm_v128_load32_splat(weights++);
    sums.first = add_products(sums.first, first, weight);
    sums.second = add_products(sums.second, second, weight);
    if (arithmetic != PILLOW) continue;
    weight = wasm_v128_load32_splat(weights++);
    sums.first_low = add_products(sums.first_low, first, weight);
    sums.second_low = add_products(sums.second_low, second, weight);
  }
  if (arithmetic == PILLOW) return pillow_levels(sums);
  return wasm_i16x8_narrow_i32x4(rounded(sums.first, 20), rounded(sums.second, 20));
}

SPECIALISED void row_down(const int16_t *const *restrict rows, uint8_t *restrict target, int count,
                          const uint32_t *restrict weights, int pairs, Arithmetic arithmetic) {
  for (int x = 0; x < count; x += 16) {
    v128_t bytes = wasm_u8x16_narrow_i16x8(down(rows, x, weights, pairs, arithmetic),
                                           down(rows, x + 8, weights, pairs, arithmetic));
    if (x + 16 <= count) {
      wasm_v128_store(target + x, bytes);
    } else {
      store_part(target + x, bytes, count - x);
    }
  }
}

// Functions of their own, so that an engine's optimised code takes over at the next row.
#define PASSES(name, ARITHMETIC, PAIRS)                                                            \
  static __attribute__((noinline)) void name##_across(                                             \
      const uint8_t *source, int step, int channels, int16_t *target, int length,                  \
      const int32_t *starts, const int32_t *weights, __attribute__((unused)) int pairs) {          \
    if (channels == 1) {                                                                           \
      grey_across(source, target, length, starts, weights, PAIRS, ARITHMETIC);                     \
    } else {                                                                                       \
      colour_across(source, step, channels, target, length, starts, weights, PAIRS, ARITHMETIC);   \
    }                                                                                              \
  }                                                                                                \
  static __attribute__((noinline)) void name##_down(                                               \
      const int16_t *const *restrict rows, uint8_t *restrict target, int count,                    \
      const uint32_t *restrict weights, __attribute__((unused)) int pairs) {                       \
    row_down(rows, target, count, weights, PAIRS, ARITHMETIC);                                     \
  }

PASSES(pillow, PILLOW, pairs)
PASSES(linear, OPENCV_LINEAR, 1)
PASSES(cubic, OPENCV_CUBIC, 2)

#define BY_ARITHMETIC(pass, ...)                                                                   \
  (arithmetic == PILLOW          ? pillow_##pass(__VA_ARGS__)                                      \
   : arithmetic == OPENCV_LINEAR ? linear_##pass(__VA_ARGS__)                                      \
                                 : cubic_##pass(__VA_ARGS__))

// `across` is each output's first byte in a row and then the weights, for `width` rounded up to
// 16. `downs` has for each output row the numbers of its source rows, and then their weights.
void resize_bytes(const Argument *args) {
  const uint8_t *source = args[0].data;
  int source_stride = args[1].integer, step = args[2].integer;
  uint8_t *target = args[3].data;
  int target_stride = args[4].integer, channels = args[5].integer, height = args[6].integer,
      width = args[7].integer;
  const int32_t *across = args[8].data;
  int across_taps = args[9].integer;
  const int32_t *downs = args[10].data;
  int down_taps = args[11].integer;
  char *scratch = args[12].data;
  Arithmetic arithmetic = args[13].integer;
  int length = (width + 15) & -16;
  const int16_t **rows = (const int16_t **)scratch;
  Ring ring = {scratch + 16 * down_taps, down_taps, 2 * length * channels + 16, 0};
  for (int y = 0; y < height; y++, target += target_stride) {
    for (int row; (row = missing_row(&ring, downs[0], downs[down_taps - 1])) >= 0;) {
      BY_ARITHMETIC(across, source + row * source_stride, step, channels, ring_row(&ring, row),
                    length, across, across + length, across_taps / 2);
    }
    for (int tap = 0; tap < down_taps; tap++) rows[tap] = ring_row(&ring, *downs++);
    BY_ARITHMETIC(down, rows, target, width * channels, (const uint32_t *)downs, down_taps / 2);
    downs += arithmetic == PILLOW ? down_taps : down_taps / 2;
  }
}
