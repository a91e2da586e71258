#include "offsets.h"

static PyArrayObject *as_contiguous(PyObject *object) {
  PyArrayObject *array = as_array(object);
  const bool is_plain =
      array && PyArray_NDIM(array) && PyArray_IS_C_CONTIGUOUS(array) && PyArray_ISNOTSWAPPED(array);
  return is_plain && size_of_array(array) ? array : NULL;
}

PyArrayObject *as_mask(PyObject *object) {
  PyArrayObject *array = as_contiguous(object);
  return array && PyArray_ISBOOL(array) ? array : NULL;
}

PyArrayObject *as_indices(PyObject *object) {
  PyArrayObject *array = as_contiguous(object);
  const int type = array ? PyArray_TYPE(array) : NPY_NOTYPE;
  return type == NPY_INT64 || type == NPY_LONG || type == NPY_INT || type == NPY_UBYTE ? array
                                                                                       : NULL;
}

INLINE bool add_offsets_of(int size, int32_t *offsets, const char *from, int count, intptr_t length,
                           intptr_t stride) {
  const Vector lengths = wasm_i32x4_splat(length), strides = wasm_i32x4_splat(stride);
  Vector largest = ZEROS, lost = ZEROS;
  ROLLED for (; count >= 4; count -= 4, from += 4 * size, offsets += 4) {
    Vector four =
        size == 1
            ? wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(from)))
            : load(from);
    if (size == 8) {
      const Vector next = load(from + 16), upper = wasm_i32x4_shuffle(four, next, 1, 3, 5, 7);
      four = wasm_i32x4_shuffle(four, next, 0, 2, 4, 6);
      lost |= upper ^ four >> 31;
    }
    if (size > 1) four += four >> 31 & lengths;
    largest = wasm_u32x4_max(largest, four);
    store(offsets, load(offsets) + four * strides);
  }
  ROLLED for (; count > 0; count--, from += size, offsets++) {
    int64_t index = size == 1 ? *(uint8_t *)from : size == 4 ? *(int32_t *)from : *(int64_t *)from;
    if (index < 0) index += length;
    if (index < 0 || index >= length) return false;
    *offsets += index * stride;
  }
  return !any(lost | wasm_u32x4_ge(largest, lengths));
}

bool add_offsets(int32_t *offsets, const PyArrayObject *indices, intptr_t start, int count,
                 intptr_t length, intptr_t stride) {
  const int size = size_of(PyArray_TYPE(indices));
  const char *from = PyArray_BYTES(indices) + start * size;
  return size == 8   ? add_offsets_of(8, offsets, from, count, length, stride)
         : size == 4 ? add_offsets_of(4, offsets, from, count, length, stride)
                     : add_offsets_of(1, offsets, from, count, length, stride);
}

// For each set of four booleans, the places of the true ones.
static const Vector TRUE_PLACES[16] = {
    {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
    {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3},
};

int list_offsets(int32_t *offsets, const char *mask, int count, intptr_t stride) {
  static Vector scaled[16];
  static intptr_t scale;
  ROLLED for (int i = 0; scale != stride && i < 16; i++) scaled[i] = TRUE_PLACES[i] * (int)stride;
  scale = stride;
  const Vector step = wasm_i32x4_splat(4 * stride);
  Vector base = ZEROS;
  int32_t *to = offsets;
  int i = 0;
  ROLLED for (; i + 16 <= count; i += 16) {
    if (i % 64 == 0 && i + 64 <= count &&
        !any(load(mask + i) | load(mask + i + 16) | load(mask + i + 32) | load(mask + i + 48))) {
      i += 48, base += step << 4;
      continue;
    }
    const unsigned trues = ~wasm_i8x16_bitmask(wasm_i8x16_eq(load(mask + i), ZEROS));
    UNROLLED for (int shift = 0; shift < 16; shift += 4, base += step) {
      store(to, base + scaled[trues >> shift & 15]);
      to += __builtin_popcount(trues >> shift & 15);
    }
  }
  ROLLED for (; i < count; i++) *to = i * stride, to += mask[i] != 0;
  return to - offsets;
}
