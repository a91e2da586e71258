// NumPy's functions that no loop reaches. A call large enough to repay a Python function goes to
// one in py_src/mstensor/kernels; all others cost a few comparisons more.
#include "ufuncs.h"

enum { MOST_ROUTED = 12 };

static intptr_t last_length(const PyArrayObject *array) {
  return array && PyArray_NDIM(array) ? PyArray_DIMS(array)[PyArray_NDIM(array) - 1] : 0;
}

// A method's route gets `self` too.
static PyObject *through_route(const Hook *hook, CALL_PARAMETERS) {
  intptr_t total = count + (keywords ? PyTuple_GET_SIZE(keywords) : 0);
  if (total >= MOST_ROUTED) return Py_NotImplemented;
  PyObject *all[MOST_ROUTED] = {self};
  for (intptr_t i = 0; i < total; i++) all[i + 1] = args[i];
  return PyObject_Vectorcall(hook->route, all + !self, count + !!self, keywords);
}

typedef enum { FUNCTION, POSITIONAL_FUNCTION, BOUND } Form;

INLINE PyObject *call(const Hook *hook, Form form, bool is_routed, CALL_PARAMETERS) {
  PyObject *result = Py_NotImplemented;
  if (is_routed) result = through_route(hook, form == BOUND ? self : NULL, args, count, keywords);
  if (result == Py_NotImplemented) {
    result = form == POSITIONAL_FUNCTION
                 ? ((PyCFunctionFast)hook->original)(self, args, count)
                 : ((PyCFunctionFastWithKeywords)hook->original)(CALL_ARGUMENTS);
  }
  return result;
}

#define METHOD_HOOK(name) HOOK(name, CALL_PARAMETERS)
#define POSITIONAL_HOOK(name) HOOK(name, PyObject *self, PyObject *const *args, intptr_t count)
#define ARRAY_AT(position) (position < count ? as_array(args[position]) : NULL)

static bool is_large_product(const PyArrayObject *a, const PyArrayObject *b) {
  if (!last_length(a) || !last_length(b) || PyArray_NDIM(a) + PyArray_NDIM(b) == 2) return false;
  return size_of_array(a) * size_of_array(b) >= 16384.0 * last_length(a);
}

METHOD_HOOK(hook_dot) {
  return call(&hook_dot, FUNCTION, is_large_product(ARRAY_AT(0), ARRAY_AT(1)), CALL_ARGUMENTS);
}

METHOD_HOOK(hook_array_dot) {
  return call(&hook_array_dot, BOUND, is_large_product(as_array(self), ARRAY_AT(0)),
              CALL_ARGUMENTS);
}

POSITIONAL_HOOK(hook_inner) {
  bool is_large = is_large_product(ARRAY_AT(0), ARRAY_AT(1));
  return call(&hook_inner, POSITIONAL_FUNCTION, is_large, self, args, count, NULL);
}

// With a long kernel, the dtype's dot function is as fast.
static bool is_long_signal(const PyArrayObject *signal, const PyArrayObject *kernel) {
  return last_length(signal) >= 1024 && last_length(kernel) <= 512 &&
         (double)last_length(signal) * last_length(kernel) >= 16384;
}

METHOD_HOOK(hook_convolve) {
  return call(&hook_convolve, FUNCTION, is_long_signal(ARRAY_AT(0), ARRAY_AT(1)), CALL_ARGUMENTS);
}

METHOD_HOOK(hook_correlate) {
  return call(&hook_correlate, FUNCTION, is_long_signal(ARRAY_AT(0), ARRAY_AT(1)), CALL_ARGUMENTS);
}

// About how many multiplications an einsum makes: an index that comes again counts once.
static double work_of_einsum(PyObject *const *args, intptr_t count) {
  const char *term = PyUnicode_CheckExact(args[0]) ? PyUnicode_AsUTF8(args[0]) : NULL;
  if (!term) return PyErr_Clear(), 0;
  uint64_t seen = 0;
  double work = 1;
  for (intptr_t i = 1; i < count && ARRAY_AT(i); i++, term += *term == ',') {
    const PyArrayObject *array = ARRAY_AT(i);
    const char *end = term + __builtin_strcspn(term, ",-");
    work *= size_of_array(array);
    for (int axis = 0; term < end; term++) {
      if (*term == '.') axis = PyArray_NDIM(array) - (end - term - 1);
      if (*term < 'A' || axis < 0 || axis >= PyArray_NDIM(array)) continue;
      if (seen >> (*term & 63) & 1) work /= PyArray_DIMS(array)[axis];
      seen |= (uint64_t)1 << (*term & 63), axis++;
    }
  }
  return work;
}

METHOD_HOOK(hook_einsum) {
  double total = 0;
  for (intptr_t i = 1; ARRAY_AT(i); i++) total += size_of_array(ARRAY_AT(i));
  bool is_routed = count >= 3 && total >= 4096 && work_of_einsum(args, count) >= 400000;
  return call(&hook_einsum, FUNCTION, is_routed, CALL_ARGUMENTS);
}

POSITIONAL_HOOK(hook_where) {
  PyObject *places = count == 1 ? nonzero(args[0]) : Py_NotImplemented;
  if (places != Py_NotImplemented) return places;
  bool is_large =
      count == 3 && as_array(args[0]) && size_of_array((PyArrayObject *)args[0]) >= 4096;
  return call(&hook_where, POSITIONAL_FUNCTION, is_large, self, args, count, NULL);
}

METHOD_HOOK(hook_reduce) {
  PyObject *result = reduce_whole(CALL_ARGUMENTS);
  if (result != Py_NotImplemented) return result;
  const PyArrayObject *array = ARRAY_AT(0);
  const intptr_t length = last_length(array);
  bool has_many_short_rows = length >= 2 && length <= 64 && size_of_array(array) >= 1000 * length &&
                             argument(1, "axis", args, count, keywords) != Py_None;
  return call(&hook_reduce, BOUND, has_many_short_rows, CALL_ARGUMENTS);
}
