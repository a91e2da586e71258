// When an element-wise call is quicker without the iterator's buffers.
#pragma once
#include <stdbool.h>

// Whether the array lets a loop take a good many elements at a time.
static bool has_long_runs(PyArrayObject *array) {
  npy_intp length = NPY_MAX_INTP, step = NPY_MAX_INTP;
  for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
    const npy_intp stride = labs(PyArray_STRIDE(array, axis));
    if (PyArray_DIM(array, axis) > 1 && stride && stride <= step) {
      length = PyArray_DIM(array, axis), step = stride;
    }
  }
  // Vectors cannot gather narrow elements, so those gain from a contiguous copy.
  const npy_intp size = PyArray_ITEMSIZE(array);
  return length == NPY_MAX_INTP || (length * size >= 192 && (size >= 4 || step == size));
}

static bool needs_no_buffers(int count, PyArrayObject **operands, PyArray_Descr *const *dtypes,
                             const npy_uint32 *flags) {
  bool are_long = true, are_small = true;
  for (int i = 0; i < count; i++) {
    PyArrayObject *array = operands[i];
    if (!PyTypeNum_ISNUMBER(dtypes[i]->type_num) || flags[i] & NPY_ITER_CONTIG) return false;
    if (!array) continue;
    if (PyArray_DESCR(array) != dtypes[i] || !PyArray_ISALIGNED(array)) return false;
    are_long = are_long && has_long_runs(array), are_small = are_small && PyArray_SIZE(array) <= 32;
  }
  return are_long || are_small;
}
