// What sorting and partitioning share. NumPy hands each of them one contiguous row at a time.
#pragma once
#include "../api.h"
#include <type_traits>

extern "C" {
#include "../faults.h"
}

// Calls `visit` with a value of the row's type.
template <class Visit> INLINE bool with_type(const PyArrayMethod_Context *context, Visit visit) {
  switch (context->descriptors[0]->type_num) {
  case NPY_BYTE:
    return visit(int8_t());
  case NPY_UBYTE:
    return visit(uint8_t());
  case NPY_SHORT:
    return visit(int16_t());
  case NPY_USHORT:
    return visit(uint16_t());
  case NPY_INT:
  case NPY_LONG:
    return visit(int32_t());
  case NPY_UINT:
  case NPY_ULONG:
    return visit(uint32_t());
  case NPY_LONGLONG:
    return visit(int64_t());
  case NPY_ULONGLONG:
    return visit(uint64_t());
  case NPY_FLOAT:
    return visit(float());
  default:
    return visit(double());
  }
}

INLINE bool has_nan(const PyArrayMethod_Context *context, const char *row, intptr_t count) {
  const int type = context->descriptors[0]->type_num;
  return specials_in(type, row, count, size_of(type)) & HAS_NAN;
}
