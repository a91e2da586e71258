// Bytes to normalised floats, and colour to grey. The twins are in ops/levels.py.
#include "rows.h"

// The levels lie in this `byte` of each lane. Its weight is a power of two, and so changes no bit.
SPECIALISED v128_t from_levels(v128_t levels, int byte, v128_t means, v128_t factors) {
  v128_t scale = wasm_f32x4_splat((float)(1.0 / 255) / (1 << 8 * byte));
  v128_t scaled = wasm_f32x4_mul(wasm_f32x4_convert_i32x4(levels), scale);
  return wasm_f32x4_mul(wasm_f32x4_sub(scaled, means), factors);
}

SPECIALISED v128_t normalised(const uint8_t *source, v128_t picks, v128_t means, v128_t factors) {
  return from_levels(wasm_i8x16_swizzle(wasm_v128_load(source), picks), 0, means, factors);
}

// A swizzle that widens four bytes, `step` apart from `first` on, to int32.
SPECIALISED v128_t picks_from(int first, int step) {
  v128_t places = wasm_i32x4_make(first, first + step, first + 2 * step, first + 3 * step);
  return wasm_v128_or(places, wasm_i32x4_splat(-256));
}

static __attribute__((noinline)) void plane_row(const uint8_t *source, int step, float *target,
                                                int width, float mean, float factor) {
  v128_t picks = picks_from(0, step);
  v128_t means = wasm_f32x4_splat(mean), factors = wasm_f32x4_splat(factor);
  int x = 0;
  for (; x + 16 <= width; x += 16) {
    for (int lane = 0; lane < 16; lane += 4, source += 4 * step) {
      wasm_v128_store(target + x + lane, normalised(source, picks, means, factors));
    }
  }
  for (; x + 4 <= width; x += 4, source += 4 * step) {
    wasm_v128_store(target + x, normalised(source, picks, means, factors));
  }
  if (x < width) store_part(target + x, normalised(source, picks, means, factors), 4 * (width - x));
}

// The usual case, with one load for all three colours. `width` is a multiple of 16.
static __attribute__((noinline)) void rgbx_row(const uint8_t *source, int channel_step,
                                               char *target, int plane_stride, int width,
                                               const float *each_mean, const float *each_factor) {
  v128_t means[3], factors[3];
  float *planes[3];
  for (int byte = 0; byte < 3; byte++) {
    int channel = channel_step < 0 ? 2 - byte : byte;
    means[byte] = wasm_f32x4_splat(each_mean[channel]);
    factors[byte] = wasm_f32x4_splat(each_factor[channel]);
    planes[byte] = (float *)(target + channel * plane_stride);
  }
  if (channel_step < 0) source -= 2;
  for (int x = 0; x < width; x += 16, source += 64) {
    v128_t pixels[4];
    for (int i = 0; i < 4; i++) pixels[i] = wasm_v128_load(source + 16 * i);
    for (int byte = 0; byte < 3; byte++) {
      for (int i = 0; i < 4; i++) {
        v128_t levels = wasm_v128_and(pixels[i], wasm_i32x4_splat(255 << 8 * byte));
        wasm_v128_store(planes[byte] + x + 4 * i,
                        from_levels(levels, byte, means[byte], factors[byte]));
      }
    }
  }
}

// Channels are one byte apart, forwards or backwards.
static __attribute__((noinline)) void pixel_row(const uint8_t *source, int channel_step, int step,
                                                float *target, int channels, int width,
                                                const float *each_mean, const float *each_factor) {
  int first = channel_step < 0 ? channels - 1 : 0;
  v128_t picks = picks_from(first, channel_step);
  v128_t means = wasm_v128_load(each_mean), factors = wasm_v128_load(each_factor);
  source -= first;
  for (int x = 1; x < width; x++, source += step, target += channels) {
    wasm_v128_store(target, normalised(source, picks, means, factors));
  }
  store_part(target, normalised(source, picks, means, factors), 4 * channels);
}

// Each image comes with its strides in bytes, for [C, H, W].
void normalise_bytes(const Argument *args) {
  const uint8_t *source = args[0].data;
  int channel_step = args[1].integer, source_stride = args[2].integer, step = args[3].integer;
  char *target = args[4].data;
  int plane_stride = args[5].integer, target_stride = args[6].integer,
      target_step = args[7].integer, channels = args[8].integer, height = args[9].integer,
      width = args[10].integer;
  const float *means = args[11].data, *factors = args[12].data;
  int done = channels == 3 && step == 4 && __builtin_abs(channel_step) == 1 ? width & -16 : 0;
  for (int y = 0; y < height; y++, source += source_stride, target += target_stride) {
    if (target_step != 4) {
      pixel_row(source, channel_step, step, (float *)target, channels, width, means, factors);
      continue;
    }
    if (done) rgbx_row(source, channel_step, target, plane_stride, done, means, factors);
    for (int channel = 0; channel < channels && done < width; channel++) {
      plane_row(source + channel * channel_step + done * step, step,
                (float *)(target + channel * plane_stride) + done, width - done, means[channel],
                factors[channel]);
    }
  }
}

// Green's weight does not fit in an int16, so half of it is taken twice.
SPECIALISED v128_t four_lumas(const uint8_t *rgba) {
  v128_t pixels = wasm_v128_load(rgba);
  v128_t red_blue = wasm_v128_and(pixels, wasm_i16x8_splat(0xff));
  v128_t sum = wasm_i32x4_dot_i16x8(red_blue, wasm_i32x4_splat(7471 << 16 | 19595));
  v128_t green = wasm_i32x4_dot_i16x8(wasm_u16x8_shr(pixels, 8), wasm_i32x4_splat(38470 / 2));
  sum = wasm_i32x4_add(sum, wasm_i32x4_add(green, green));
  return wasm_u32x4_shr(wasm_i32x4_add(sum, wasm_i32x4_splat(1 << 15)), 16);
}

void rgba_to_luma(const Argument *args) {
  const uint8_t *rgba = args[0].data;
  uint8_t *target = args[1].data;
  int count = args[2].integer;
  for (int at = 0; at < count; at += 4, rgba += 16) {
    v128_t words = wasm_i16x8_narrow_i32x4(four_lumas(rgba), wasm_i32x4_splat(0));
    v128_t bytes = wasm_u8x16_narrow_i16x8(words, words);
    if (at + 4 <= count) {
      wasm_v128_store32_lane(target + at, bytes, 0);
    } else {
      store_part(target + at, bytes, count - at);
    }
  }
}
