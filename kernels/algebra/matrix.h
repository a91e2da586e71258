// Products of matrices with any strides.
#pragma once
#include "../faults.h"

typedef struct {
  char *data;
  intptr_t row_step, column_step;
} Matrix;

INLINE Matrix from(Matrix m, intptr_t row, intptr_t column) {
  m.data += row * m.row_step + column * m.column_step;
  return m;
}

INLINE Matrix transposed(Matrix m) { return (Matrix){m.data, m.column_step, m.row_step}; }

INLINE Vector plus(int type, Vector a, Vector b) {
  return type == NPY_LONG ? a + b : REAL(size_of(type), add, a, b);
}

INLINE Vector minus(int type, Vector a, Vector b) {
  return type == NPY_LONG ? a - b : REAL(size_of(type), sub, a, b);
}

INLINE Vector times(int type, Vector a, Vector b) {
  return type == NPY_LONG ? a * b : REAL(size_of(type), mul, a, b);
}

typedef enum { SET, ADD, SUBTRACT } Update;

// Updates c (m by n) with a (m by k) times b (k by n). No size may be 0. With
// NPY_LONGLONG, c is float64, and so is the arithmetic.
void gemm(int type, Update update, Matrix a, Matrix b, Matrix c, intptr_t m, intptr_t k,
          intptr_t n);

void multiply_integers(int size, Matrix a, Matrix b, Matrix c, intptr_t m, intptr_t k, intptr_t n);

// Floats only. Long sums go through float64.
double dot(int type, const char *a, intptr_t a_step, const char *b, intptr_t b_step,
           intptr_t count);

// Floats only. Sets `out` to the n dot products of `vector` with the columns of m (k by n).
void gemv(int type, const char *vector, intptr_t step, Matrix m, char *out, intptr_t out_step,
          intptr_t k, intptr_t n);

INLINE void store_real(int type, char *out, double value) {
  if (type == NPY_FLOAT)
    *(float *)out = value;
  else
    *(double *)out = value;
}
