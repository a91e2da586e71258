// linalg's solve and inv, which it always computes in float64: LU with partial pivoting, halved
// recursively so that nearly all the work is matrix products.
#include "matrix.h"
#include <stdlib.h>

// Below this, LAPACK's plain loops are as fast.
enum { SMALLEST = 24, LEAF = 8 };

// Row-major, with rows `width` apart.
typedef struct {
  double *data;
  intptr_t width;
} Dense;

INLINE double *at(Dense m, intptr_t row, intptr_t column) {
  return m.data + row * m.width + column;
}

INLINE Matrix part(Dense m, intptr_t row, intptr_t column) {
  return (Matrix){(char *)at(m, row, column), m.width * sizeof(double), sizeof(double)};
}

INLINE void subtract_multiple(double *restrict row, const double *restrict other, double factor,
                              intptr_t count) {
  for (intptr_t j = 0; j < count; j++) row[j] -= factor * other[j];
}

// Solves the rows from `first` of the `count` columns from `left`, with the triangle of that size
// on the diagonal: the lower one, whose diagonal is ones, or the upper one.
static void substitute(Dense m, bool is_upper, intptr_t first, intptr_t size, intptr_t left,
                       intptr_t count) {
  if (size > LEAF) {
    intptr_t half = size / 2, rest = size - half;
    intptr_t known = is_upper ? first + rest : first, unknown = is_upper ? first : first + half;
    substitute(m, is_upper, known, half, left, count);
    gemm(NPY_DOUBLE, SUBTRACT, part(m, unknown, known), part(m, known, left),
         part(m, unknown, left), rest, half, count);
    return substitute(m, is_upper, unknown, rest, left, count);
  }
  for (intptr_t done = 0; done < size; done++) {
    intptr_t i = is_upper ? first + size - 1 - done : first + done;
    double *row = at(m, i, left), diagonal = *at(m, i, i);
    for (intptr_t earlier = 0; earlier < done; earlier++) {
      intptr_t known = is_upper ? first + size - 1 - earlier : first + earlier;
      subtract_multiple(row, at(m, known, left), *at(m, i, known), count);
    }
    for (intptr_t j = 0; is_upper && j < count; j++) row[j] /= diagonal;
  }
}

// Factors `count` columns from the diagonal at `first`, swapping whole rows. False if singular.
static bool factor(Dense m, intptr_t rows, intptr_t first, intptr_t count) {
  if (count > LEAF) {
    intptr_t half = count / 2, middle = first + half;
    if (!factor(m, rows, first, half)) return false;
    substitute(m, false, first, half, middle, count - half);
    gemm(NPY_DOUBLE, SUBTRACT, part(m, middle, first), part(m, first, middle),
         part(m, middle, middle), rows - middle, half, count - half);
    return factor(m, rows, middle, count - half);
  }
  for (intptr_t j = first; j < first + count; j++) {
    intptr_t best = j;
    for (intptr_t i = j + 1; i < rows; i++) {
      if (__builtin_fabs(*at(m, i, j)) > __builtin_fabs(*at(m, best, j))) best = i;
    }
    double *restrict upper = at(m, j, 0), *restrict lower = at(m, best, 0), pivot = *at(m, best, j);
    if (pivot == 0) return false;
    for (intptr_t column = 0; best != j && column < m.width; column++) {
      double kept = upper[column];
      upper[column] = lower[column], lower[column] = kept;
    }
    for (intptr_t i = j + 1; i < rows; i++) {
      double multiple = *at(m, i, j) /= pivot;
      subtract_multiple(at(m, i, j + 1), at(m, j, j + 1), multiple, first + count - j - 1);
    }
  }
  return true;
}

static void copy(Matrix to, Matrix source, intptr_t rows, intptr_t columns) {
  for (intptr_t i = 0; i < rows; i++) {
    for (intptr_t j = 0; j < columns; j++) {
      *(double *)from(to, i, j).data = *(double *)from(source, i, j).data;
    }
  }
}

// Whether rounding may be all that keeps the matrix from being singular. LAPACK's order of
// operations then decides, since it finds equal rows where ours may not.
static bool is_nearly_singular(Dense m, intptr_t size) {
  double least = __builtin_inf(), most = 0;
  for (intptr_t i = 0; i < size; i++) {
    least = __builtin_fmin(least, __builtin_fabs(*at(m, i, i)));
    most = __builtin_fmax(most, __builtin_fabs(*at(m, i, i)));
  }
  return least <= most * 0x1p-40;
}

// LAPACK skips zeros, which is worth more than blocks when they are most of the matrix.
static bool is_sparse(Matrix a, intptr_t size) {
  intptr_t room = size * size / 8;
  for (intptr_t i = 0; i < size && room >= 0; i++) {
    for (intptr_t j = 0; j < size; j++) room -= *(double *)from(a, i, j).data != 0;
  }
  return room >= 0;
}

// Without `b.data`, the right-hand side is the identity.
static bool solve_one(Dense m, Matrix a, Matrix b, Matrix x, intptr_t size, intptr_t count) {
  copy(part(m, 0, 0), a, size, size);
  if (b.data) copy(part(m, 0, size), b, size, count);
  for (intptr_t i = 0; !b.data && i < size; i++) {
    for (intptr_t j = 0; j < size; j++) *at(m, i, size + j) = i == j;
  }
  if (!factor(m, size, 0, size) || is_nearly_singular(m, size)) return false;
  substitute(m, false, 0, size, size, count);
  substitute(m, true, 0, size, size, count);
  if (specials_in(NPY_DOUBLE, (char *)m.data, size * m.width, sizeof(double))) return false;
  copy(x, part(m, 0, size), size, count);
  return true;
}

// NumPy's loop gets whatever is small, sparse, singular, not finite or too large for the heap.
static void solve_stack(Matrix a, Matrix b, Matrix x, intptr_t count, LOOP_PARAMETERS) {
  const intptr_t size = sizes[1];
  Dense m = {NULL, size + count};
  bool fits = (double)size * m.width * sizeof(double) < 0x1p31;
  if (size >= SMALLEST && count && *sizes && fits && !is_sparse(a, size)) {
    m.data = malloc(size * m.width * sizeof(double));
  }
  bool is_solved = m.data;
  for (intptr_t i = 0; is_solved && i < *sizes; i++) {
    is_solved = solve_one(m, a, b, x, size, count);
    a.data += steps[0], x.data += steps[loop->inputs];
    if (b.data) b.data += steps[1];
  }
  free(m.data);
  if (!is_solved) run_original(LOOP_ARGUMENTS);
}

LOOP(solve_f64) {
  solve_stack((Matrix){args[0], steps[3], steps[4]}, (Matrix){args[1], steps[5], steps[6]},
              (Matrix){args[2], steps[7], steps[8]}, sizes[2], LOOP_ARGUMENTS);
}

LOOP(solve1_f64) {
  solve_stack((Matrix){args[0], steps[3], steps[4]}, (Matrix){args[1], steps[5], 0},
              (Matrix){args[2], steps[6], 0}, 1, LOOP_ARGUMENTS);
}

LOOP(inv_f64) {
  solve_stack((Matrix){args[0], steps[2], steps[3]}, (Matrix){0},
              (Matrix){args[1], steps[4], steps[5]}, sizes[1], LOOP_ARGUMENTS);
}
