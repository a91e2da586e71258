// The Python module `_simd`. It decides nothing: py_src/mstensor/kernels says which kernel goes
// where, and then switches them all in or out at once.
#define DEFINES_API_TABLES
#include "hooks/ufuncs.h"
#include "routines.h"
#include "vector.h"

extern __attribute__((visibility("hidden"))) Kernel __start_kernels[], __stop_kernels[];
char *scratch;

// One pointer of NumPy's, and the value that it does not have now.
typedef struct {
  void **slot, *other;
} Patch;

enum { MOST_PATCHES = 2000, MOST_ARGUMENTS = 16 };
static Patch *patches;
static int patch_count;

static PyObject *add_patch(void *slot, void *ours) {
  if (patch_count == MOST_PATCHES) return PyErr_NoMemory();
  patches[patch_count++] = (Patch){.slot = slot, .other = ours};
  return Py_None;
}

static int list(PyObject *kernels, const char *name, void *address) {
  PyObject *number = PyLong_FromVoidPtr(address);
  int status = number ? PyDict_SetItemString(kernels, name, number) : -1;
  Py_DecRef(number);
  return status;
}

static PyObject *start(PyObject *module UNUSED, PyObject *args UNUSED) {
  if (_import_array() < 0 || _import_umath() < 0) return NULL;
  scratch = aligned_alloc(64, SCRATCH_BYTES);
  patches = malloc(MOST_PATCHES * sizeof *patches);
  PyObject *kernels = scratch && patches ? PyDict_New() : PyErr_NoMemory();
  if (!kernels) return NULL;
  int status = 0;
  for (const Kernel *each = __start_kernels; each < __stop_kernels && !status; each++) {
    status = list(kernels, each->name, each->function);
  }
  for (const Routine *each = IMAGE_ROUTINES; each->name && !status; each++) {
    status = list(kernels, each->name, each->run);
  }
  return status ? Py_DecRef(kernels), NULL : kernels;
}

// A ufunc's ArrayMethods and promoters, by their dtypes.
static PyObject *methods_of(PyObject *module UNUSED, PyObject *args) {
  PyUFuncObject *ufunc;
  if (!PyArg_ParseTuple(args, "O", &ufunc)) return NULL;
  return Py_NewRef(ufunc->_loops);
}

// PyUFunc_ReplaceLoopBySignature cannot give a loop its data. Returns the address of that.
static PyObject *replace_loop(PyObject *module UNUSED, PyObject *args) {
  PyArrayMethodObject *method;
  Loop loop;
  const char *types;
  if (!PyArg_ParseTuple(args, "Oiy#ki", &method, &loop.inputs, &types, &loop.operands, &loop.ours,
                        &loop.pole)) {
    return NULL;
  }
  if (!method->cached_loop) return PyErr_Format(PyExc_TypeError, "this method wraps no loop");
  loop.original = method->cached_loop, loop.original_data = method->cached_loop_data;
  __builtin_memcpy(loop.types, types, loop.operands);
  Loop *kept = malloc(sizeof loop);
  if (!kept) return PyErr_NoMemory();
  *kept = loop;
  if (!add_patch(&method->cached_loop, loop.ours) || !add_patch(&method->cached_loop_data, kept)) {
    return NULL;
  }
  return PyLong_FromVoidPtr(kept);
}

// Lets the plainest calls of a ufunc go straight to the loops at the addresses in a list.
static PyObject *add_shortcuts(PyObject *module UNUSED, PyObject *args) {
  PyUFuncObject *ufunc;
  PyObject *loops;
  if (!PyArg_ParseTuple(args, "OO", &ufunc, &loops)) return NULL;
  Shortcuts *shortcuts = calloc(1, sizeof *shortcuts);
  if (!shortcuts) return PyErr_NoMemory();
  shortcuts->original = ufunc->vectorcall;
  for (intptr_t i = 0; i < PyList_GET_SIZE(loops); i++) {
    Loop *loop = PyLong_AsVoidPtr(PyList_GET_ITEM(loops, i));
    shortcuts->by_type[(int)loop->types[0]] = loop;
  }
  return add_patch(&ufunc->reserved3, shortcuts) ? add_patch(&ufunc->vectorcall, call_ufunc) : NULL;
}

static PyObject *replace_indexed_loop(PyObject *module UNUSED, PyObject *args) {
  PyArrayMethodObject *method;
  PyArrayMethod_StridedLoop *ours;
  if (!PyArg_ParseTuple(args, "Ok", &method, &ours)) return NULL;
  return method->contiguous_indexed_loop ? add_patch(&method->contiguous_indexed_loop, ours)
                                         : Py_None;
}

// A comparison with a Python int takes its loop from the ufunc's list, and gives it no data.
static PyObject *replace_listed_loop(PyObject *module UNUSED, PyObject *args) {
  PyUFuncObject *ufunc;
  int index;
  LoopFunction *ours;
  if (!PyArg_ParseTuple(args, "Oik", &ufunc, &index, &ours)) return NULL;
  return add_patch(&ufunc->functions[index], ours);
}

static PyObject *replace_dtype_function(PyObject *module UNUSED, PyObject *args) {
  PyArray_Descr *dtype;
  PyObject *name;
  void *ours;
  if (!PyArg_ParseTuple(args, "OUk", &dtype, &name, &ours)) return NULL;
  PyArray_ArrFuncs *functions = PyDataType_GetArrFuncs(dtype);
  if (PyUnicode_EqualToUTF8(name, "dot")) return add_patch(&functions->dotfunc, ours);
  bool is_argmax = PyUnicode_EqualToUTF8(name, "argmax");
  return add_patch(is_argmax ? &functions->argmax : &functions->argmin, ours);
}

static PyObject *replace_method_loop(PyArrayMethodObject *method, void *ours) {
  method->static_data = method->strided_loop;
  return add_patch(&method->strided_loop, ours) ? add_patch(&method->contiguous_loop, ours) : NULL;
}

static PyObject *replace_cast(PyObject *module UNUSED, PyObject *args) {
  PyBoundArrayMethodObject *cast;
  void *ours;
  return PyArg_ParseTuple(args, "Ok", &cast, &ours) ? replace_method_loop(cast->method, ours)
                                                    : NULL;
}

void sort_methods_of(const PyArray_Descr *dtype, PyArrayMethodObject **methods);

// Takes a dtype, and the kernels for sort, argsort, partition and argpartition.
static PyObject *replace_sorts(PyObject *module UNUSED, PyObject *args) {
  PyArray_Descr *dtype;
  void *ours[4];
  if (!PyArg_ParseTuple(args, "Okkkk", &dtype, ours, ours + 1, ours + 2, ours + 3)) return NULL;
  PyArrayMethodObject *methods[4];
  sort_methods_of(dtype, methods);
  for (int i = 0; i < 4; i++) {
    if (!replace_method_loop(methods[i], ours[i])) return NULL;
  }
  return Py_None;
}

// The owner is a function or a method written in C, or the name of an array's way to index.
static PyObject *add_hook(PyObject *module UNUSED, PyObject *args) {
  Hook *hook;
  PyObject *owner, *route;
  if (!PyArg_ParseTuple(args, "kOO", &hook, &owner, &route)) return NULL;
  Py_IncRef(hook->route = route);
  if (PyUnicode_Check(owner)) {
    PyMappingMethods *mapping = PyArray_Type.tp_as_mapping;
    void **slot = PyUnicode_EqualToUTF8(owner, "__getitem__") ? (void **)&mapping->mp_subscript
                                                              : (void **)&mapping->mp_ass_subscript;
    hook->original = *slot;
    return add_patch(slot, hook->ours);
  }
  PyMethodDef *definition = PyCFunction_Check(owner) ? ((PyCFunctionObject *)owner)->m_ml
                                                     : ((PyMethodDescrObject *)owner)->d_method;
  hook->original = definition->ml_meth;
  return add_patch(&definition->ml_meth, hook->ours);
}

static PyObject *switch_over(PyObject *module UNUSED, PyObject *args UNUSED) {
  for (Patch *patch = patches; patch < patches + patch_count; patch++) {
    void *was = *patch->slot;
    *patch->slot = patch->other, patch->other = was;
  }
  return Py_None;
}

// A ufunc with one loop. It lasts for good, as NumPy's own do.
static PyObject *make_ufunc(PyObject *module UNUSED, PyObject *args) {
  struct {
    PyUFuncGenericFunction function;
    void *data;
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

static PyObject *run(PyObject *module UNUSED, PyObject *const *args, intptr_t count) {
  if (count < 1 || count > MOST_ARGUMENTS + 1) {
    return PyErr_Format(PyExc_TypeError, "a routine takes up to %d arguments", MOST_ARGUMENTS);
  }
  Argument values[MOST_ARGUMENTS];
  void (*routine)(const Argument *) = PyLong_AsVoidPtr(args[0]);
  for (intptr_t i = 1; i < count && !PyErr_Occurred(); i++) {
    Argument *value = &values[i - 1];
    if (PyArray_Check(args[i]))
      value->data = PyArray_DATA((PyArrayObject *)args[i]);
    else if (PyFloat_Check(args[i]))
      value->real = PyFloat_AsDouble(args[i]);
    else
      value->integer = PyLong_AsLong(args[i]);
  }
  if (PyErr_Occurred()) return NULL;
  routine(values);
  return Py_None;
}

#define FUNCTION(name) {#name, name, METH_VARARGS, NULL}

static PyMethodDef functions[] = {
    FUNCTION(start),
    FUNCTION(replace_indexed_loop),
    FUNCTION(methods_of),
    FUNCTION(replace_listed_loop),
    FUNCTION(replace_loop),
    FUNCTION(add_shortcuts),
    FUNCTION(replace_dtype_function),
    FUNCTION(replace_cast),
    FUNCTION(replace_sorts),
    FUNCTION(add_hook),
    FUNCTION(switch_over),
    FUNCTION(make_ufunc),
    {"run", _PyCFunction_CAST(run), METH_FASTCALL, NULL},
    {0},
};

PyMODINIT_FUNC PyInit__simd(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_simd", NULL, -1, functions};
  return PyModule_Create(&definition);
}
