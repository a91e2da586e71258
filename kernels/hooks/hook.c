#include "hook.h"

Object *wrapping_reporter;

Object *report_wrapping(Object *result, const char *name) {
  has_wrapped = false;
  if (!result) return NULL;
  Object *answer = PyObject_CallFunction(wrapping_reporter, "s", name);
  Py_DecRef(answer ? answer : result);
  return answer ? result : NULL;
}

Object *argument(int position, const char *name, Object *const *args, intptr_t count,
                 Object *keywords) {
  if (position < count) return args[position];
  for (intptr_t i = 0; keywords && i < ((Tuple *)keywords)->size; i++) {
    if (PyUnicode_EqualToUTF8(((Tuple *)keywords)->items[i], name)) return args[count + i];
  }
  return NULL;
}
