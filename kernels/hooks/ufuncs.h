// The plainest calls of a ufunc go straight to its loop. For a few elements, NumPy's search for the
// loop costs several times the work.
#pragma once
#include "hook.h"

// Kept in a field that NumPy's ufuncs no longer use.
typedef struct {
  vectorcallfunc original;
  Loop *by_type[NPY_DOUBLE + 1];
} Shortcuts;

typedef union {
  float f32;
  double f64;
  int64_t i64;
} Number;

INLINE Loop *loop_for(const PyUFuncObject *ufunc, int type) {
  return is_bool_to_double(type) ? ((Shortcuts *)ufunc->reserved3)->by_type[type] : NULL;
}

INLINE bool is_ordinary(const PyArrayObject *array) {
  return PyArray_NDIM(array) && PyArray_ISALIGNED(array) &&
         is_bool_to_double(PyArray_TYPE(array)) && PyArray_ISNOTSWAPPED(array) &&
         !PyDataType_METADATA(PyArray_DESCR(array));
}

// Runs the loop, and reports its faults. False after an error.
bool run_loop(const char *name, Loop *loop, char **data, const intptr_t *sizes,
              const intptr_t *steps);

PyObject *as_scalar(Number *number, int type);

PyObject *call_ufunc(PyObject *ufunc, PyObject *const *args, size_t count, PyObject *keywords);

// For `ufunc.reduce`. NotImplemented unless it is a sum or an extreme of a whole contiguous array.
PyObject *reduce_whole(CALL_PARAMETERS);

// Of bool, uint8 or int32, which NumPy would first copy as int64.
int64_t wide_sum(int type, const char *from, intptr_t bytes);
