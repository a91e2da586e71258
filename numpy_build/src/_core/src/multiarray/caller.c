#define Py_BUILD_CORE_MODULE
#define NEED_OPCODE_METADATA
#include "caller.h"

#include "internal/pycore_interpframe.h"
#include "internal/pycore_opcode_metadata.h"
#include "internal/pycore_stackref.h"

// The values of `module_kinds`, a mapping by name. It is NULL until such a package is imported.
typedef enum { PURE, COMPILED, NUMPY } Kind;
static PyObject *module_kinds, *retry;

void *npy_last_exported;

// Cython makes no frames. This is the one from which its running function was called.
static _PyInterpreterFrame *entered_from;

static Kind kind_of_module(PyObject *name) {
  PyObject *kind = name && PyUnicode_Check(name) ? PyObject_GetItem(module_kinds, name) : NULL;
  if (!kind) return PyErr_Clear(), PURE;
  const Kind result = PyLong_AsLong(kind);
  Py_DECREF(kind);
  return result;
}

// `name` is a new reference, or NULL.
static Kind kind_named(PyObject *name) {
  const Kind kind = kind_of_module(name);
  Py_XDECREF(name);
  return kind;
}

static Kind kind_of_object(PyObject *object) {
  if (!object) return PURE;
  if (PyCFunction_Check(object)) {
    const PyCFunctionObject *function = (PyCFunctionObject *)object;
    return function->m_module ? kind_of_module(function->m_module)
                              : kind_of_object(function->m_self);
  }
  const bool is_method =
      Py_IS_TYPE(object, &PyMethodDescr_Type) || Py_IS_TYPE(object, &PyWrapperDescr_Type);
  PyTypeObject *type = is_method              ? PyDescr_TYPE(object)
                       : PyType_Check(object) ? (PyTypeObject *)object
                                              : Py_TYPE(object);
  Kind kind = PURE;
  for (; kind == PURE && type->tp_base; type = type->tp_base) {
    kind = kind_named(PyType_GetModuleName(type));
  }
  return kind;
}

static int visit(PyObject *part, void *Py_UNUSED(unused)) {
  return kind_of_object(part) == COMPILED;
}

// Whether it is compiled, or passes calls on to what is, as `partial`, `map` and bound methods do.
static bool is_compiled(PyObject *object) {
  const Kind kind = kind_of_object(object);
  if (!object || kind != PURE || PyType_Check(object)) return kind == COMPILED;
  const PyTypeObject *type = Py_TYPE(object);
  return (type->tp_call || PyIter_Check(object)) && PyObject_IS_GC(object) &&
         type->tp_traverse(object, visit, NULL);
}

static PyObject *operand(_PyInterpreterFrame *frame, int depth) {
  if (frame->stackpointer - frame->localsplus < depth) return NULL;
  const _PyStackRef reference = frame->stackpointer[-depth];
  if (PyStackRef_IsNull(reference) || PyStackRef_IsTaggedInt(reference)) return NULL;
  return PyStackRef_AsPyObjectBorrow(reference);
}

// A builtin such as `len`, `getattr` or `list` calls into its first argument.
static bool is_compiled_call(_PyInterpreterFrame *frame, int depth) {
  PyObject *function = operand(frame, depth);
  if (kind_of_object(function) == NUMPY) return false;
  return is_compiled(function) || (depth > 2 && is_compiled(operand(frame, depth - 2)));
}

// Whether the frame waits for a C function, constructor, property or operator of such a package.
static bool is_calling_compiled(_PyInterpreterFrame *frame) {
  const int count = frame->instr_ptr->op.arg;
  switch (_PyOpcode_Deopt[frame->instr_ptr->op.code]) {
  case CALL:
  case INSTRUMENTED_CALL:
    return is_compiled_call(frame, count + 2);
  case CALL_KW:
  case INSTRUMENTED_CALL_KW:
    return is_compiled_call(frame, count + 3);
  case CALL_FUNCTION_EX:
  case INSTRUMENTED_CALL_FUNCTION_EX:
    return is_compiled(operand(frame, 4));
  case LOAD_ATTR:
  case STORE_ATTR:
  case GET_ITER:
  case FOR_ITER:
  case UNPACK_SEQUENCE:
    return is_compiled(operand(frame, 1));
  case STORE_SUBSCR:
    return is_compiled(operand(frame, 2));
  case BINARY_SLICE:
    return is_compiled(operand(frame, 3));
  case BINARY_OP:
  case COMPARE_OP:
  case CONTAINS_OP:
    return is_compiled(operand(frame, 2)) || is_compiled(operand(frame, 1));
  default:
    return false;
  }
}

static bool find_caller(void) {
  static PyObject *name_key;
  if (!name_key && !(name_key = PyUnicode_InternFromString("__name__"))) return false;
  // A frame that called a Python function has no operands left.
  bool is_in_c = true;
  for (_PyInterpreterFrame *frame = PyThreadState_Get()->current_frame; frame;
       frame = frame->previous) {
    if (frame->owner >= FRAME_OWNED_BY_INTERPRETER) {
      is_in_c = true;
      continue;
    }
    if (frame == entered_from || (is_in_c && is_calling_compiled(frame))) return true;
    const Kind kind = kind_of_module(PyDict_GetItem(frame->f_globals, name_key));
    // The constants of NumPy's modules are for everyone, whoever imports them first.
    if (kind != NUMPY || frame->f_locals == frame->f_globals) return kind == COMPILED;
    is_in_c = false;
  }
  return false;
}

int npy_caller_is_compiled(void) {
  if (!module_kinds) return false;
  PyObject *pending = PyErr_GetRaisedException();
  const bool result = find_caller();
  PyErr_SetRaisedException(pending);
  return result;
}

PyObject *npy_set_module_kinds(PyObject *Py_UNUSED(module), PyObject *args) {
  if (!PyArg_ParseTuple(args, "OO", &module_kinds, &retry)) return NULL;
  Py_INCREF(args);
  Py_RETURN_NONE;
}

// The types of Cython's functions, of which each of its versions has two, and how they were called.
typedef struct Watched {
  PyTypeObject *type;
  ternaryfunc call;
  struct Watched *next;
} Watched;
static Watched *watched;

static PyObject *call_cython(PyObject *function, PyObject *args, PyObject *keywords) {
  const Watched *each = watched;
  while (!PyObject_TypeCheck(function, each->type)) each = each->next;
  // numpy.random may share the type.
  if (kind_named(PyObject_GetAttrString(function, "__module__")) != COMPILED) {
    return each->call(function, args, keywords);
  }
  _PyInterpreterFrame *before = entered_from;
  entered_from = PyThreadState_Get()->current_frame;
  PyObject *result = each->call(function, args, keywords);
  entered_from = before;
  if (result || !PyErr_ExceptionMatches(PyExc_ValueError)) return result;
  PyObject *error = PyErr_GetRaisedException();
  return PyObject_CallFunction(retry, "NkOOO", error, npy_last_exported, function, args,
                               keywords ? keywords : Py_None);
}

PyObject *npy_watch_calls(PyObject *Py_UNUSED(module), PyObject *object) {
  PyTypeObject *type = (PyTypeObject *)object;
  if (type->tp_call == call_cython) Py_RETURN_NONE;
  Watched *entry = malloc(sizeof *entry);
  if (!entry) return PyErr_NoMemory();
  // Newest first, so a subtype comes before its base.
  *entry = (Watched){(PyTypeObject *)Py_NewRef(type), type->tp_call, watched};
  watched = entry;
  type->tp_call = call_cython;
  type->tp_flags &= ~Py_TPFLAGS_HAVE_VECTORCALL;
  Py_RETURN_NONE;
}
