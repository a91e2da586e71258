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
    // A Python float takes the other's type first, and NumPy reports an overflow there itself.
    if (type == NPY_FLOAT || type == NPY_CFLOAT)
      inputs[i] = (Complex){(float)inputs[i].real, (float)inputs[i].imaginary};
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

// Operands of mixed types go through a ufunc, which speaks for itself.
INLINE Object *checked(unsigned flagged_before, Object *result, int type, const char *name,
                       Pole pole, Object *a, Object *b) {
  if (!result || result->type != scalar_types[type] || times_flagged != flagged_before)
    return result;
  if (is_finite(type, ((Scalar *)result)->value)) return result;
  return checked_slowly(result, type, name, pole, a, b);
}

#define OPERATOR(name, owner, slot, type, pole)                                                    \
  HOOK(scalar_##name##_##owner, NUMBER_SLOT, slot, Object *, Object *a, Object *b) {               \
    unsigned before = times_flagged;                                                               \
    Object *result = ((Binary *)scalar_##name##_##owner.original)(a, b);                           \
    return checked(before, result, type, "scalar " #name, pole, a, b);                             \
  }

#define INEXACT(owner, type)                                                                       \
  OPERATOR(add, owner, NB_ADD, type, NO_POLE)                                                      \
  OPERATOR(subtract, owner, NB_SUBTRACT, type, NO_POLE)                                            \
  OPERATOR(multiply, owner, NB_MULTIPLY, type, NO_POLE)                                            \
  OPERATOR(divide, owner, NB_TRUE_DIVIDE, type, POLE_AT_SECOND_ZERO)                               \
  HOOK(scalar_power_##owner, NUMBER_SLOT, NB_POWER, Object *, Object *a, Object *b, Object *c) {   \
    unsigned before = times_flagged;                                                               \
    Object *result = ((Ternary *)scalar_power_##owner.original)(a, b, c);                          \
    return checked(before, result, type, "scalar power", POLE_AT_FIRST_ZERO, a, b);                \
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
FLOATING(g, NPY_LONGDOUBLE)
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

// The value of an operand that int32 holds, or else 0, with which nothing is found to overflow.
INLINE int64_t as_long(Object *operand) {
  const TypeObject *type = operand->type;
  if (type == scalar_types[NPY_LONG] || type == scalar_types[NPY_INT])
    return *(int32_t *)((Scalar *)operand)->value;
  bool is_narrow = type == &PyLong_Type;
  for (int each = NPY_BYTE; !is_narrow && each <= NPY_USHORT; each++)
    is_narrow = type == scalar_types[each];
  int is_wide = 0;
  long value = is_narrow ? PyLong_AsLongAndOverflow(operand, &is_wide) : 0;
  return is_wide ? 0 : value;
}

// NumPy would warn of this overflow too, but name no remedy.
#define WRAPPING(name, owner, slot, type, operator)                                                \
  HOOK(scalar_##name##_##owner, NUMBER_SLOT, slot, Object *, Object *a, Object *b) {               \
    int64_t first = as_long(a), exact = first operator as_long(b);                                 \
    int32_t wrapped = exact;                                                                       \
    if (wrapped == exact || !first) return ((Binary *)scalar_##name##_##owner.original)(a, b);     \
    return report_wrapping(PyArray_Scalar(&wrapped, PyArray_DescrFromType(type), NULL),            \
                           "scalar " #name);                                                       \
  }

// NumPy does not see the overflow of a power or a shift.
static Object *checked_long(Object *result, const char *name, bool is_power, Object *a, Object *b) {
  if (!result || (result->type != scalar_types[NPY_LONG] && result->type != scalar_types[NPY_INT]))
    return result;
  if (as_array(a) || as_array(b)) return result;
  double first = PyFloat_AsDouble(a), second = PyFloat_AsDouble(b);
  if (PyErr_Occurred()) return PyErr_Clear(), result;
  double exact = is_power ? __builtin_pow(first, second) : __builtin_ldexp(first, MIN(second, 64));
  return exact >= 0x1p31 || exact < -0x1p31 ? report_wrapping(result, name) : result;
}

#define LONG(owner, type)                                                                          \
  WRAPPING(add, owner, NB_ADD, type, +)                                                            \
  WRAPPING(subtract, owner, NB_SUBTRACT, type, -)                                                  \
  WRAPPING(multiply, owner, NB_MULTIPLY, type, *)                                                  \
  HOOK(scalar_power_##owner, NUMBER_SLOT, NB_POWER, Object *, Object *a, Object *b, Object *c) {   \
    Object *result = ((Ternary *)scalar_power_##owner.original)(a, b, c);                          \
    return checked_long(result, "scalar power", true, a, b);                                       \
  }                                                                                                \
  HOOK(scalar_lshift_##owner, NUMBER_SLOT, NB_LSHIFT, Object *, Object *a, Object *b) {            \
    Object *result = ((Binary *)scalar_lshift_##owner.original)(a, b);                             \
    return checked_long(result, "scalar left_shift", false, a, b);                                 \
  }

LONG(i, NPY_INT)
LONG(l, NPY_LONG)
