// Indexing of plain numbers by whole numbers, by index arrays and by a mask, on the leading axes.
// Every other call, and every one that must fail, is left to NumPy.
#include "offsets.h"

enum { MOST_INDEXED_AXES = 4 };

// What an index picks from an array: `count` chunks, each of which is contiguous.
typedef struct {
  PyArrayObject *array, *mask, *indices[MOST_INDEXED_AXES];
  int axes;
  intptr_t count, chunk;
} Pick;

INLINE bool is_plain(PyObject *object) {
  return as_array(object) && PyTypeNum_ISNUMBER(PyArray_TYPE((PyArrayObject *)object));
}

// The size in bytes of the axes from `first` on, or 0 if they are not contiguous.
static intptr_t chunk_of(const PyArrayObject *array, int first) {
  intptr_t size = PyArray_ITEMSIZE(array);
  for (int axis = PyArray_NDIM(array) - 1; axis >= first; axis--) {
    if (PyArray_STRIDES(array)[axis] != size) return 0;
    size *= PyArray_DIMS(array)[axis];
  }
  return size;
}

static bool find_pick(Pick *pick, PyArrayObject *array, PyObject *const *keys, int key_count) {
  *pick = (Pick){array, key_count == 1 ? as_mask(*keys) : NULL};
  pick->axes = pick->mask ? PyArray_NDIM(pick->mask) : key_count;
  if (pick->axes > PyArray_NDIM(array) || !(pick->chunk = chunk_of(array, pick->axes)))
    return false;
  if (pick->mask) {
    if (pick->axes > 1 && !PyArray_IS_C_CONTIGUOUS(array)) return false;
    if (!PyArray_CompareLists(PyArray_DIMS(pick->mask), PyArray_DIMS(array), pick->axes))
      return false;
    pick->count = PyArray_SIZE(pick->mask);
    return true;
  }
  if (key_count > MOST_INDEXED_AXES) return false;
  for (int axis = 0; axis < key_count; axis++) {
    PyArrayObject *indices = pick->indices[axis] = as_indices(keys[axis]);
    if (!indices || (axis && !PyArray_SAMESHAPE(indices, pick->indices[0]))) return false;
  }
  pick->count = PyArray_SIZE(pick->indices[0]);
  return PyArray_NDIM(pick->indices[0]) + PyArray_NDIM(array) <= NPY_MAXDIMS;
}

// Writes the shape of what is picked, and gives its length.
static int shape_of(const Pick *pick, intptr_t *shape) {
  int length = pick->mask ? 1 : PyArray_NDIM(pick->indices[0]);
  ROLLED for (int i = 0; i < length; i++) {
    shape[i] = pick->mask ? PyArray_CountNonzero(pick->mask) : PyArray_DIMS(pick->indices[0])[i];
  }
  ROLLED for (int axis = pick->axes; axis < PyArray_NDIM(pick->array); axis++) {
    shape[length++] = PyArray_DIMS(pick->array)[axis];
  }
  return length;
}

// Wasm's own copy is a call into the engine, which only a long one repays.
INLINE void copy_bytes(char *to, const char *from, intptr_t size) {
#define FROM_BOTH_ENDS(width)                                                                      \
  __builtin_memcpy(to, from, width), __builtin_memcpy(to + size - width, from + size - width, width)
  if (size < 4) {
    FROM_BOTH_ENDS(2);
  } else if (size < 8) {
    FROM_BOTH_ENDS(4);
  } else if (size <= 16) {
    FROM_BOTH_ENDS(8);
  } else if (size <= 512) {
    ROLLED for (intptr_t i = 0; i < size - 16; i += 16) store(to + i, load(from + i));
    store(to + size - 16, load(from + size - 16));
  } else {
    __builtin_memcpy(to, from, size);
  }
}

typedef enum { CHECK, READ, WRITE } Action;

// Between the chunks at the offsets, and those of `others`, which are `step` apart.
INLINE void move_chunks(Action action, intptr_t chunk, char *data, const int32_t *offsets,
                        int count, char *others, intptr_t step) {
#define MOVE_EACH(copy, size, unrolled)                                                            \
  unrolled for (int i = 0; i < count; i++, others += action == READ ? size : step) {               \
    copy(action == READ ? others : data + offsets[i], action == READ ? data + offsets[i] : others, \
         size);                                                                                    \
  }
#define BY_FOURS _Pragma("clang loop unroll_count(4) vectorize(disable)")
  if (chunk == 1) {
    MOVE_EACH(__builtin_memcpy, 1, BY_FOURS)
  } else if (chunk == 4) {
    MOVE_EACH(__builtin_memcpy, 4, BY_FOURS)
  } else if (chunk == 8) {
    MOVE_EACH(__builtin_memcpy, 8, BY_FOURS)
  } else {
    MOVE_EACH(copy_bytes, chunk, ROLLED)
  }
}

// For the block of the index that begins at `start`. Gives how many chunks it picked, or -1.
OUTLINE int act_on_block(const Pick *pick, intptr_t start, Action action, char *others,
                         intptr_t step) {
  const intptr_t *strides = PyArray_STRIDES(pick->array), *lengths = PyArray_DIMS(pick->array);
  const int length = MIN(BLOCK, pick->count - start);
  char *data = PyArray_BYTES(pick->array);
  int32_t offsets[OFFSETS_ROOM];
  int count = length;
  if (pick->mask) {
    const intptr_t stride = pick->axes == 1 ? strides[0] : pick->chunk;
    data += start * stride;
    count = list_offsets(offsets, PyArray_BYTES(pick->mask) + start, length, stride);
    if (action == READ && count == BLOCK && stride == pick->chunk) {
      return __builtin_memcpy(others, data, count * stride), count;
    }
  } else {
    ROLLED for (int i = 0; i < count; i += 4) store(offsets + i, kept(ZEROS));
    for (int axis = 0; axis < pick->axes; axis++) {
      if (!add_offsets(offsets, pick->indices[axis], start, count, lengths[axis], strides[axis])) {
        return -1;
      }
    }
  }
  if (action == READ) move_chunks(READ, pick->chunk, data, offsets, count, others, step);
  if (action == WRITE) move_chunks(WRITE, pick->chunk, data, offsets, count, others, step);
  return count;
}

// False if an index is outside its axis.
static bool act(const Pick *pick, Action action, char *others, intptr_t step) {
  for (intptr_t start = 0; start < pick->count; start += BLOCK) {
    const int count = act_on_block(pick, start, action, others, step);
    if (count < 0) return false;
    others += count * step;
  }
  return true;
}

OUTLINE PyObject *picked(PyArrayObject *array, PyObject *const *keys, int key_count) {
  Pick pick;
  intptr_t shape[NPY_MAXDIMS];
  if (!find_pick(&pick, array, keys, key_count)) return Py_NotImplemented;
  const int axes = shape_of(&pick, shape);
  PyArray_Descr *dtype = (PyArray_Descr *)Py_NewRef(PyArray_DESCR(array));
  PyObject *result = PyArray_NewFromDescr(&PyArray_Type, dtype, axes, shape, NULL, NULL, 0, NULL);
  if (!result || act(&pick, READ, PyArray_BYTES((PyArrayObject *)result), pick.chunk))
    return result;
  Py_DECREF(result);
  return Py_NotImplemented;
}

static PyObject *picked_by_list(PyArrayObject *array, PyObject *list) {
  const intptr_t count = PyList_GET_SIZE(list);
  ROLLED for (intptr_t i = 0; i < count; i++) {
    if (!is_small_int(PyList_GET_ITEM(list, i))) return Py_NotImplemented;
  }
  PyObject *indices = PyArray_SimpleNew(1, &count, NPY_INTP);
  if (!indices) return NULL;
  intptr_t *to = PyArray_DATA((PyArrayObject *)indices);
  ROLLED for (intptr_t i = 0; i < count; i++) to[i] = small_int(PyList_GET_ITEM(list, i));
  PyObject *result = picked(array, &indices, 1);
  Py_DECREF(indices);
  return result;
}

INLINE bool is_python_number(PyObject *object) {
  return PyFloat_CheckExact(object) || PyLong_CheckExact(object) || PyBool_Check(object);
}

enum { FAILED = -1, DONE, LEFT_TO_NUMPY };

OUTLINE int assign(PyArrayObject *array, PyObject *const *keys, int key_count, PyObject *value) {
  Pick pick;
  if (!PyArray_IS_C_CONTIGUOUS(array) || !find_pick(&pick, array, keys, key_count)) {
    return LEFT_TO_NUMPY;
  }
  PyArrayObject *values = as_array(value);
  bool is_ours = !overlap(array, pick.mask);
  for (int i = 0; i < MOST_INDEXED_AXES; i++) is_ours &= !overlap(array, pick.indices[i]);
  if (values) {
    intptr_t shape[NPY_MAXDIMS];
    is_ours = is_ours && PyArray_DESCR(values) == PyArray_DESCR(array) &&
              PyArray_IS_C_CONTIGUOUS(values) && !overlap(array, values) &&
              shape_of(&pick, shape) == PyArray_NDIM(values) &&
              PyArray_CompareLists(shape, PyArray_DIMS(values), PyArray_NDIM(values));
  } else {
    is_ours &= is_python_number(value) && pick.chunk <= 256;
  }
  if (!is_ours || (!pick.mask && !act(&pick, CHECK, NULL, 0))) return LEFT_TO_NUMPY;
  if (values) return act(&pick, WRITE, PyArray_BYTES(values), pick.chunk), DONE;
  _Alignas(16) char chunk[256];
  const int size = PyArray_ITEMSIZE(array);
  if (PyArray_Pack(PyArray_DESCR(array), chunk, value) < 0) return FAILED;
  ROLLED for (int i = size; i < pick.chunk; i++) chunk[i] = chunk[i - size];
  return act(&pick, WRITE, chunk, 0), DONE;
}

// Where a Python int for each axis leads, or NULL.
INLINE char *element_at(const PyArrayObject *array, PyObject *const *keys, int key_count) {
  if (key_count != PyArray_NDIM(array)) return NULL;
  char *element = PyArray_BYTES(array);
  ROLLED for (int axis = 0; axis < key_count; axis++) {
    if (!is_small_int(keys[axis])) return NULL;
    const intptr_t length = PyArray_DIMS(array)[axis], index = small_int(keys[axis]);
    if (index < -length || index >= length) return NULL;
    element += (index < 0 ? index + length : index) * PyArray_STRIDES(array)[axis];
  }
  return element;
}

// A key is a tuple of keys, or a single one.
#define KEYS (PyTuple_CheckExact(key) ? ((PyTupleObject *)key)->ob_item : &key)
#define KEY_COUNT (PyTuple_CheckExact(key) ? PyTuple_GET_SIZE(key) : 1)

HOOK(hook_get_item, PyObject *self, PyObject *key) {
  if (is_plain(self) && KEY_COUNT) {
    PyArrayObject *array = (PyArrayObject *)self;
    char *element = element_at(array, KEYS, KEY_COUNT);
    if (element) return PyArray_Scalar(element, PyArray_DESCR(array), self);
    PyObject *result = as_array(*KEYS)          ? picked(array, KEYS, KEY_COUNT)
                       : PyList_CheckExact(key) ? picked_by_list(array, key)
                                                : Py_NotImplemented;
    if (result != Py_NotImplemented) return result;
  }
  return ((binaryfunc)hook_get_item.original)(self, key);
}

TYPED_HOOK(int, hook_set_item, PyObject *self, PyObject *key, PyObject *value) {
  PyArrayObject *array = (PyArrayObject *)self;
  if (value && is_plain(self) && is_freely_writable(array) && KEY_COUNT) {
    char *element = element_at(array, KEYS, KEY_COUNT);
    if (element) return PyArray_Pack(PyArray_DESCR(array), element, value);
    const int outcome = as_array(*KEYS) ? assign(array, KEYS, KEY_COUNT, value) : LEFT_TO_NUMPY;
    if (outcome != LEFT_TO_NUMPY) return outcome;
  }
  return ((objobjargproc)hook_set_item.original)(self, key, value);
}

// `np.take` names all its arguments.
HOOK(hook_take, CALL_PARAMETERS) {
  PyObject *axis = argument(1, "axis", args, count, keywords),
           *out = argument(2, "out", args, count, keywords),
           *mode = argument(3, "mode", args, count, keywords);
  const intptr_t given = count + (keywords ? PyTuple_GET_SIZE(keywords) : 0);
  if (is_plain(self) && count && given == 1 + !!axis + !!out + !!mode && as_indices(args[0]) &&
      (!out || out == Py_None) &&
      (!mode || (PyUnicode_Check(mode) && PyUnicode_EqualToUTF8(mode, "raise")))) {
    const bool is_first_axis = !axis || axis == Py_None
                                   ? PyArray_NDIM((PyArrayObject *)self) == 1
                                   : axis == Py_GetConstantBorrowed(Py_CONSTANT_ZERO);
    PyObject *result = is_first_axis ? picked((PyArrayObject *)self, args, 1) : Py_NotImplemented;
    if (result != Py_NotImplemented) return result;
  }
  return ((PyCFunctionFastWithKeywords)hook_take.original)(CALL_ARGUMENTS);
}
