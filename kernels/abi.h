// All that this module knows of CPython's and NumPy's memory layout on wasm32. Their own headers
// need a pyconfig.h that only Pyodide's build has. py_src/mstensor/kernels pins the versions.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// CPython.

typedef struct TypeObject TypeObject;
typedef struct {
  intptr_t references;
  TypeObject *type;
} Object;

typedef Object *FastCall(Object *self, Object *const *args, intptr_t count, Object *keywords);
typedef Object *PositionalCall(Object *self, Object *const *args, intptr_t count);
enum { METH_VARARGS = 1, METH_FASTCALL = 0x80 };

typedef struct {
  const char *name;
  void *function;
  int flags;
  const char *doc;
} MethodDef;

typedef struct {
  Object head;
  void *reserved[3];
  const char *name, *doc;
  intptr_t state_size;
  MethodDef *methods;
  void *slots[4];
} ModuleDef;

typedef struct {
  Object head;
  MethodDef *definition;
} BuiltinFunction;

typedef struct {
  Object head;
  Object *owner, *name, *qualified_name;
  MethodDef *definition;
} MethodDescriptor;

typedef struct {
  Object head;
  Object *owner, *name, *qualified_name;
  void *base, *function;
} SlotWrapper;

typedef struct {
  Object head;
  intptr_t size, hash;
  Object *items[];
} Tuple;

typedef struct {
  Object head;
  intptr_t size;
  Object **items;
} List;

// Places in PyNumberMethods and PyMappingMethods.
enum { NB_ADD, NB_SUBTRACT, NB_MULTIPLY, NB_REMAINDER, NB_POWER = 5 };
enum { NB_LSHIFT = 11, NB_FLOOR_DIVIDE = 29, NB_TRUE_DIVIDE = 30 };
enum { MP_SUBSCRIPT = 1, MP_ASSIGN_SUBSCRIPT = 2 };

struct TypeObject {
  Object head;
  void *before[10];
  void **number_slots, **sequence_slots, **mapping_slots;
};

extern TypeObject PyTuple_Type, PyList_Type, PyLong_Type, PyUnicode_Type, PyFloat_Type,
    PyCFunction_Type, PySlice_Type, PyWrapperDescr_Type;
extern Object _Py_NoneStruct, _Py_NotImplementedStruct, *PyExc_TypeError, *PyExc_IndexError;
#define NONE (&_Py_NoneStruct)
#define NOT_IMPLEMENTED (&_Py_NotImplementedStruct)

Object *PyModule_Create2(ModuleDef *, int api_version);
Object *PyObject_Vectorcall(Object *, Object *const *args, size_t count, Object *keywords);
Object *PyObject_CallFunction(Object *, const char *format, ...);
Object *PyErr_Format(Object *type, const char *format, ...);
Object *PyErr_NoMemory(void);
Object *PyErr_Occurred(void);
void PyErr_Clear(void);
Object *PyDict_New(void);
int PyDict_SetItemString(Object *, const char *key, Object *value);
Object *PyLong_FromVoidPtr(void *);
void *PyLong_AsVoidPtr(Object *);
long PyLong_AsLong(Object *);
long PyLong_AsLongAndOverflow(Object *, int *overflow);
double PyFloat_AsDouble(Object *);
double PyComplex_RealAsDouble(Object *);
double PyComplex_ImagAsDouble(Object *);
int PyArg_ParseTuple(Object *, const char *format, ...);
const char *PyUnicode_AsUTF8(Object *);
int PyUnicode_EqualToUTF8(Object *, const char *);
void *PyCapsule_GetPointer(Object *, const char *name);
int PyType_IsSubtype(TypeObject *, TypeObject *);
void Py_IncRef(Object *);
void Py_DecRef(Object *);

// NumPy's public structs.

typedef enum {
  NPY_BOOL,
  NPY_BYTE,
  NPY_UBYTE,
  NPY_SHORT,
  NPY_USHORT,
  NPY_INT,
  NPY_UINT,
  NPY_LONG,
  NPY_ULONG,
  NPY_LONGLONG,
  NPY_ULONGLONG,
  NPY_FLOAT,
  NPY_DOUBLE,
  NPY_LONGDOUBLE,
  NPY_CFLOAT,
  NPY_CDOUBLE,
  NPY_HALF = 23,
} TypeNumber;

typedef struct {
  Object head;
  TypeObject *scalar_type;
  char kind, letter, byte_order, unused;
  int number;
} Descriptor;

typedef struct {
  Object head;
  char *data;
  int rank;
  intptr_t *shape, *strides;
  Object *base;
  Descriptor *descriptor;
  int flags;
} Array;

typedef struct {
  Object head;
  char value[];
} Scalar;

typedef struct Loop Loop;
typedef void LoopFunction(char **args, const intptr_t *sizes, const intptr_t *steps, Loop *data);

typedef struct {
  Object head;
  int inputs, outputs, operands, identity;
  LoopFunction **functions;
  Loop **data;
  int loop_count, flags;
  const char *name, *types;
  void *between[12];
  FastCall *vectorcall;
  void *after[7];
  Object *methods;
} Ufunc;

typedef struct {
  void *before[25];
  int (*compare)(const void *, const void *, const void *array);
  void *argmax, *dot;
  void *between[18];
  void *argmin;
} ArrayFunctions;

typedef struct {
  Object *caller;
  struct ArrayMethod *method;
  Descriptor *const *descriptors;
  void *reserved;
  uint64_t flags;
} MethodContext;

typedef int MethodLoop(MethodContext *, char *const *data, const intptr_t *count,
                       const intptr_t *steps, void *extra);

// NumPy's tables of functions.

extern void **array_api, **ufunc_api;
extern TypeObject *scalar_types[NPY_HALF + 1];
#define ARRAY_TYPE ((TypeObject *)array_api[2])
#define PyArray_DescrFromType ((Descriptor * (*)(int)) array_api[45])
#define PyArray_Scalar ((Object * (*)(void *, Descriptor *, Object *base)) array_api[60])
#define PyDataType_GetArrFuncs ((ArrayFunctions * (*)(Descriptor *)) array_api[365])
#define PyUFunc_FromFuncAndDataAndSignature                                                        \
  ((Object * (*)(LoopFunction **, Loop **, const char *types, int loops, int inputs, int outputs,  \
                 int identity, const char *name, const char *doc, int, const char *signature))     \
       ufunc_api[31])
#define PyUFunc_GiveFloatingpointErrors ((int (*)(const char *, int))ufunc_api[46])

// NumPy's private names.

// Wasm has no floating-point status, so NumPy keeps one here, and warns of the bits that it finds.
extern __attribute__((visibility("default"))) int npy__wasm_fenv_flags;
enum { INVALID = 1, DIVIDE_BY_ZERO = 2, OVERFLOWED = 4 };

// The same bits as PyUFunc_GiveFloatingpointErrors takes them.
static inline int as_public_errors(int faults) { return (faults & INVALID) << 3 | faults >> 1; }

typedef struct ArrayMethod {
  Object head;
  void *before[10];
  MethodLoop *strided_loop, *contiguous_loop;
  void *unaligned_loops[2];
  MethodLoop *indexed_loop;
  void *between[12];
  LoopFunction *ufunc_loop;
  Loop *ufunc_data;
} ArrayMethod;

typedef struct {
  Object head;
  void *dtypes;
  ArrayMethod *method;
} BoundArrayMethod;
