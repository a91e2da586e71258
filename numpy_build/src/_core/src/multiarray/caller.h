// Packages with compiled code were built for 32-bit indices, so NumPy must know who is calling.
#pragma once
#include <Python.h>

int npy_caller_is_compiled(void);

// Only ever compared: the array that last gave out its buffer.
extern void *npy_last_exported;

// What py_src/mstensor/bridge/compiled_packages.py calls.
PyObject *npy_set_module_kinds(PyObject *module, PyObject *args);
PyObject *npy_watch_calls(PyObject *module, PyObject *type);
