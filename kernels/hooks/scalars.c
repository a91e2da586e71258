// Arithmetic on NumPy's scalars, such as `a.sum() / 0`, which goes through no loop.
#include "hook.h"

typedef Object *Binary(Object *, Object *);
typedef Object *Ternary(Object *, Object *, Object *);

typedef struct {
  double real, imaginary;
} Complex;

static Object *checked_slowly(Object *result, int type, const char *name, Pole pole, Object *a,
                              Object *b) {
  Complex inputs[2];
  for (int i = 0; i < 2; i++) {
    Object *input = i ? b : a;
    // An array's ufunc has spoken already.
    if (PyType_IsSubtype(input->type, ARRAY_TYPE)) return result;
    inputs[i] = (Complex){PyComplex_RealAsDouble(input), PyComplex_ImagAsDouble(input)};
    if (PyErr_Occurred()) return PyErr_Clear(), result;
  }
  Complex watched = inputs[pole == POLE_AT_SECOND_ZERO];
  int faults = faults_of(specials_in(NPY_CDOUBLE, (char *)inputs, 2, sizeof(Complex)),
                         specials_in(type, ((Scalar *)result)->value, 1, 0),
                         pole != NO_POLE && watched.real == 0 && watched.imaginary == 0);
  // NumPy rounds to float16 in software, and sees that overflow itself.
  if (type == NPY_HALF) faults &= ~OVERFLOWED;
  if (!faults || PyUFunc_GiveFloatingpointErrors(name, as_public_errors(faults)) == 0)
    return result;
  Py_DecRef(result);
  return NULL;
}

// A result of another type came from a ufunc.
INLINE Object *checked(Object *result, int type, const char *name, Pole pole, Object *a,
                       Object *b) {
  if (!result || result->type != scalar_types[type]) return result;
  if (is_finite(type, ((Scalar *)result)->value)) return result;
  return checked_slowly(result, type, name, pole, a, b);
}

#define OPERATOR(name, owner, slot, type, pole)                                                    \
  HOOK(scalar_##name##_##owner, NUMBER_SLOT, slot, Object *, Object *a, Object *b) {               \
    Object *result = ((Binary *)scalar_##name##_##owner.original)(a, b);                           \
    return checked(result, type, "scalar " #name, pole, a, b);                                     \
  }

#define INEXACT(owner, type)                                                                       \
  OPERATOR(add, owner, NB_ADD, type, NO_POLE)                                                      \
  OPERATOR(subtract, owner, NB_SUBTRACT, type, NO_POLE)                                            \
  OPERATOR(multiply, owner, NB_MULTIPLY, type, NO_POLE)                                            \
  OPERATOR(divide, owner, NB_TRUE_DIVIDE, type, POLE_AT_SECOND_ZERO)                               \
  HOOK(scalar_power_##owner, NUMBER_SLOT, NB_POWER, Object *, Object *a, Object *b, Object *c) {   \
    Object *result = ((Ternary *)scalar_power_##owner.original)(a, b, c);                          \
    return checked(result, type, "scalar power", POLE_AT_FIRST_ZERO, a, b);                        \
  }

#define FLOATING(owner, type)                                                                      \
  INEXACT(owner, type)                                                                             \
  OPERATOR(floor_divide, owner, NB_FLOOR_DIVIDE, type, POLE_AT_SECOND_ZERO)                        \
  OPERATOR(remainder, owner, NB_REMAINDER, type, NO_POLE)

#define INTEGER(owner) OPERATOR(divide, owner, NB_TRUE_DIVIDE, NPY_DOUBLE, POLE_AT_SECOND_ZERO)

// Named by the dtypes' letters.
FLOATING(e, NPY_HALF)
FLOATING(f, NPY_FLOAT)
FLOATING(d, NPY_DOUBLE)
INEXACT(F, NPY_CFLOAT)
INEXACT(D, NPY_CDOUBLE)
INTEGER(b)
INTEGER(B)
INTEGER(h)
INTEGER(H)
INTEGER(i)
INTEGER(I)
INTEGER(l)
INTEGER(L)
INTEGER(q)
INTEGER(Q)

// NumPy warns of a scalar's overflow in + - and *, but not in a power or a shift.
static Object *checked_long(Object *result, const char *name, bool is_power, Object *a, Object *b) {
  if (!result || (result->type != scalar_types[NPY_LONG] && result->type != scalar_types[NPY_INT]))
    return result;
  if (as_array(a) || as_array(b)) return result;
  double first = PyFloat_AsDouble(a), second = PyFloat_AsDouble(b);
  if (PyErr_Occurred()) return PyErr_Clear(), result;
  double exact = is_power ? __builtin_pow(first, second) : __builtin_ldexp(first, MIN(second, 64));
  return exact >= 0x1p31 || exact < -0x1p31 ? report_wrapping(result, name) : result;
}

#define LONG(owner)                                                                                \
  HOOK(scalar_power_##owner, NUMBER_SLOT, NB_POWER, Object *, Object *a, Object *b, Object *c) {   \
    Object *result = ((Ternary *)scalar_power_##owner.original)(a, b, c);                          \
    return checked_long(result, "scalar power", true, a, b);                                       \
  }                                                                                                \
  HOOK(scalar_lshift_##owner, NUMBER_SLOT, NB_LSHIFT, Object *, Object *a, Object *b) {            \
    Object *result = ((Binary *)scalar_lshift_##owner.original)(a, b);                             \
    return checked_long(result, "scalar left_shift", false, a, b);                                 \
  }

LONG(i)
LONG(l)
