// LU and Cholesky factors of square matrices, halved recursively so that nearly all the work is
// matrix products.
#include "columns.h"
#include "product.h"

enum { LEAF = 8 };

// A whole number of the product's tiles.
INLINE int half_of(int count) { return (count / 2 + 3) & ~3; }

template <class T>
INLINE void subtract_product(int m, int n, int k, Matrix<T> a, Matrix<T> b, Matrix<T> c) {
  add_product<T>(TERM_BY_TERM, m, n, k, -1, a, b, c);
}

// With ones on the diagonal. The solution replaces b.
template <class T> static void solve_lower(int n, int columns, Matrix<T> a, Matrix<T> b) {
  if (n > LEAF) {
    const int half = half_of(n);
    solve_lower(half, columns, a, b);
    subtract_product(n - half, columns, half, a.from(half, 0), b, b.from(half, 0));
    return solve_lower(n - half, columns, a.from(half, half), b.from(half, 0));
  }
  for (T *x = b.data; columns > 0; columns--, x += b.step) {
    ROLLED for (int i = 1; i < n; i++) {
      T rest = x[i];
      ROLLED for (int l = 0; l < i; l++) rest = plus_product(rest, -x[l], a(i, l));
      x[i] = rest;
    }
  }
}

template <class T> static void solve_upper(int n, int columns, Matrix<T> a, Matrix<T> b) {
  if (n > LEAF) {
    const int half = half_of(n);
    solve_upper(n - half, columns, a.from(half, half), b.from(half, 0));
    subtract_product(half, columns, n - half, a.from(0, half), b.from(half, 0), b);
    return solve_upper(half, columns, a, b);
  }
  // Row by row, so that no division waits for the one before.
  for (int i = n - 1; i >= 0; i--) {
    ROLLED for (int j = 0; j < columns; j++) {
      T rest = b(i, j);
      ROLLED for (int l = n - 1; l > i; l--) rest = plus_product(rest, -b(l, j), a(i, l));
      b(i, j) = rest / a(i, i);
    }
  }
}

// Pivots count from 1.
template <class T>
static void swap_rows(int first, int end, const int *pivots, int columns, Matrix<T> a) {
  for (T *x = a.data; columns > 0; columns--, x += a.step) {
    ROLLED for (int i = first; i < end; i++) swap(x[i], x[pivots[i] - 1]);
  }
}

// A NaN counts as the largest, or it could leave a zero to be the pivot.
template <class T> INLINE int largest_of(int count, const T *x) {
  int best = 0;
  double most = 0;
  ROLLED for (int i = 0; i < count; i++) {
    const double size = magnitude(x[i]);
    if (size <= most) continue;
    if (size != size) return i;
    best = i, most = size;
  }
  return best;
}

// Factors the columns from `first` to `end`. Gives 0, or the number of a column that has no pivot.
template <class T> static int factor_lu(int n, int first, int end, Matrix<T> a, int *pivots) {
  if (end - first > LEAF) {
    const int half = half_of(end - first), middle = first + half, rest = end - middle;
    if (const int singular = factor_lu(n, first, middle, a, pivots)) return singular;
    swap_rows(first, middle, pivots, rest, a.from(0, middle));
    solve_lower(half, rest, a.from(first, first), a.from(first, middle));
    subtract_product(n - middle, rest, half, a.from(middle, first), a.from(first, middle),
                     a.from(middle, middle));
    if (const int singular = factor_lu(n, middle, end, a, pivots)) return singular;
    return swap_rows(middle, end, pivots, half, a.from(0, first)), 0;
  }
  for (int j = first; j < end; j++) {
    const int best = j + largest_of(n - j, &a(j, j)), rows = n - j - 1;
    const T pivot = a(best, j);
    if (pivot == 0) return j + 1;
    pivots[j] = best + 1;
    ROLLED for (int l = first; l < end; l++) swap(a(j, l), a(best, l));
    T *below = &a(j + 1, j);
    if (magnitude(pivot) >= DBL_MIN) {
      const T reciprocal = T(1) / pivot;
      for (int i = 0; i < rows; i++) below[i] = below[i] * reciprocal;
    } else {
      ROLLED for (int i = 0; i < rows; i++) below[i] = below[i] / pivot;
    }
    for (int l = j + 1; l < end; l++) add_multiple(rows, -a(j, l), below, &a(j + 1, l));
  }
  return 0;
}

template <class T> static int gesv(int n, int columns, Matrix<T> a, int *pivots, Matrix<T> b) {
  if (const int singular = factor_lu(n, 0, n, a, pivots)) return singular;
  swap_rows(0, n, pivots, columns, b);
  solve_lower(n, columns, a, b);
  solve_upper(n, columns, a, b);
  return 0;
}

// Gives whether the matrix is positive definite. As on a desktop, a NaN only passes through.
template <class T> static bool factor_cholesky(int rows, int columns, Matrix<T> a) {
  if (columns > LEAF) {
    const int half = half_of(columns);
    if (!factor_cholesky(rows, half, a)) return false;
    const Matrix<T> below = a.from(half, 0), rest = a.from(half, half);
    add_product<T>(LOWER_TRIANGLE, rows - half, columns - half, half, -1, below, {below, 'C'},
                   rest);
    return factor_cholesky(rows - half, columns - half, rest);
  }
  for (int j = 0; j < columns; j++) {
    T *column = &a(j, j);
    add_columns(rows - j, j, a.from(j, 0), [&](int l) { return -conj(a(j, l)); }, column);
    if (real(*column) <= 0) return false;
    const double root = __builtin_sqrt(real(*column)), reciprocal = 1 / root;
    *column = root;
    for (int i = 1; i < rows - j; i++) column[i] = column[i] * reciprocal;
  }
  return true;
}

template <class T> static void transpose(int n, Matrix<T> a) {
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < j; i++) swap(a(i, j), a(j, i));
  }
}

template <class T> static int potrf(char half, int n, Matrix<T> a) {
  if (is(half, 'U')) transpose(n, a);
  const bool is_definite = factor_cholesky(n, n, a);
  if (is(half, 'U')) transpose(n, a);
  return !is_definite;
}

#define ROUTINES(T, getrf_, gesv_, potrf_)                                                         \
  extern "C" int getrf_(Int, Int n, T *a, Int lda, int *pivots, int &info) {                       \
    return info = factor_lu<T>(n, 0, n, {a, lda}, pivots), 0;                                      \
  }                                                                                                \
  extern "C" int gesv_(Int n, Int columns, T *a, Int lda, int *pivots, T *b, Int ldb, int &info) { \
    return info = gesv<T>(n, columns, {a, lda}, pivots, {b, ldb}), 0;                              \
  }                                                                                                \
  extern "C" int potrf_(Letter half, Int n, T *a, Int lda, int &info) {                            \
    return info = potrf<T>(half, n, {a, lda}), 0;                                                  \
  }

ROUTINES(double, dgetrf_, dgesv_, dpotrf_)
ROUTINES(Complex, zgetrf_, zgesv_, zpotrf_)
