// Inside NumPy and in its C API an index is an npy_intp, of 32 bits. Python gives and gets int64.
#pragma once
#include "numpy/ndarraytypes.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "caller.h"

static inline int npy_default_int(void) { return npy_caller_is_compiled() ? NPY_INTP : NPY_INT64; }

static inline int npy_default_uint(void) { return npy_default_int() + 1; }

static inline npy_intp npy_nearest_intp(npy_int64 value) {
  return value < NPY_MIN_INTP ? NPY_MIN_INTP : value > NPY_MAX_INTP ? NPY_MAX_INTP : value;
}

// The type number for a name such as "int" or "uintp", or else `otherwise`.
int npy_default_int_named(const char *name, int otherwise);

// Takes an array of indices, a tuple of them or NULL, and gives it as the default integer.
// Any other array passes through.
PyObject *npy_as_default_int(PyObject *indices);

// PyArray_FromAny for NPY_INTP, which cuts no value. One that does not fit is an IndexError, or
// becomes the nearest that does, or is taken modulo `length`.
PyArrayObject *npy_as_intp(PyObject *indices, int min_depth, int max_depth, int flags,
                           NPY_CLIPMODE mode, npy_intp length);

// Whether compiled code asks for NPY_INTP, and got a user's int64 with values that fit.
int npy_fits_compiled_caller(PyArrayObject *array, PyArray_Descr *wanted);

#ifdef __cplusplus
}
#endif
