// NumPy narrows an array of indices to 32 bits without a look, so 2**32 + 1 would be 1.
#include "hook.h"

enum { MOST_AXES = 64 };

static bool refuse(int64_t index) {
  return !PyErr_Format(PyExc_IndexError, "index %lld is out of bounds", index);
}

// A desktop reads uint64 as signed too.
static bool is_refused_from(const Array *array, int axis, const char *data) {
  const bool is_narrow = size_of(array->descriptor->number) == 4;
  const bool is_swapped = array->descriptor->byte_order == '>';
  const intptr_t count = array->rank ? array->shape[axis] : 1;
  const intptr_t step = array->rank ? array->strides[axis] : 0;
  for (intptr_t i = 0; i < count; i++, data += step) {
    if (axis + 1 < array->rank) {
      if (is_refused_from(array, axis + 1, data)) return true;
      continue;
    }
    int64_t index = is_narrow ? *(uint32_t *)data : *(int64_t *)data;
    if (is_swapped) index = __builtin_bswap64(index) >> (is_narrow ? 32 : 0);
    if (index != (int32_t)index) return refuse(index);
  }
  return false;
}

static bool is_refused(Object *index, int depth) {
  if (index->type == &PyList_Type || index->type == &PyTuple_Type) {
    Object **items = index->type == &PyList_Type ? ((List *)index)->items : ((Tuple *)index)->items;
    for (intptr_t i = 0; depth < MOST_AXES && i < ((List *)index)->size; i++) {
      if (items[i]->type != &PySlice_Type && is_refused(items[i], depth + 1)) return true;
    }
    return false;
  }
  if (index->type == &PyLong_Type) {
    int is_wide;
    PyLong_AsLongAndOverflow(index, &is_wide);
    return is_wide && !PyErr_Format(PyExc_IndexError, "index %S is out of bounds", index);
  }
  if (index->type == scalar_types[NPY_LONGLONG]) {
    int64_t value = *(int64_t *)((Scalar *)index)->value;
    return value != (int32_t)value && refuse(value);
  }
  if (!as_array(index) && !PyType_IsSubtype(index->type, ARRAY_TYPE)) return false;
  const Array *array = (Array *)index;
  const int type = array->descriptor->number;
  bool may_be_wide = type == NPY_UINT || (type >= NPY_ULONG && type <= NPY_ULONGLONG);
  return may_be_wide && is_refused_from(array, 0, array->data);
}

// NumPy checks an integer itself unless it is in a list, so the commonest indices cost no call.
INLINE bool is_refused_part(Object *index) {
  return index->type != &PyLong_Type && index->type != &PySlice_Type && is_refused(index, 0);
}

INLINE bool holds_refused(Object *index) {
  if (index->type != &PyTuple_Type) return is_refused_part(index);
  for (intptr_t i = 0; i < ((Tuple *)index)->size; i++) {
    if (is_refused_part(((Tuple *)index)->items[i])) return true;
  }
  return false;
}

HOOK(hook_getitem, MAPPING_SLOT, MP_SUBSCRIPT, Object *, Object *self, Object *index) {
  if (holds_refused(index)) return NULL;
  return ((Object * (*)(Object *, Object *)) hook_getitem.original)(self, index);
}

HOOK(hook_setitem, MAPPING_SLOT, MP_ASSIGN_SUBSCRIPT, int, Object *self, Object *index,
     Object *value) {
  if (holds_refused(index)) return -1;
  return ((int (*)(Object *, Object *, Object *))hook_setitem.original)(self, index, value);
}

HOOK(hook_take, METHOD, 0, Object *, CALL_PARAMETERS) {
  Object *indices = argument(0, "indices", args, count, keywords);
  Object *mode = argument(3, "mode", args, count, keywords);
  bool raises = !mode || (mode->type == &PyUnicode_Type && PyUnicode_EqualToUTF8(mode, "raise"));
  if (indices && raises && is_refused(indices, 0)) return NULL;
  return ((FastCall *)hook_take.original)(CALL_ARGUMENTS);
}

HOOK(hook_at, METHOD, 0, Object *, Object *self, Object *args) {
  if (((Tuple *)args)->size > 1 && holds_refused(((Tuple *)args)->items[1])) return NULL;
  return reported(((Object * (*)(Object *, Object *)) hook_at.original)(self, args), "at");
}
