// Copies of images whose channels change places. The axes are as PyArray_PrepareTwoRawArrayIter
// leaves them, so the first has the destination's smallest stride.
#pragma once
#include "lowlevel_strided_loops.h"
#include <stdbool.h>
#include <wasm_simd128.h>

enum { MOST_CHANNELS = 4, LEAST_PIXELS = 32 };

// One side of a copy, as the vectors that hold a group of pixels. A plane gives one vector.
typedef struct {
  npy_intp pixel_step, channel_step;
  // From the group's first element to its first vector, and from one vector to the next.
  npy_intp start, vector_step;
  int vectors;
} Side;

// It has no vectors unless the channels are planes, or lie side by side.
static Side side_of(npy_intp pixel_step, npy_intp channel_step, int channels, int size) {
  Side side = {pixel_step, channel_step, 0, channel_step, channels};
  if (pixel_step == size) return side;
  const npy_intp width = labs(pixel_step) / size;
  const bool is_packed = labs(channel_step) == size && pixel_step % size == 0 &&
                         width >= channels && width <= MOST_CHANNELS;
  side.start = (pixel_step < 0) * (16 / size - 1) * pixel_step +
               (channel_step < 0) * (channels - 1) * channel_step;
  side.vector_step = 16, side.vectors = is_packed ? width : 0;
  return side;
}

// Which of the group's bytes an element begins at.
static int place_in(Side side, int pixel, int channel, int size) {
  if (side.pixel_step == size) return 16 * channel + pixel * size;
  return pixel * side.pixel_step + channel * side.channel_step - side.start;
}

// For each vector written and each one read, which bytes go where. Others give 0.
typedef v128_t Swizzles[MOST_CHANNELS][MOST_CHANNELS];

NPY_FINLINE void swizzle_groups(int reads, int writes, char *to, const Side *dst, const char *from,
                                const Side *src, npy_intp groups, int group, Swizzles swizzles) {
  const npy_intp to_step = dst->vector_step, to_next = group * dst->pixel_step;
  const npy_intp from_step = src->vector_step, from_next = group * src->pixel_step;
  for (to += dst->start, from += src->start; groups > 0;
       groups--, to += to_next, from += from_next) {
    v128_t read[MOST_CHANNELS];
    for (int r = 0; r < reads; r++) read[r] = wasm_v128_load(from + r * from_step);
#pragma unroll
    for (int w = 0; w < writes; w++) {
      v128_t vector = wasm_i8x16_swizzle(read[0], swizzles[w][0]);
      for (int r = 1; r < reads; r++) vector |= wasm_i8x16_swizzle(read[r], swizzles[w][r]);
      wasm_v128_store(to + w * to_step, vector);
    }
  }
}

static __attribute__((noinline)) void swizzle_row(char *to, const Side *dst, const char *from,
                                                  const Side *src, npy_intp groups, int group,
                                                  Swizzles swizzles) {
  // Floats from HWC to CHW: a vector that begins with one pixel's channel ends with the next one's.
  if (dst->pixel_step == 4 && group == 4 && src->pixel_step == 12) {
    const npy_intp to_step = dst->channel_step, from_step = src->channel_step;
    for (; groups > 0; groups--, to += 16, from += 48) {
      for (int c = 0; c < 3; c++) {
        const char *at = from + c * from_step;
        wasm_v128_store(to + c * to_step, wasm_i32x4_shuffle(wasm_v128_load(at),
                                                             wasm_v128_load(at + 24), 0, 3, 4, 7));
      }
    }
  }
#define SWIZZLE(reads, writes)                                                                     \
  swizzle_groups(reads, writes, to, dst, from, src, groups, group, swizzles)
  src->vectors == 2   ? SWIZZLE(2, 2)
  : src->vectors == 3 ? SWIZZLE(3, 3)
  : dst->vectors == 3 ? SWIZZLE(4, 3)
                      : SWIZZLE(4, 4);
}

// For two arrays of one plain type. False if it has done nothing.
static bool copy_channels(int ndim, const npy_intp *shape, char *to, const npy_intp *to_steps,
                          char *from, const npy_intp *from_steps, int size) {
  if (ndim < 2 || size > 4 || to_steps[0] != size) return false;
  int channel = 0;
  while (channel < ndim && shape[channel] > MOST_CHANNELS) channel++;
  const int pixel = channel == 0, group = 16 / size;
  if (channel == ndim || shape[pixel] < LEAST_PIXELS) return false;
  const int channels = shape[channel];
  const Side dst = side_of(to_steps[pixel], to_steps[channel], channels, size);
  const Side src = side_of(from_steps[pixel], from_steps[channel], channels, size);
  const bool drops_alpha = src.vectors == 4 && channels == 3;
  if (channels < 2 || dst.vectors != channels || (src.vectors != channels && !drops_alpha) ||
      (dst.pixel_step == size && (src.pixel_step == size || dst.channel_step < shape[0] * size))) {
    return false;
  }

  Swizzles swizzles;
  memset(swizzles, 0x80, sizeof swizzles);
  for (int p = 0; p < group; p++) {
    for (int c = 0; c < channels; c++) {
      const int out = place_in(dst, p, c, size), in = place_in(src, p, c, size);
      char *bytes = (char *)&swizzles[out / 16][in / 16] + out % 16;
      for (int byte = 0; byte < size; byte++) bytes[byte] = in % 16 + byte;
    }
  }

  npy_intp rows[NPY_MAXDIMS], coord[NPY_MAXDIMS];
  for (int axis = 0; axis < ndim; axis++)
    rows[axis] = axis == channel || axis == pixel ? 1 : shape[axis];
  const npy_intp pixels = shape[pixel], last = pixels - group;
  int idim;
  NPY_RAW_ITER_START(idim, ndim, coord, rows) {
    swizzle_row(to, &dst, from, &src, pixels / group, group, swizzles);
    // The last group may overlap the one before.
    swizzle_row(to + last * dst.pixel_step, &dst, from + last * src.pixel_step, &src,
                pixels % group != 0, group, swizzles);
  }
  NPY_RAW_ITER_TWO_NEXT(idim, ndim, coord, rows, to, to_steps, from, from_steps);
  return true;
}

// NumPy calls a loop for each run of the first axis, so a long second one should take its place.
static void put_pixels_first(int ndim, npy_intp *shape, npy_intp *to_steps, npy_intp *from_steps) {
  if (ndim < 2 || shape[0] > MOST_CHANNELS || shape[1] < LEAST_PIXELS || !to_steps[0] ||
      to_steps[1] < shape[0] * to_steps[0]) {
    return;
  }
  npy_intp *lists[] = {shape, to_steps, from_steps};
  for (int i = 0; i < 3; i++) {
    const npy_intp first = lists[i][0];
    lists[i][0] = lists[i][1], lists[i][1] = first;
  }
}
