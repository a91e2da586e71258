// Bilinear and bicubic resizing of float32. Taps are added in order, as in ops/resampling.py.
#include "rows.h"

SPECIALISED v128_t add_tap(int tap, v128_t sum, v128_t samples, v128_t weights) {
  v128_t product = wasm_f32x4_mul(samples, weights);
  return tap ? wasm_f32x4_add(sum, product) : product;
}

SPECIALISED v128_t gather(const char *source, const int32_t *offsets) {
  v128_t samples = wasm_v128_load32_zero(source + offsets[0]);
  samples = wasm_v128_load32_lane(source + offsets[1], samples, 1);
  samples = wasm_v128_load32_lane(source + offsets[2], samples, 2);
  return wasm_v128_load32_lane(source + offsets[3], samples, 3);
}

// `offsets`, in bytes, and `weights` are laid out [tap][output].
SPECIALISED void across(const char *source, int channels, float *target, int length,
                        const int32_t *offsets, const float *weights, int taps) {
  if (channels == 1) {
    for (int x = 0; x < length; x += 4) {
      v128_t sum = {0};
      for (int tap = 0, at = x; tap < taps; tap++, at += length) {
        sum = add_tap(tap, sum, gather(source, offsets + at), wasm_v128_load(weights + at));
      }
      wasm_v128_store(target + x, sum);
    }
    return;
  }
  // Lanes past a pixel's last channel are overwritten by the next pixel.
  for (int x = 0; x < length; x++, target += channels) {
    for (int channel = 0; channel < channels; channel += 4) {
      v128_t sum = {0};
      for (int tap = 0, at = x; tap < taps; tap++, at += length) {
        v128_t samples = wasm_v128_load(source + offsets[at] + 4 * channel);
        sum = add_tap(tap, sum, samples, wasm_v128_load32_splat(weights + at));
      }
      wasm_v128_store(target + channel, sum);
    }
  }
}

// For one channel that grows: one load holds the samples of four outputs, and a swizzle picks them.
SPECIALISED void picked_across(const char *source, float *target, int length, const int32_t *table,
                               int taps) {
  const int32_t *picks = table + length, *weights = picks + taps * length;
  for (int block = 0; block < length; block += 16) {
    for (int x = block; x < block + 16; x += 4) {
      v128_t sum = {0}, samples = wasm_v128_load(source + table[x]);
      for (int tap = 0, at = x; tap < taps; tap++, at += length) {
        sum = add_tap(tap, sum, wasm_i8x16_swizzle(samples, wasm_v128_load(picks + at)),
                      wasm_v128_load(weights + at));
      }
      wasm_v128_store(target + x, sum);
    }
  }
}

SPECIALISED v128_t column(const float *const *rows, int x, const float *weights, int taps) {
  v128_t sum = {0};
  for (int tap = 0; tap < taps; tap++) {
    sum = add_tap(tap, sum, wasm_v128_load(rows[tap] + x), wasm_f32x4_splat(weights[tap]));
  }
  return sum;
}

SPECIALISED void down(const float *const *rows, float *target, int count, const float *weights,
                      int taps) {
  int x = 0;
  for (; x + 16 <= count; x += 16) {
    for (int i = 0; i < 16; i += 4)
      wasm_v128_store(target + x + i, column(rows, x + i, weights, taps));
  }
  for (; x < count; x++) target[x] = wasm_f32x4_extract_lane(column(rows, x, weights, taps), 0);
}

// Calls a pass with its last argument, the number of taps, as a constant where that is common.
#define UNROLLED(pass, ...)                                                                        \
  (taps == 2 ? pass(__VA_ARGS__, 2) : taps == 4 ? pass(__VA_ARGS__, 4) : pass(__VA_ARGS__, taps))

static __attribute__((noinline)) void row_across(const char *source, int channels, float *target,
                                                 int length, const int32_t *table, int taps,
                                                 int is_picked) {
  if (is_picked)
    picked_across(source, target, length, table, 2);
  else
    UNROLLED(across, source, channels, target, length, table, (const float *)table + taps * length);
}

static __attribute__((noinline)) void row_down(const float *const *restrict rows,
                                               float *restrict target, int count,
                                               const float *restrict weights, int taps) {
  UNROLLED(down, rows, target, count, weights);
}

// `table` is the offsets and then the weights, for `width` rounded up to 16; if `is_picked`, each
// block's offset and two rows of swizzles stand for the offsets. `downs` has for each output row
// the numbers of its source rows, and then their weights.
void resize_floats(const Argument *args) {
  const char *source = args[0].data;
  int source_stride = args[1].integer;
  char *target = args[2].data;
  int target_stride = args[3].integer, channels = args[4].integer, height = args[5].integer,
      width = args[6].integer;
  const int32_t *table = args[7].data;
  int across_taps = args[8].integer;
  const int32_t *downs = args[9].data;
  int down_taps = args[10].integer;
  char *scratch = args[11].data;
  int is_picked = args[12].integer;
  int length = (width + 15) & -16;
  const float **rows = (const float **)scratch;
  Ring ring = {scratch + 16 * down_taps, down_taps, 4 * length * channels + 16, 0};
  for (int y = 0; y < height; y++, target += target_stride, downs += down_taps) {
    for (int row; (row = missing_row(&ring, downs[0], downs[down_taps - 1])) >= 0;) {
      row_across(source + row * source_stride, channels, ring_row(&ring, row), length, table,
                 across_taps, is_picked);
    }
    for (int tap = 0; tap < down_taps; tap++) rows[tap] = ring_row(&ring, *downs++);
    row_down(rows, (float *)target, width * channels, (const float *)downs, down_taps);
  }
}
