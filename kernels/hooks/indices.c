// NumPy narrows an array of indices to 32 bits without a look, so 2**32 + 1 would be 1.
#include "hook.h"

// Finds an index that int32 cannot hold.
static const char *too_wide(const Array *array, int axis, const char *data) {
  const int type = array->descriptor->number;
  const intptr_t count = array->rank ? array->shape[axis] : 1;
  const intptr_t step = array->rank ? array->strides[axis] : 0;
  const uint64_t shift = type == NPY_LONGLONG ? 1u << 31 : 0, end = shift + (1u << 31);
  for (intptr_t i = 0; i < count; i++, data += step) {
    if (axis + 1 < array->rank) {
      const char *found = too_wide(array, axis + 1, data);
      if (found) return found;
    } else if ((type == NPY_ULONG ? *(uint32_t *)data : *(uint64_t *)data + shift) >= end) {
      return data;
    }
  }
  return NULL;
}

static bool is_refused(const Array *array) {
  const int type = array->descriptor->number;
  if (type < NPY_ULONG || type > NPY_ULONGLONG || array->descriptor->byte_order == '>')
    return false;
  const char *found = too_wide(array, 0, array->data);
  if (!found) return false;
  PyErr_Format(PyExc_IndexError,
               type == NPY_LONGLONG ? "index %lld is out of bounds" : "index %llu is out of bounds",
               type == NPY_ULONG ? *(uint32_t *)found : *(uint64_t *)found);
  return true;
}

static bool lists_refused(const List *list) {
  for (intptr_t i = 0; i < list->size; i++) {
    int is_wide = 0;
    if (list->items[i]->type == &PyLong_Type) PyLong_AsLongAndOverflow(list->items[i], &is_wide);
    if (is_wide)
      return !PyErr_Format(PyExc_IndexError, "index %S is out of bounds", list->items[i]);
  }
  return false;
}

INLINE bool is_refused_part(Object *index) {
  if (index->type == &PyList_Type) return lists_refused((List *)index);
  return as_array(index) && is_refused((Array *)index);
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
  Array *indices = as_array(argument(0, "indices", args, count, keywords));
  Object *mode = argument(3, "mode", args, count, keywords);
  bool raises = !mode || (mode->type == &PyUnicode_Type && PyUnicode_EqualToUTF8(mode, "raise"));
  if (indices && raises && is_refused(indices)) return NULL;
  return ((FastCall *)hook_take.original)(CALL_ARGUMENTS);
}

HOOK(hook_at, METHOD, 0, Object *, Object *self, Object *args) {
  if (((Tuple *)args)->size > 1 && holds_refused(((Tuple *)args)->items[1])) return NULL;
  return reported(((Object * (*)(Object *, Object *)) hook_at.original)(self, args), "at");
}
