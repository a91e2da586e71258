// Sums and extremes of a whole contiguous array, without the iterator and without wider copies.
#include "../vector.h"
#include "ufuncs.h"

// Only NumPy's own ufuncs have shortcuts.
INLINE bool is_named(const PyUFuncObject *ufunc, const char *name) {
  return ufunc->vectorcall == call_ufunc && !__builtin_strcmp(ufunc->name, name);
}

// Whether the arguments of `reduce` or `accumulate` ask for nothing but the whole array as one row.
static bool is_whole_row(PyObject *const *args, intptr_t count, PyObject *keywords) {
  const PyArrayObject *array = count && !keywords && count <= 7 ? as_array(args[0]) : NULL;
  if (!array || !is_ordinary(array) || !PyArray_IS_C_CONTIGUOUS(array)) return false;
  PyObject *zero = Py_GetConstantBorrowed(Py_CONSTANT_ZERO), *axis = count > 1 ? args[1] : zero;
  if (axis != Py_None && !(axis == zero && PyArray_NDIM(array) == 1)) return false;
  return (count <= 2 || args[2] == Py_None) && (count <= 3 || args[3] == Py_None) &&
         (count <= 4 || args[4] == Py_False) &&
         (count <= 5 || !__builtin_strcmp(Py_TYPE(args[5])->tp_name, "_NoValueType")) &&
         (count <= 6 || args[6] == Py_True) && size_of_array(array);
}

INLINE bool is_int32(int type) { return type == NPY_INT || type == NPY_LONG; }

// Adds whole vectors to two lanes of int64.
OUTLINE Vector sum_widely(int type, Vector sums, const char *from, const char *end) {
  ROLLED for (; is_int32(type) && from < end; from += VECTOR_BYTES) {
    const Vector v = load(from);
    sums = wasm_i64x2_add(
        sums, wasm_i64x2_add(wasm_i64x2_extend_low_i32x4(v), wasm_i64x2_extend_high_i32x4(v)));
  }
  // 128 pairs of bytes fit in 16 bits.
  const Vector most = wasm_u8x16_splat(type == NPY_BOOL ? 1 : 255),
               low = kept(wasm_i16x8_splat(255));
  while (from < end) {
    Vector pairs = ZEROS;
    ROLLED for (const char *stop = from + MIN(end - from, 128 * 16); from < stop; from += 16) {
      const Vector v = wasm_u8x16_min(load(from), most);
      pairs = wasm_i16x8_add(pairs, wasm_i16x8_add(v & low, wasm_u16x8_shr(v, 8)));
    }
    const Vector four = wasm_u32x4_extadd_pairwise_u16x8(pairs);
    sums = wasm_i64x2_add(sums, wasm_u64x2_extend_low_u32x4(four + swapped(8, four)));
  }
  return sums;
}

int64_t wide_sum(int type, const char *from, intptr_t bytes) {
  const char *end = from + bytes, *last = end - bytes % VECTOR_BYTES;
  Vector sums = ZEROS;
  for (intptr_t taken; from < last; from += taken) {
    sums = sum_widely(type, sums, from, from + (taken = MIN(last - from, 1 << 16)));
  }
  int64_t sum = wasm_i64x2_extract_lane(sums, 0) + wasm_i64x2_extract_lane(sums, 1);
  ROLLED for (; from < end; from += size_of(type)) {
    sum += is_int32(type) ? *(int32_t *)from : type == NPY_BOOL ? *from != 0 : *(uint8_t *)from;
  }
  return sum;
}

PyObject *reduce_whole(CALL_PARAMETERS) {
  if (!is_whole_row(args, count, keywords)) return Py_NotImplemented;
  const PyUFuncObject *ufunc = (PyUFuncObject *)self;
  const PyArrayObject *array = (PyArrayObject *)args[0];
  const int type = PyArray_TYPE(array), size = size_of(type);
  const bool is_sum = is_named(ufunc, "add");
  intptr_t length = size_of_array(array);
  char *data = PyArray_BYTES(array);
  Number result = {.i64 = 0};
  if (is_sum && (type == NPY_BOOL || type == NPY_UBYTE || is_int32(type)) && is_default_int64()) {
    result.i64 = wide_sum(type, data, length * size);
    return as_scalar(&result, type == NPY_UBYTE ? NPY_UINT64 : NPY_INT64);
  }
  const bool keeps_type =
      is_sum ? type >= NPY_INT64 : is_named(ufunc, "maximum") || is_named(ufunc, "minimum");
  Loop *loop = keeps_type ? loop_for(ufunc, type) : NULL;
  if (!loop) return Py_NotImplemented;
  // As NumPy does, a sum starts from 0 and an extreme from the first element.
  if (!is_sum)
    store_first_lane(8, (char *)&result, load_in_all_lanes(size, data)), data += size, length--;
  char *operands[] = {(char *)&result, data, (char *)&result};
  return run_loop("reduce", loop, operands, &length, (intptr_t[]){0, size, 0})
             ? as_scalar(&result, type)
             : NULL;
}

// The running sum of int32, which NumPy would first copy as int64.
HOOK(hook_accumulate, CALL_PARAMETERS) {
  const bool is_ours = count <= 4 && is_whole_row(args, count, keywords) &&
                       PyArray_NDIM((PyArrayObject *)args[0]) == 1 &&
                       is_int32(PyArray_TYPE((PyArrayObject *)args[0])) &&
                       is_named((PyUFuncObject *)self, "add") && is_default_int64();
  if (!is_ours) return ((PyCFunctionFastWithKeywords)hook_accumulate.original)(CALL_ARGUMENTS);
  const intptr_t length = PyArray_DIM((PyArrayObject *)args[0], 0);
  PyObject *sums = PyArray_SimpleNew(1, &length, NPY_INT64);
  if (!sums) return NULL;
  const int32_t *from = PyArray_DATA((PyArrayObject *)args[0]);
  int64_t *to = PyArray_DATA((PyArrayObject *)sums), sum = 0;
#pragma clang loop unroll_count(4)
  for (const int32_t *end = from + length; from != end; from++) *to++ = sum += *from;
  return sums;
}

// Of a whole contiguous array. `np.argmax` names its two arguments, which are then None.
INLINE PyObject *place_of_extreme(const Hook *hook, bool is_largest, CALL_PARAMETERS) {
  PyArrayObject *array = as_array(self);
  PyObject *axis = argument(0, "axis", args, count, keywords),
           *out = argument(1, "out", args, count, keywords);
  const intptr_t given = count + (keywords ? PyTuple_GET_SIZE(keywords) : 0);
  if (!array || given != (axis == Py_None) + (out == Py_None) || !is_ordinary(array) ||
      !PyArray_IS_C_CONTIGUOUS(array) || !size_of_array(array) || !is_default_int64()) {
    return ((PyCFunctionFastWithKeywords)hook->original)(CALL_ARGUMENTS);
  }
  const PyArray_ArrFuncs *functions = PyDataType_GetArrFuncs(PyArray_DESCR(array));
  intptr_t place;
  (is_largest ? functions->argmax : functions->argmin)(PyArray_DATA(array), size_of_array(array),
                                                       &place, array);
  return as_scalar(&(Number){.i64 = place}, NPY_INT64);
}

HOOK(hook_argmax, CALL_PARAMETERS) { return place_of_extreme(&hook_argmax, true, CALL_ARGUMENTS); }
HOOK(hook_argmin, CALL_PARAMETERS) { return place_of_extreme(&hook_argmin, false, CALL_ARGUMENTS); }
