// A function that stands in front of one of NumPy's, in the place from which all callers take it.
#pragma once
#include "../kernel.h"

typedef struct {
  void *ours;
  void *original;
  // The Python function that gets the calls worth its cost. It may answer NotImplemented.
  PyObject *route;
} Hook;

// Declares the hook `name`, and begins its function.
#define TYPED_HOOK(Result, name, ...)                                                              \
  static Result name##_call(__VA_ARGS__);                                                          \
  static Hook name = {name##_call, NULL, NULL};                                                    \
  REGISTER(name) static Result name##_call(__VA_ARGS__)
#define HOOK(name, ...) TYPED_HOOK(PyObject *, name, __VA_ARGS__)

#define CALL_PARAMETERS PyObject *self, PyObject *const *args, intptr_t count, PyObject *keywords
#define CALL_ARGUMENTS self, args, count, keywords

// The argument at `position` or called `name`, or NULL.
INLINE PyObject *argument(int position, const char *name, PyObject *const *args, intptr_t count,
                          PyObject *keywords) {
  if (position < count) return args[position];
  for (intptr_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); i++) {
    if (PyUnicode_EqualToUTF8(PyTuple_GET_ITEM(keywords, i), name)) return args[count + i];
  }
  return NULL;
}

INLINE PyArrayObject *as_array(PyObject *object) {
  return object && PyArray_CheckExact(object) ? (PyArrayObject *)object : NULL;
}

// A package's own dtype may have the number -1.
INLINE bool is_bool_to_double(int type) { return type >= NPY_BOOL && type <= NPY_DOUBLE; }

INLINE bool is_small_int(PyObject *object) {
  return PyLong_CheckExact(object) && PyUnstable_Long_IsCompact((PyLongObject *)object);
}

INLINE intptr_t small_int(PyObject *object) {
  return PyUnstable_Long_CompactValue((PyLongObject *)object);
}

INLINE double size_of_array(const PyArrayObject *array) {
  double size = 1;
  _Pragma("clang loop unroll(disable)") for (int axis = 0; axis < PyArray_NDIM(array); axis++)
      size *= PyArray_DIMS(array)[axis];
  return size;
}

// Of two contiguous arrays.
INLINE bool overlap(const PyArrayObject *a, const PyArrayObject *b) {
  return b &&
         PyArray_BYTES(a) < PyArray_BYTES(b) + (intptr_t)size_of_array(b) * PyArray_ITEMSIZE(b) &&
         PyArray_BYTES(b) < PyArray_BYTES(a) + (intptr_t)size_of_array(a) * PyArray_ITEMSIZE(a);
}

// NumPy warns of a write to some views, by a flag of its own.
INLINE bool is_freely_writable(const PyArrayObject *array) {
  return PyArray_ISWRITEABLE(array) && PyArray_FLAGS(array) >= 0;
}

// Not so in the published NumPy, nor for a package with compiled code.
static inline bool is_default_int64(void) {
  PyArray_Descr *dtype;
  if (!PyArray_DescrConverter((PyObject *)&PyLong_Type, &dtype)) return PyErr_Clear(), false;
  const bool result = dtype->type_num == NPY_INT64;
  Py_DECREF(dtype);
  return result;
}

// The method of that name, or NotImplemented.
PyObject *nonzero(PyObject *array);
