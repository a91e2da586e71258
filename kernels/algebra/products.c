// NumPy's ways to a product: matmul and its kin, and a dtype's own dot function.
#include "matrix.h"

static int specials_in_matrix(int type, Matrix m, intptr_t rows, intptr_t columns) {
  if (columns == 1 || (rows > 1 && __builtin_labs(m.row_step) < __builtin_labs(m.column_step))) {
    intptr_t were_rows = rows;
    m = transposed(m), rows = columns, columns = were_rows;
  }
  if (m.row_step == columns * m.column_step) columns *= rows, rows = 1;
  int found = 0;
  for (intptr_t i = 0; i < rows; i++) {
    found |= specials_in(type, from(m, i, 0).data, columns, m.column_step);
  }
  return found;
}

// Row by row, so that a NaN passing through one sample does not hide a fault in another.
static void check(int type, Matrix a, Matrix b, Matrix c, intptr_t m, intptr_t k, intptr_t n) {
  if (!specials_in_matrix(type, c, m, n)) return;
  const int in_b = specials_in_matrix(type, b, k, n);
  for (intptr_t i = 0; i < m; i++) {
    int results = specials_in(type, from(c, i, 0).data, n, c.column_step);
    if (!results) continue;
    flag(faults_of_sum(in_b | specials_in(type, from(a, i, 0).data, k, a.column_step), results));
  }
}

// Where setting up would cost more than the sums. Gives whether all results are finite.
INLINE bool multiply_plainly(int type, Matrix a, Matrix b, Matrix c, intptr_t m, intptr_t k,
                             intptr_t n) {
  const int size = size_of(type);
  Vector odd = ZEROS;
  ROLLED for (intptr_t i = 0; i < m; i++) {
    ROLLED for (intptr_t j = 0; j < n; j++) {
      const char *x = from(a, i, 0).data, *y = from(b, 0, j).data;
      Vector sum = ZEROS;
      ROLLED for (intptr_t left = k; left > 0; left--, x += a.column_step, y += b.row_step) {
        sum = plus(type, sum, times(type, load_in_all_lanes(size, x), load_in_all_lanes(size, y)));
      }
      store_first_lane(size, from(c, i, j).data, sum);
      odd |= unless_finite(size, sum);
    }
  }
  return !any(odd);
}

INLINE void multiply_reals(int type, Matrix a, Matrix b, Matrix c, intptr_t m, intptr_t k,
                           intptr_t n) {
  const int size = size_of(type);
  bool has_long_rows = (m == 1 && b.column_step == size) || (n == 1 && a.row_step == size);
  if (k < 16 && (m * n <= 16 || ((m == 1 || n == 1) && !has_long_rows))) {
    if (multiply_plainly(type, a, b, c, m, k, n)) return;
  } else if (n == 1) {
    gemv(type, b.data, b.row_step, transposed(a), c.data, c.row_step, k, m);
  } else if (m == 1 || m * n <= 16) {
    for (intptr_t i = 0; i < m; i++) {
      gemv(type, from(a, i, 0).data, a.column_step, b, from(c, i, 0).data, c.column_step, k, n);
    }
  } else {
    gemm(type, SET, a, b, c, m, k, n);
  }
  check(type, a, b, c, m, k, n);
}

static void multiply_complex(int type, Matrix a, Matrix b, Matrix c, intptr_t m, intptr_t k,
                             intptr_t n) {
  const int part = type == NPY_CFLOAT ? NPY_FLOAT : NPY_DOUBLE, size = size_of(part);
  Matrix a_imag = a, b_imag = b, c_imag = c;
  a_imag.data += size, b_imag.data += size, c_imag.data += size;
  gemm(part, SET, a, b, c, m, k, n);
  gemm(part, SUBTRACT, a_imag, b_imag, c, m, k, n);
  gemm(part, SET, a, b_imag, c_imag, m, k, n);
  gemm(part, ADD, a_imag, b, c_imag, m, k, n);
}

// `a`, `b` and `c` are the first of a stack, whose size and steps are the first of the loop's.
static void multiply_stack(Matrix a, Matrix b, Matrix c, intptr_t m, intptr_t k, intptr_t n,
                           LOOP_PARAMETERS) {
  const int type = loop->types[0];
  if (!m || !k || !n) return run_original(LOOP_ARGUMENTS);
  bool is_ours = type <= NPY_DOUBLE || (type != NPY_HALF && m >= 8 && k >= 8 && n >= 8);
  if (!is_ours) run_original(LOOP_ARGUMENTS);
  for (intptr_t i = 0; i < *sizes;
       i++, a.data += steps[0], b.data += steps[1], c.data += steps[2]) {
    if (type == NPY_FLOAT)
      multiply_reals(NPY_FLOAT, a, b, c, m, k, n);
    else if (type == NPY_DOUBLE)
      multiply_reals(NPY_DOUBLE, a, b, c, m, k, n);
    else if (type < NPY_FLOAT)
      multiply_integers(size_of(type), a, b, c, m, k, n);
    else {
      if (is_ours) multiply_complex(type, a, b, c, m, k, n);
      check(type, a, b, c, m, k, n);
    }
  }
}

#define OPERAND(index, row_step, column_step) ((Matrix){args[index], row_step, column_step})

LOOP(matmul) {
  multiply_stack(OPERAND(0, steps[3], steps[4]), OPERAND(1, steps[5], steps[6]),
                 OPERAND(2, steps[7], steps[8]), sizes[1], sizes[2], sizes[3], LOOP_ARGUMENTS);
}

LOOP(matvec) {
  multiply_stack(OPERAND(0, steps[3], steps[4]), OPERAND(1, steps[5], 0), OPERAND(2, steps[6], 0),
                 sizes[1], sizes[2], 1, LOOP_ARGUMENTS);
}

LOOP(vecmat) {
  multiply_stack(OPERAND(0, 0, steps[3]), OPERAND(1, steps[4], steps[5]), OPERAND(2, 0, steps[6]),
                 1, sizes[1], sizes[2], LOOP_ARGUMENTS);
}

LOOP(vecdot) {
  multiply_stack(OPERAND(0, 0, steps[3]), OPERAND(1, steps[4], 0), OPERAND(2, 0, 0), 1, sizes[1], 1,
                 LOOP_ARGUMENTS);
}

#define DOT_FUNCTION(name, type, Real)                                                             \
  static void name(char *a, intptr_t a_step, char *b, intptr_t b_step, Real *out, intptr_t count,  \
                   void *array UNUSED) {                                                           \
    Real sum = 0;                                                                                  \
    if (count >= 16)                                                                               \
      sum = dot(type, a, a_step, b, b_step, count);                                                \
    else                                                                                           \
      for (int i = 0; i < count; i++)                                                              \
        sum += *(Real *)(a + i * a_step) * *(Real *)(b + i * b_step);                              \
    *out = sum;                                                                                    \
    if (__builtin_isfinite(sum)) return;                                                           \
    int inputs = specials_in(type, a, count, a_step) | specials_in(type, b, count, b_step);        \
    flag(faults_of_sum(inputs, sum == sum ? HAS_INFINITY : HAS_NAN));                              \
  }                                                                                                \
  REGISTER(name)

DOT_FUNCTION(dot_f32, NPY_FLOAT, float)
DOT_FUNCTION(dot_f64, NPY_DOUBLE, double)
