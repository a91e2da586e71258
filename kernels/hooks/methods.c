// NumPy's functions that no loop reaches. A call large enough to repay a Python function goes to
// one in py_src/mstensor/kernels; all others cost a few comparisons more.
#include "hook.h"

enum { MOST_ROUTED = 12 };

static double size_of_array(const Array *array) {
  double size = 1;
  for (int axis = 0; axis < array->rank; axis++) size *= array->shape[axis];
  return size;
}

static intptr_t last_length(const Array *array) {
  return array && array->rank ? array->shape[array->rank - 1] : 0;
}

// A method's route gets `self` too.
static Object *through_route(const Hook *hook, CALL_PARAMETERS) {
  intptr_t total = count + (keywords ? ((Tuple *)keywords)->size : 0);
  if (total >= MOST_ROUTED) return NOT_IMPLEMENTED;
  Object *all[MOST_ROUTED] = {self};
  for (intptr_t i = 0; i < total; i++) all[i + 1] = args[i];
  return PyObject_Vectorcall(hook->route, all + !self, count + !!self, keywords);
}

typedef enum { FUNCTION, POSITIONAL_FUNCTION, BOUND } Form;

INLINE Object *call(const Hook *hook, Form form, const char *name, bool is_routed,
                    CALL_PARAMETERS) {
  Object *result = NOT_IMPLEMENTED;
  if (is_routed) result = through_route(hook, form == BOUND ? self : NULL, args, count, keywords);
  if (result == NOT_IMPLEMENTED) {
    result = form == POSITIONAL_FUNCTION ? ((PositionalCall *)hook->original)(self, args, count)
                                         : ((FastCall *)hook->original)(CALL_ARGUMENTS);
  }
  return reported(result, name);
}

#define METHOD_HOOK(name) HOOK(name, METHOD, 0, Object *, CALL_PARAMETERS)
#define POSITIONAL_HOOK(name)                                                                      \
  HOOK(name, METHOD, 0, Object *, Object *self, Object *const *args, intptr_t count)
#define ARRAY_AT(position) (position < count ? as_array(args[position]) : NULL)

static bool is_large_product(const Array *a, const Array *b) {
  if (!last_length(a) || !last_length(b) || a->rank + b->rank == 2) return false;
  return size_of_array(a) * size_of_array(b) >= 16384.0 * last_length(a);
}

METHOD_HOOK(hook_dot) {
  return call(&hook_dot, FUNCTION, "dot", is_large_product(ARRAY_AT(0), ARRAY_AT(1)),
              CALL_ARGUMENTS);
}

METHOD_HOOK(hook_array_dot) {
  return call(&hook_array_dot, BOUND, "dot", is_large_product(as_array(self), ARRAY_AT(0)),
              CALL_ARGUMENTS);
}

POSITIONAL_HOOK(hook_inner) {
  bool is_large = is_large_product(ARRAY_AT(0), ARRAY_AT(1));
  return call(&hook_inner, POSITIONAL_FUNCTION, "inner", is_large, self, args, count, NULL);
}

POSITIONAL_HOOK(hook_vdot) {
  return call(&hook_vdot, POSITIONAL_FUNCTION, "vdot", false, self, args, count, NULL);
}

// With a long kernel, the dtype's dot function is as fast.
static bool is_long_signal(const Array *signal, const Array *kernel) {
  return last_length(signal) >= 1024 && last_length(kernel) <= 512 &&
         (double)last_length(signal) * last_length(kernel) >= 16384;
}

METHOD_HOOK(hook_convolve) {
  return call(&hook_convolve, FUNCTION, "convolve", is_long_signal(ARRAY_AT(0), ARRAY_AT(1)),
              CALL_ARGUMENTS);
}

METHOD_HOOK(hook_correlate) {
  return call(&hook_correlate, FUNCTION, "correlate", is_long_signal(ARRAY_AT(0), ARRAY_AT(1)),
              CALL_ARGUMENTS);
}

// No sum of products of several arrays exceeds the product of these. Infinite if not worth a look.
static double sum_of_magnitudes(const Array *array, double size) {
  const int c_contiguous = 1;
  if (!is_long(array->descriptor->number) || !(array->flags & c_contiguous) || size > 4096) {
    return __builtin_inf();
  }
  double sum = 1;
  for (int i = 0; i < size; i++) sum += __builtin_fabs((double)((int32_t *)array->data)[i]);
  return sum;
}

// About how many multiplications an einsum makes: an index that comes again counts once.
static double work_of_einsum(Object *const *args, intptr_t count) {
  const char *term = args[0]->type == &PyUnicode_Type ? PyUnicode_AsUTF8(args[0]) : NULL;
  if (!term) return PyErr_Clear(), 0;
  uint64_t seen = 0;
  double work = 1;
  for (intptr_t i = 1; i < count && ARRAY_AT(i); i++, term += *term == ',') {
    const Array *array = ARRAY_AT(i);
    const char *end = term + __builtin_strcspn(term, ",-");
    work *= size_of_array(array);
    for (int axis = 0; term < end; term++) {
      if (*term == '.') axis = array->rank - (end - term - 1);
      if (*term < 'A' || axis < 0 || axis >= array->rank) continue;
      if (seen >> (*term & 63) & 1) work /= array->shape[axis];
      seen |= (uint64_t)1 << (*term & 63), axis++;
    }
  }
  return work;
}

// einsum has loops of its own, so only its route can see an integer overflow.
METHOD_HOOK(hook_einsum) {
  int arrays = 0;
  double total = 0, bound = 1;
  bool has_longs = false;
  for (intptr_t i = 0; i < count; i++) {
    const Array *array = as_array(args[i]);
    if (args[i]->type == &PyList_Type) has_longs = true, bound = __builtin_inf();
    if (!array) continue;
    const double size = size_of_array(array);
    arrays++, total += size, bound *= sum_of_magnitudes(array, size);
    has_longs |= is_long(array->descriptor->number);
  }
  bool is_routed = (has_longs && bound >= 0x1p31) ||
                   (arrays >= 2 && total >= 4096 && work_of_einsum(args, count) >= 400000);
  return call(&hook_einsum, FUNCTION, "einsum", is_routed, CALL_ARGUMENTS);
}

POSITIONAL_HOOK(hook_where) {
  bool is_large = count == 3 && as_array(args[0]) && size_of_array((Array *)args[0]) >= 4096;
  return call(&hook_where, POSITIONAL_FUNCTION, "where", is_large, self, args, count, NULL);
}

// Judged from a sample of neighbours in the first row.
static bool is_mostly_in_order(const Array *array) {
  const int samples = 64;
  const intptr_t step = array->strides[array->rank - 1], gap = last_length(array) / samples;
  int falls = 0;
  for (int i = 0; i < samples; i++) {
    const char *at = array->data + i * gap * step;
    falls += PyDataType_GetArrFuncs(array->descriptor)->compare(at, at + step, array) > 0;
  }
  return falls <= 2 || falls >= samples - 2;
}

// NumPy's stable sort merges runs, which no radix sort beats when they are few.
static bool is_long_sort(CALL_PARAMETERS) {
  const Array *array = as_array(self);
  if (last_length(array) < 1000 || array->descriptor->number > NPY_DOUBLE || !size_of_array(array))
    return false;
  Object *kind = argument(1, "kind", args, count, keywords);
  Object *stable = argument(3, "stable", args, count, keywords);
  bool is_default = (!kind || kind == NONE) && (!stable || stable == NONE);
  return is_default || !is_mostly_in_order(array);
}

METHOD_HOOK(hook_sort) {
  return call(&hook_sort, BOUND, "sort", is_long_sort(CALL_ARGUMENTS), CALL_ARGUMENTS);
}

METHOD_HOOK(hook_argsort) {
  return call(&hook_argsort, BOUND, "argsort", is_long_sort(CALL_ARGUMENTS), CALL_ARGUMENTS);
}

INLINE Object *call_reducing(const Hook *hook, const char *name, bool is_routed, CALL_PARAMETERS) {
  bool was_reducing = is_reducing;
  is_reducing = true;
  Object *result = call(hook, BOUND, name, is_routed, CALL_ARGUMENTS);
  is_reducing = was_reducing;
  return result;
}

METHOD_HOOK(hook_reduce) {
  const Array *array = ARRAY_AT(0);
  const intptr_t length = last_length(array);
  bool has_many_short_rows = length >= 2 && length <= 64 && size_of_array(array) >= 1000 * length &&
                             argument(1, "axis", args, count, keywords) != NONE;
  return call_reducing(&hook_reduce, "reduce", has_many_short_rows, CALL_ARGUMENTS);
}

METHOD_HOOK(hook_accumulate) {
  return call_reducing(&hook_accumulate, "accumulate", false, CALL_ARGUMENTS);
}

METHOD_HOOK(hook_reduceat) {
  return call_reducing(&hook_reduceat, "reduceat", false, CALL_ARGUMENTS);
}

METHOD_HOOK(hook_outer) {
  return call(&hook_outer, BOUND, ((Ufunc *)self)->name, false, CALL_ARGUMENTS);
}

HOOK(hook_ufunc, UFUNC_CALL, 0, Object *, CALL_PARAMETERS) {
  return reported(((FastCall *)hook_ufunc.original)(CALL_ARGUMENTS), ((Ufunc *)self)->name);
}
