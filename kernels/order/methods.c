// NumPy's header for the insides of a dtype cannot be read beside its public ones.
#define NPY_INTERNAL_BUILD 1
#define NPY_NO_DEPRECATED_API NPY_API_VERSION
#include <Python.h>
#include <dtypemeta.h>

void sort_methods_of(const PyArray_Descr *dtype, PyArrayMethodObject **methods) {
  const NPY_DType_Slots *slots = NPY_DT_SLOTS(NPY_DTYPE(dtype));
  methods[0] = slots->sort_meth, methods[1] = slots->argsort_meth;
  methods[2] = slots->part_meth, methods[3] = slots->argpart_meth;
}
