#include "faults.h"

INLINE int specials_in_reals(int size, const char *data, intptr_t count, intptr_t step) {
  const int lanes = VECTOR_BYTES / size;
  Vector nans = ZEROS, infinities = ZEROS;
  for (intptr_t taken; count > 0; count -= taken, data += taken * step) {
    taken = 4 * lanes;
    if (step == size && count >= taken) {
      Vector odd = ZEROS;
      UNROLLED for (int i = 0; i < 4; i++) odd |= unless_finite(size, load(data + i * 16));
      if (!any(odd)) continue;
      if (any(nans)) break;
    }
    taken = count < lanes ? 1 : lanes;
    Vector v = load_strided(size, data, count < lanes ? 0 : step);
    nans |= is_nan(size, v);
    infinities |= is_not_finite(size, v) & ~is_nan(size, v);
  }
  return any(nans) * HAS_NAN | any(infinities) * HAS_INFINITY;
}

static int specials_in_halves(const char *data, intptr_t count, intptr_t step) {
  const int infinity = 0x7c00;
  int found = 0;
  const Vector exponent = kept(wasm_i16x8_splat(infinity));
  ROLLED for (; step == 2 && count >= 8; count -= 8, data += VECTOR_BYTES) {
    if (any(wasm_i16x8_eq(load(data) & exponent, exponent))) break;
  }
  ROLLED for (; count > 0; count--, data += step) {
    int magnitude = *(const uint16_t *)data & 0x7fff;
    if (magnitude >= infinity) found |= magnitude == infinity ? HAS_INFINITY : HAS_NAN;
  }
  return found;
}

static int specials_in_quads(const char *data, intptr_t count, intptr_t step) {
  const unsigned __int128 infinity = (unsigned __int128)0xfffe << 112;
  int found = 0;
  ROLLED for (; count > 0; count--, data += step) {
    unsigned __int128 magnitude = *(const unsigned __int128 *)data << 1;
    if (magnitude >= infinity) found |= magnitude == infinity ? HAS_INFINITY : HAS_NAN;
  }
  return found;
}

int specials_in(int type, const char *data, intptr_t count, intptr_t step) {
  if (type == NPY_FLOAT) return specials_in_reals(4, data, count, step);
  if (type == NPY_DOUBLE) return specials_in_reals(8, data, count, step);
  if (type == NPY_HALF) return specials_in_halves(data, count, step);
  if (type == NPY_LONGDOUBLE) return specials_in_quads(data, count, step);
  if (type != NPY_CFLOAT && type != NPY_CDOUBLE) return 0;
  int part = type == NPY_CFLOAT ? NPY_FLOAT : NPY_DOUBLE, size = size_of(part);
  if (step == 2 * size) return specials_in(part, data, 2 * count, size);
  return specials_in(part, data, count, step) | specials_in(part, data + size, count, step);
}
