// `nonzero` and `bincount`, which read and write int64 without a 32-bit copy in between.
#include "offsets.h"
#include "ufuncs.h"

// For the block of the mask that begins at `start`, after `found` true ones. Gives how many more.
OUTLINE int write_places(PyObject *places, intptr_t found, PyArrayObject *mask, intptr_t start,
                         int length) {
  int32_t flat[OFFSETS_ROOM];
  const int count = list_offsets(flat, PyArray_BYTES(mask) + start, length, 1);
  for (int axis = PyArray_NDIM(mask) - 1; axis >= 0; axis--) {
    int64_t *to = (int64_t *)PyArray_DATA((PyArrayObject *)PyTuple_GET_ITEM(places, axis)) + found;
    const uint32_t size = PyArray_DIMS(mask)[axis];
    if (axis) {
      ROLLED for (int i = 0; i < count; i++) {
        const uint32_t place = start + flat[i];
        to[i] = place - (flat[i] = place / size) * size;
      }
      start = 0;
    } else {
      for (int i = 0; i < count; i++) to[i] = (uint32_t)(start + flat[i]);
    }
  }
  return count;
}

static PyObject *places_of_trues(PyArrayObject *mask) {
  const intptr_t size = PyArray_SIZE(mask), count = wide_sum(NPY_BOOL, PyArray_BYTES(mask), size);
  PyObject *places = PyTuple_New(PyArray_NDIM(mask));
  for (int axis = 0; places && axis < PyArray_NDIM(mask); axis++) {
    PyObject *along = PyArray_SimpleNew(1, &count, NPY_INT64);
    if (!along) return Py_DecRef(places), NULL;
    PyTuple_SET_ITEM(places, axis, along);
  }
  for (intptr_t start = 0, found = 0; places && found < count; start += BLOCK) {
    found += write_places(places, found, mask, start, MIN(BLOCK, size - start));
  }
  return places;
}

PyObject *nonzero(PyObject *object) {
  PyArrayObject *array = as_array(object);
  if (!array || !PyArray_NDIM(array) || !size_of_array(array) ||
      !is_bool_to_double(PyArray_TYPE(array)) || !is_default_int64()) {
    return Py_NotImplemented;
  }
  if (as_mask(object)) return places_of_trues(array);
  if (size_of_array(array) < 256) return Py_NotImplemented;
  PyObject *mask = PyArray_CastToType(array, PyArray_DescrFromType(NPY_BOOL), false);
  PyObject *places = mask ? places_of_trues((PyArrayObject *)mask) : NULL;
  Py_DecRef(mask);
  return places;
}

HOOK(hook_nonzero, PyObject *self, PyObject *unused) {
  PyObject *places = nonzero(self);
  return places == Py_NotImplemented ? ((PyCFunction)hook_nonzero.original)(self, unused) : places;
}

enum { MOST_BINS = SCRATCH_BYTES / 8, COUNTED_AT_ONCE = 4096 };

// Counts in the scratch, of which `bins` are in use. Gives how many then are, or -1 for too many.
INLINE intptr_t count_of(int size, const char *from, const double *weights, int count,
                         intptr_t bins) {
  uint64_t *counts = (uint64_t *)scratch;
  _Pragma("clang loop unroll_count(4)") for (; count > 0; count--, from += size) {
    const uint64_t bin = size == 1   ? *(uint8_t *)from
                         : size == 4 ? *(uint32_t *)from
                                     : *(uint64_t *)from;
    if (__builtin_expect(bin >= (uint64_t)bins, false)) {
      if (bin >= MOST_BINS) return -1;
      ROLLED while (bin >= (uint64_t)bins) counts[bins++] = 0;
    }
    weights ? (void)(((double *)counts)[bin] += *weights++) : (void)counts[bin]++;
  }
  return bins;
}

OUTLINE intptr_t count_some(int size, const char *from, const double *weights, int count,
                            intptr_t bins) {
  if (weights) return count_of(8, from, weights, count, bins);
  return size == 8   ? count_of(8, from, NULL, count, bins)
         : size == 4 ? count_of(4, from, NULL, count, bins)
                     : count_of(1, from, NULL, count, bins);
}

static PyObject *bincount(PyArrayObject *numbers, const double *weights, intptr_t least) {
  const intptr_t count = PyArray_DIM(numbers, 0), size = PyArray_ITEMSIZE(numbers);
  intptr_t bins = 0;
  for (intptr_t done = 0; done < count; done += COUNTED_AT_ONCE) {
    const char *from = PyArray_BYTES(numbers) + done * size;
    bins = count_some(size, from, weights ? weights + done : NULL,
                      MIN(COUNTED_AT_ONCE, count - done), bins);
    if (bins < 0) return Py_NotImplemented;
  }
  const intptr_t length = bins > least ? bins : least;
  PyObject *counts = PyArray_ZEROS(1, &length, weights ? NPY_DOUBLE : NPY_INT64, false);
  if (counts) __builtin_memcpy(PyArray_DATA((PyArrayObject *)counts), scratch, 8 * bins);
  return counts;
}

static bool can_weigh(PyArrayObject *weights, PyArrayObject *numbers) {
  return weights && PyArray_TYPE(weights) == NPY_DOUBLE && PyArray_ISCARRAY_RO(weights) &&
         PyArray_SAMESHAPE(weights, numbers) && PyArray_ITEMSIZE(numbers) == 8;
}

HOOK(hook_bincount, CALL_PARAMETERS) {
  PyArrayObject *numbers = count ? as_indices(args[0]) : NULL;
  PyObject *weights = argument(1, "weights", args, count, keywords);
  PyObject *least = argument(2, "minlength", args, count, keywords);
  const intptr_t given = count + (keywords ? PyTuple_GET_SIZE(keywords) : 0);
  const intptr_t length = !least ? 0 : is_small_int(least) ? small_int(least) : -1;
  if (numbers && PyArray_NDIM(numbers) == 1 &&
      (!weights || weights == Py_None || can_weigh(as_array(weights), numbers)) && length >= 0 &&
      given == 1 + !!weights + !!least && is_default_int64()) {
    PyObject *counts =
        bincount(numbers, as_array(weights) ? PyArray_DATA(as_array(weights)) : NULL, length);
    if (counts != Py_NotImplemented) return counts;
  }
  return ((PyCFunctionFastWithKeywords)hook_bincount.original)(CALL_ARGUMENTS);
}
