// Questions that LAPACK asks in its inner loops, and lapack_lite answers slowly.
#include "numbers.h"

extern "C" int lsame_(Letter a, Letter b) { return is(a, b & ~32); }

// It is asked only for the epsilon, the precision, the safe minimum and the base.
extern "C" double dlamch_(Letter question) {
  if (is(question, 'E')) return DBL_EPSILON / 2;
  if (is(question, 'P')) return DBL_EPSILON;
  return is(question, 'S') ? DBL_MIN : FLT_RADIX;
}
