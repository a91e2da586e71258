// Nearest-neighbour resizing, of pixels of any size. The twin is in ops/resampling.py.
#include "rows.h"

SPECIALISED void copy_pixels(const char *source, const int32_t *offsets, char *target, int count,
                             int size, int piece) {
#pragma clang loop unroll_count(4)
  for (int x = 0; x < count; x++, target += size) {
    __builtin_memcpy(target, source + offsets[x], piece);
  }
}

// A pixel is copied in a piece of the next power of two, whose excess the next pixel overwrites.
static __attribute__((noinline)) void copy_row(const char *source, const int32_t *offsets,
                                               char *target, int width, int size) {
  int last = width - 1;
  if (size == 1) {
    copy_pixels(source, offsets, target, last, 1, 1);
  } else if (size == 2) {
    copy_pixels(source, offsets, target, last, 2, 2);
  } else if (size <= 4) {
    copy_pixels(source, offsets, target, last, size, 4);
  } else if (size <= 8) {
    copy_pixels(source, offsets, target, last, size, 8);
  } else {
    for (int x = 0; x < last; x++) {
      const char *pixel = source + offsets[x];
      for (int at = 0; at < size; at += 16) {
        wasm_v128_store(target + x * size + at, wasm_v128_load(pixel + at));
      }
    }
  }
  __builtin_memcpy(target + last * size, source + offsets[last], size);
}

// `rows` and `columns` are offsets in bytes, and `size` is the bytes of a target pixel.
void resize_nearest(const Argument *args) {
  const char *source = args[0].data;
  char *target = args[1].data;
  int target_stride = args[2].integer, size = args[3].integer, height = args[4].integer,
      width = args[5].integer;
  const int32_t *rows = args[6].data;
  const int32_t *columns = args[7].data;
  for (int y = 0; y < height; y++, target += target_stride) {
    if (y && rows[y] == rows[y - 1]) {
      __builtin_memcpy(target, target - target_stride, width * size);
    } else {
      copy_row(source + rows[y], columns, target, width, size);
    }
  }
}
