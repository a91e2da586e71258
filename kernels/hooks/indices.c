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

INLINE bool holds_refused(Object *index) {
  if (index->type != &PyTuple_Type) return as_array(index) && is_refused((Array *)index);
  for (intptr_t i = 0; i < ((Tuple *)index)->size; i++) {
    Array *array = as_array(((Tuple *)index)->items[i]);
    if (array && is_refused(array)) return true;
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
  if (indices && is_refused(indices)) return NULL;
  return ((FastCall *)hook_take.original)(CALL_ARGUMENTS);
}
