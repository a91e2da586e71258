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
#define HOOK(name, ...)                                                                            \
  static PyObject *name##_call(__VA_ARGS__);                                                       \
  static Hook name = {name##_call, NULL, NULL};                                                    \
  REGISTER(name) static PyObject *name##_call(__VA_ARGS__)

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
