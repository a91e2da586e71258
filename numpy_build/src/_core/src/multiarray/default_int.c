#define NPY_NO_DEPRECATED_API NPY_API_VERSION
#define _MULTIARRAYMODULE
#include "default_int.h"

#include "numpy/arrayobject.h"
#include <stdbool.h>

int npy_default_int_named(const char *name, int otherwise) {
  const bool is_unsigned = *name == 'u';
  const char *rest = name + is_unsigned;
  if (strcmp(rest, "int") && strcmp(rest, "intp") && strcmp(rest, "long") && strcmp(name, "int_")) {
    return otherwise;
  }
  return is_unsigned ? npy_default_uint() : npy_default_int();
}

static PyArrayObject *new_like(PyArrayObject *array, int type) {
  return (PyArrayObject *)PyArray_NewLikeArray(array, NPY_KEEPORDER, PyArray_DescrFromType(type),
                                               true);
}

static PyObject *converted(PyArrayObject *array, int type) {
  PyArrayObject *result = new_like(array, type);
  if (result && type == NPY_INT64 && (PyArray_NDIM(array) == 1 || PyArray_ISONESEGMENT(array))) {
    const npy_intp count = PyArray_SIZE(array), *from = PyArray_DATA(array);
    const npy_intp step = PyArray_ISONESEGMENT(array) ? 1 : PyArray_STRIDE(array, 0) / sizeof *from;
    npy_int64 *to = PyArray_DATA(result);
    for (npy_intp i = 0; i < count; i++) to[i] = from[i * step];
  } else if (result && PyArray_CopyInto(result, array) < 0) {
    Py_CLEAR(result);
  }
  Py_DECREF(array);
  return (PyObject *)result;
}

PyObject *npy_as_default_int(PyObject *indices) {
  if (indices && PyTuple_Check(indices)) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(indices); i++) {
      PyObject *item = npy_as_default_int(PyTuple_GET_ITEM(indices, i));
      PyTuple_SET_ITEM(indices, i, item);
      if (!item) return Py_DECREF(indices), NULL;
    }
    return indices;
  }
  if (!indices || !PyArray_Check(indices)) return indices;
  PyArrayObject *array = (PyArrayObject *)indices;
  const int type = npy_default_int();
  return !PyArray_ISSIGNED(array) || PyArray_TYPE(array) == type ? indices : converted(array, type);
}

// Gives 0 if nothing was lost.
static npy_uint32 narrow(const npy_int64 *restrict from, npy_intp *restrict to, npy_intp count) {
  npy_uint64 beyond = 0;
  for (npy_intp i = 0; i < count; i++) {
    to[i] = from[i];
    beyond |= (npy_uint64)from[i] - NPY_MIN_INTP;
  }
  return beyond >> 32;
}

static int mend(const npy_int64 *from, npy_intp *to, npy_intp count, NPY_CLIPMODE mode,
                npy_intp length) {
  for (npy_intp i = 0; i < count; i++) {
    if (to[i] == from[i]) continue;
    if (mode == NPY_RAISE) {
      return PyErr_Format(PyExc_IndexError, "index %lld is out of bounds", from[i]), -1;
    }
    to[i] = mode == NPY_WRAP && length ? from[i] % length : npy_nearest_intp(from[i]);
  }
  return 0;
}

PyArrayObject *npy_as_intp(PyObject *indices, int min_depth, int max_depth, int flags,
                           NPY_CLIPMODE mode, npy_intp length) {
  PyArrayObject *given = PyArray_Check(indices) ? (PyArrayObject *)indices : NULL;
  const bool is_narrow = given && PyArray_ISINTEGER(given) &&
                         PyArray_ITEMSIZE(given) + PyArray_ISUNSIGNED(given) <= NPY_SIZEOF_INTP;
  if (!is_narrow) {
    flags = (flags & ~(NPY_ARRAY_WRITEABLE | NPY_ARRAY_ENSURECOPY)) | NPY_ARRAY_ALIGNED;
    if (given && !PyArray_ISONESEGMENT(given)) flags |= NPY_ARRAY_ENSURECOPY;
    if (!given) flags |= NPY_ARRAY_C_CONTIGUOUS;
  }
  PyArrayObject *wide = (PyArrayObject *)PyArray_FromAny(
      indices, PyArray_DescrFromType(is_narrow ? NPY_INTP : NPY_INT64), min_depth, max_depth, flags,
      NULL);
  if (!wide || is_narrow) return wide;
  // Both are dense, with their axes in the same order.
  PyArrayObject *result = new_like(wide, NPY_INTP);
  const npy_intp count = PyArray_SIZE(wide);
  if (result && narrow(PyArray_DATA(wide), PyArray_DATA(result), count) &&
      mend(PyArray_DATA(wide), PyArray_DATA(result), count, mode, length) < 0) {
    Py_CLEAR(result);
  }
  Py_DECREF(wide);
  return result;
}

int npy_fits_compiled_caller(PyArrayObject *array, PyArray_Descr *wanted) {
  if (PyArray_TYPE(array) != NPY_INT64 || wanted->kind != 'i' ||
      wanted->elsize != NPY_SIZEOF_INTP || !npy_caller_is_compiled()) {
    return false;
  }
  PyArrayObject *narrowed = npy_as_intp((PyObject *)array, 0, 0, 0, NPY_RAISE, 0);
  Py_XDECREF(narrowed);
  return narrowed != NULL;
}
