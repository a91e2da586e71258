// CPython's and NumPy's headers, as numpy_build/ has configured them.
#pragma once
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_API_VERSION
#define NPY_TARGET_VERSION NPY_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL array_api
#define PY_UFUNC_UNIQUE_SYMBOL ufunc_api
// module.c holds the two tables of functions.
#ifndef DEFINES_API_TABLES
#define NO_IMPORT
#endif
#include <numpy/arrayobject.h>
#include <numpy/ufuncobject.h>

// Private to NumPy, so the kernels are for one version of it.
#include <array_method.h>
#include <npy_fenv.h>

#include <stdbool.h>
#include <stdint.h>
