#include "ufuncs.h"
#include "../vector.h"
#include <float.h>
#include <numpy/arrayscalars.h>
#include <numpy/npy_math.h>

bool run_loop(const char *name, Loop *loop, char **data, const intptr_t *sizes,
              const intptr_t *steps) {
  npy__wasm_fenv_flags = 0;
  if (*sizes) loop->ours(data, sizes, steps, loop);
  const int flags = npy__wasm_fenv_flags;
  const int faults = (flags & FE_DIVBYZERO ? NPY_FPE_DIVIDEBYZERO : 0) |
                     (flags & FE_OVERFLOW ? NPY_FPE_OVERFLOW : 0) |
                     (flags & FE_UNDERFLOW ? NPY_FPE_UNDERFLOW : 0) |
                     (flags & FE_INVALID ? NPY_FPE_INVALID : 0);
  npy__wasm_fenv_flags = 0;
  return !PyErr_Occurred() && !(faults && PyUFunc_GiveFloatingpointErrors(name, faults) < 0);
}

PyObject *as_scalar(Number *number, int type) {
  PyArray_Descr *dtype = PyArray_DescrFromType(type);
  PyObject *scalar = PyArray_Scalar(number, dtype, NULL);
  Py_DECREF(dtype);
  return scalar;
}

// False unless NumPy too would give the scalar that type, and in silence.
INLINE bool read_scalar(Number *number, PyObject *object, int type) {
  if (type == NPY_FLOAT && Py_IS_TYPE(object, &PyFloatArrType_Type)) {
    return number->f32 = PyArrayScalar_VAL(object, Float), true;
  }
  if (type == NPY_DOUBLE && Py_IS_TYPE(object, &PyDoubleArrType_Type)) {
    return number->f64 = PyArrayScalar_VAL(object, Double), true;
  }
  const bool is_int = is_small_int(object);
  if (!is_int && !PyFloat_CheckExact(object)) return false;
  const double value = is_int ? small_int(object) : PyFloat_AS_DOUBLE(object);
  if (type == NPY_DOUBLE) return number->f64 = value, true;
  if (type == NPY_FLOAT) return number->f32 = value, __builtin_fabs(value) <= FLT_MAX;
  return type == NPY_INT64 && is_int && (number->i64 = value, true);
}

// Of an ordinary array's elements, as one row. 0 if they are no such row.
INLINE intptr_t step_of(const PyArrayObject *array) {
  if (PyArray_IS_C_CONTIGUOUS(array)) return size_of(PyArray_TYPE(array));
  return PyArray_NDIM(array) == 1 ? PyArray_STRIDES(array)[0] : 0;
}

INLINE bool have_one_shape(const PyArrayObject *a, const PyArrayObject *b) {
  if (PyArray_NDIM(a) != PyArray_NDIM(b)) return false;
  ROLLED for (int axis = 0; axis < PyArray_NDIM(a); axis++) {
    if (PyArray_DIMS(a)[axis] != PyArray_DIMS(b)[axis]) return false;
  }
  return true;
}

// As in `a += b`, where b shares no memory with a.
INLINE bool is_in_place(const PyUFuncObject *ufunc, PyObject *const *args) {
  // `maximum` and `minimum` warn of an `out` that is not named.
  if (__builtin_strstr(ufunc->name, "imum")) return false;
  PyArrayObject *out = as_array(args[0]), *other = as_array(args[1]);
  return out && args[2] == args[0] && is_freely_writable(out) && PyArray_IS_C_CONTIGUOUS(out) &&
         (!other || (PyArray_IS_C_CONTIGUOUS(other) && !overlap(out, other)));
}

INLINE PyObject *call_directly(const PyUFuncObject *ufunc, PyObject *const *args, int given) {
  const int inputs = ufunc->nin;
  if (given != inputs && !(given == 3 && inputs == 2 && is_in_place(ufunc, args)))
    return Py_NotImplemented;
  PyArrayObject *model = as_array(args[0]) ?: as_array(args[inputs - 1]);
  if (!model && is_small_int(args[0])) return Py_NotImplemented;
  const int type = model ? PyArray_TYPE(model) : NPY_DOUBLE;
  Loop *loop = loop_for(ufunc, type);
  if (!loop || (given > inputs && loop->types[inputs] != type)) return Py_NotImplemented;

  Number numbers[3];
  char *data[3] = {(char *)numbers, (char *)(numbers + 1), (char *)(numbers + 2)};
  intptr_t steps[3] = {0};
  ROLLED for (int i = 0; i < inputs; i++) {
    const PyArrayObject *array = as_array(args[i]);
    if (array) {
      if (PyArray_TYPE(array) != type || !is_ordinary(array) || !have_one_shape(array, model) ||
          !(steps[i] = step_of(array))) {
        return Py_NotImplemented;
      }
      data[i] = PyArray_BYTES(array);
    } else if (!read_scalar(numbers + i, args[i], type)) {
      return Py_NotImplemented;
    }
  }
  const int out_type = loop->types[inputs];
  if (!model) {
    return run_loop(ufunc->name, loop, data, &(intptr_t){1}, steps)
               ? as_scalar(numbers + inputs, out_type)
               : NULL;
  }
  PyObject *out =
      given > inputs
          ? Py_NewRef(model)
          : PyArray_NewFromDescr(&PyArray_Type, PyArray_DescrFromType(out_type),
                                 PyArray_NDIM(model), PyArray_DIMS(model), NULL, NULL, 0, NULL);
  if (!out) return NULL;
  data[inputs] = PyArray_BYTES((PyArrayObject *)out), steps[inputs] = size_of(out_type);
  if (!run_loop(ufunc->name, loop, data, &(intptr_t){size_of_array(model)}, steps)) Py_CLEAR(out);
  return out;
}

// Of matrices and vectors. To the loop, a vector is a matrix with an axis of 1.
static PyObject *multiply_matrices(const PyUFuncObject *ufunc, PyObject *const *args, int given) {
  const PyArrayObject *a = given == 2 ? as_array(args[0]) : NULL, *b = a ? as_array(args[1]) : NULL;
  if (!b || !is_ordinary(a) || !is_ordinary(b) || PyArray_TYPE(a) != PyArray_TYPE(b))
    return Py_NotImplemented;
  const int type = PyArray_TYPE(a), size = size_of(type);
  const int has_rows = PyArray_NDIM(a) - 1, has_columns = PyArray_NDIM(b) - 1;
  Loop *loop = loop_for(ufunc, type);
  if (!loop || has_rows > 1 || has_columns > 1 || PyArray_DIM(a, has_rows) != PyArray_DIM(b, 0) ||
      !size_of_array(a) || !size_of_array(b)) {
    return Py_NotImplemented;
  }
  const intptr_t shape[] = {has_rows ? PyArray_DIM(a, 0) : 1, has_columns ? PyArray_DIM(b, 1) : 1};
  PyObject *out = PyArray_SimpleNew(has_rows + has_columns, shape + !has_rows, type);
  if (!out) return NULL;
  char *data[] = {PyArray_BYTES(a), PyArray_BYTES(b), PyArray_BYTES((PyArrayObject *)out)};
  const intptr_t sizes[] = {1, shape[0], PyArray_DIM(b, 0), shape[1]};
  const intptr_t steps[] = {
      [3] = has_rows ? PyArray_STRIDE(a, 0) : 0, PyArray_STRIDE(a, has_rows), PyArray_STRIDE(b, 0),
      has_columns ? PyArray_STRIDE(b, 1) : 0,    has_rows * shape[1] * size,  has_columns * size};
  if (!run_loop(ufunc->name, loop, data, sizes, steps)) return Py_DECREF(out), NULL;
  return PyArray_Return((PyArrayObject *)out);
}

PyObject *call_ufunc(PyObject *self, PyObject *const *args, size_t count, PyObject *keywords) {
  const PyUFuncObject *ufunc = (PyUFuncObject *)self;
  PyObject *result = keywords ? Py_NotImplemented
                     : ufunc->core_enabled
                         ? multiply_matrices(ufunc, args, PyVectorcall_NARGS(count))
                         : call_directly(ufunc, args, PyVectorcall_NARGS(count));
  if (result != Py_NotImplemented) return result;
  return ((Shortcuts *)ufunc->reserved3)->original(self, args, count, keywords);
}
