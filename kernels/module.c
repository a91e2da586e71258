// The Python module `_simd`. It decides nothing: py_src/mstensor/kernels says which kernel goes
// where, and then switches them all in or out at once.
#include "hooks/hook.h"
#include "loops/casts.h"
#include "routines.h"
#include <stdlib.h>

Kernel *all_kernels;
void **array_api, **ufunc_api;
TypeObject *scalar_types[NPY_HALF + 1];
char *scratch;

// One pointer of NumPy's, and the value that it does not have now.
typedef struct {
  void **slot, *other;
} Patch;

enum { MOST_PATCHES = 2000, MOST_ARGUMENTS = 16 };
static Patch *patches;
static int patch_count;

static Object *add_patch(void *slot, void *ours) {
  if (patch_count == MOST_PATCHES) return PyErr_NoMemory();
  patches[patch_count++] = (Patch){.slot = slot, .other = ours};
  return NONE;
}

static int list(Object *kernels, const char *name, void *address) {
  Object *number = PyLong_FromVoidPtr(address);
  int status = number ? PyDict_SetItemString(kernels, name, number) : -1;
  Py_DecRef(number);
  return status;
}

static Object *start(Object *module UNUSED, Object *args) {
  Object *arrays, *ufuncs;
  if (!PyArg_ParseTuple(args, "OOO", &arrays, &ufuncs, &wrapping_reporter)) return NULL;
  Py_IncRef(wrapping_reporter);
  array_api = PyCapsule_GetPointer(arrays, NULL);
  ufunc_api = PyCapsule_GetPointer(ufuncs, NULL);
  if (!array_api || !ufunc_api) return NULL;
  for (int type = 0; type <= NPY_HALF; type++) {
    scalar_types[type] = PyArray_DescrFromType(type)->scalar_type;
  }
  scratch = aligned_alloc(64, SCRATCH_BYTES);
  patches = malloc(MOST_PATCHES * sizeof *patches);
  Object *kernels = scratch && patches ? PyDict_New() : PyErr_NoMemory();
  if (!kernels) return NULL;
  int status = 0;
  for (Kernel *each = all_kernels; each && !status; each = each->next) {
    status = list(kernels, each->name, each->function);
  }
  for (const Routine *each = IMAGE_ROUTINES; each->name && !status; each++) {
    status = list(kernels, each->name, each->run);
  }
  return status ? Py_DecRef(kernels), NULL : kernels;
}

// A ufunc's ArrayMethods and promoters, by their dtypes.
static Object *methods_of(Object *module UNUSED, Object *args) {
  Ufunc *ufunc;
  if (!PyArg_ParseTuple(args, "O", &ufunc)) return NULL;
  Py_IncRef(ufunc->methods);
  return ufunc->methods;
}

// PyUFunc_ReplaceLoopBySignature cannot give a loop its data. Returns the address of that.
static Object *replace_loop(Object *module UNUSED, Object *args) {
  ArrayMethod *method;
  Loop loop;
  const char *types;
  if (!PyArg_ParseTuple(args, "Oiy#ki", &method, &loop.inputs, &types, &loop.operands, &loop.ours,
                        &loop.pole)) {
    return NULL;
  }
  if (!method->ufunc_loop) return PyErr_Format(PyExc_TypeError, "this method wraps no loop");
  loop.original = method->ufunc_loop, loop.original_data = method->ufunc_data;
  __builtin_memcpy(loop.types, types, loop.operands);
  Loop *kept = malloc(sizeof loop);
  if (!kept) return PyErr_NoMemory();
  *kept = loop;
  if (!add_patch(&method->ufunc_loop, loop.ours) || !add_patch(&method->ufunc_data, kept)) {
    return NULL;
  }
  return PyLong_FromVoidPtr(kept);
}

static Object *replace_indexed_loop(Object *module UNUSED, Object *args) {
  ArrayMethod *method;
  MethodLoop *ours;
  if (!PyArg_ParseTuple(args, "Ok", &method, &ours)) return NULL;
  return method->indexed_loop ? add_patch(&method->indexed_loop, ours) : NONE;
}

// A comparison with a Python int takes its loop from the ufunc's list, and gives it no data.
static Object *replace_listed_loop(Object *module UNUSED, Object *args) {
  Ufunc *ufunc;
  int index;
  LoopFunction *ours;
  if (!PyArg_ParseTuple(args, "Oik", &ufunc, &index, &ours)) return NULL;
  return add_patch(&ufunc->functions[index], ours);
}

static Object *replace_dtype_function(Object *module UNUSED, Object *args) {
  Descriptor *dtype;
  Object *name;
  void *ours;
  if (!PyArg_ParseTuple(args, "OUk", &dtype, &name, &ours)) return NULL;
  ArrayFunctions *functions = PyDataType_GetArrFuncs(dtype);
  if (PyUnicode_EqualToUTF8(name, "dot")) return add_patch(&functions->dot, ours);
  bool is_argmax = PyUnicode_EqualToUTF8(name, "argmax");
  return add_patch(is_argmax ? &functions->argmax : &functions->argmin, ours);
}

static Object *replace_cast(Object *module UNUSED, Object *args) {
  BoundArrayMethod *cast;
  int from, to;
  void *ours;
  if (!PyArg_ParseTuple(args, "Oiik", &cast, &from, &to, &ours)) return NULL;
  original_casts[from][to] = cast->method->strided_loop;
  if (!add_patch(&cast->method->strided_loop, ours)) return NULL;
  return add_patch(&cast->method->contiguous_loop, ours);
}

static void **place_in(Object *owner, const Hook *hook) {
  if (owner->type == &PyWrapperDescr_Type) return &((SlotWrapper *)owner)->function;
  if (hook->place == UFUNC_CALL) return (void **)&((Ufunc *)owner)->vectorcall;
  if (hook->place == NUMBER_SLOT) return &((TypeObject *)owner)->number_slots[hook->slot];
  if (hook->place == MAPPING_SLOT) return &((TypeObject *)owner)->mapping_slots[hook->slot];
  if (owner->type == &PyCFunction_Type) return &((BuiltinFunction *)owner)->definition->function;
  return &((MethodDescriptor *)owner)->definition->function;
}

static Object *add_hook(Object *module UNUSED, Object *args) {
  Hook *hook;
  Object *owner, *route = NULL;
  if (!PyArg_ParseTuple(args, "kO|O", &hook, &owner, &route)) return NULL;
  Py_IncRef(hook->route = route);
  void **slot = place_in(owner, hook);
  hook->original = *slot;
  return add_patch(slot, hook->ours);
}

static Object *switch_over(Object *module UNUSED, Object *args UNUSED) {
  for (Patch *patch = patches; patch < patches + patch_count; patch++) {
    void *was = *patch->slot;
    *patch->slot = patch->other, patch->other = was;
  }
  return NONE;
}

// A ufunc with one loop. It lasts for good, as NumPy's own do.
static Object *make_ufunc(Object *module UNUSED, Object *args) {
  struct {
    LoopFunction *function;
    Loop *data;
  } *loop = calloc(1, sizeof *loop);
  const char *name, *signature, *types;
  intptr_t operands;
  if (!loop) return PyErr_NoMemory();
  if (!PyArg_ParseTuple(args, "szy#k|k", &name, &signature, &types, &operands, &loop->function,
                        &loop->data)) {
    return free(loop), NULL;
  }
  Py_IncRef(args);
  return PyUFunc_FromFuncAndDataAndSignature(&loop->function, &loop->data, types, 1, operands - 1,
                                             1, -1, name, NULL, 0, signature);
}

static Object *run(Object *module UNUSED, Object *const *args, intptr_t count) {
  if (count < 1 || count > MOST_ARGUMENTS + 1) {
    return PyErr_Format(PyExc_TypeError, "a routine takes up to %d arguments", MOST_ARGUMENTS);
  }
  Argument values[MOST_ARGUMENTS];
  void (*routine)(const Argument *) = PyLong_AsVoidPtr(args[0]);
  for (intptr_t i = 1; i < count && !PyErr_Occurred(); i++) {
    Argument *value = &values[i - 1];
    if (PyType_IsSubtype(args[i]->type, ARRAY_TYPE))
      value->data = ((Array *)args[i])->data;
    else if (PyType_IsSubtype(args[i]->type, &PyFloat_Type))
      value->real = PyFloat_AsDouble(args[i]);
    else
      value->integer = PyLong_AsLong(args[i]);
  }
  if (PyErr_Occurred()) return NULL;
  routine(values);
  return NONE;
}

static Object *report_overflow(Object *module UNUSED, Object *args) {
  const char *name;
  if (!PyArg_ParseTuple(args, "s", &name)) return NULL;
  return PyUFunc_GiveFloatingpointErrors(name, as_public_errors(OVERFLOWED)) ? NULL : NONE;
}

#define FUNCTION(name) {#name, name, METH_VARARGS, NULL}

static MethodDef functions[] = {
    FUNCTION(start),
    FUNCTION(replace_indexed_loop),
    FUNCTION(methods_of),
    FUNCTION(replace_listed_loop),
    FUNCTION(replace_loop),
    FUNCTION(replace_dtype_function),
    FUNCTION(replace_cast),
    FUNCTION(add_hook),
    FUNCTION(switch_over),
    FUNCTION(make_ufunc),
    FUNCTION(report_overflow),
    {"run", run, METH_FASTCALL, NULL},
    {0},
};

__attribute__((visibility("default"))) Object *PyInit__simd(void) {
  static ModuleDef definition = {
      {1, NULL}, .name = "_simd", .state_size = -1, .methods = functions};
  const int stable_abi = 3;
  return PyModule_Create2(&definition, stable_abi);
}
