// BLAS's routines on vectors. Only `copy` is ever given a negative step.
#include "columns.h"

// Calls use(first, count, piece) for contiguous pieces of x, or of a copy.
template <bool IS_WRITTEN, class T, class Use>
INLINE void in_pieces(int n, T *x, int step, Use use) {
  T copy[512];
  const int length = step == 1 ? n : 512;
  for (int first = 0; first < n; first += length, x += length * step) {
    const int count = min(length, n - first);
    ROLLED for (int i = 0; step != 1 && i < count; i++) copy[i] = x[i * step];
    use(first, count, step == 1 ? x : copy);
    ROLLED for (int i = 0; IS_WRITTEN && step != 1 && i < count; i++) x[i * step] = copy[i];
  }
}

template <class T>
static void gemv(char form, int m, int n, T alpha, Matrix<T> a, T *x, int x_step, T beta, T *y,
                 int y_step) {
  if (m <= 0 || n <= 0) return;
  rescale(is(form, 'N') ? m : n, beta, y, y_step);
  if (is(form, 'N')) {
    in_pieces<true>(m, y, y_step, [&](int first, int count, T *piece) {
      add_columns(count, n, a.from(first, 0), [&](int j) { return alpha * x[j * x_step]; }, piece);
    });
  } else {
    in_pieces<false>(m, x, x_step, [&](int first, int count, T *piece) {
      dot_columns(count, n, a.from(first, 0), is(form, 'C'), piece,
                  [&](int j, T dot) { y[j * y_step] = y[j * y_step] + alpha * dot; });
    });
  }
}

template <class T>
static void ger(int m, int n, T alpha, T *x, int x_step, T *y, int y_step, Matrix<T> a) {
  in_pieces<false>(m, x, x_step, [&](int first, int count, T *piece) {
    for (int j = 0; j < n; j++) {
      if (y[j * y_step] == 0) continue;
      add_multiple(count, alpha * conj(y[j * y_step]), piece, &a(first, j));
    }
  });
}

// Both vectors are contiguous wherever LAPACK calls this, or the next.
template <class T> static void hemv(char half, int n, T alpha, Matrix<T> a, T *x, T beta, T *y) {
  const bool is_upper = is(half, 'U');
  rescale(n, beta, y);
  for (int left = 0; left < n; left += 4) {
    const int columns = min(4, n - left), end = left + columns;
    for (int j = left; j < end; j++) {
      const T factor = alpha * x[j];
      T sum = x[j] * real(a(j, j));
      ROLLED for (int i = is_upper ? left : j + 1; i < (is_upper ? j : end); i++) {
        y[i] = y[i] + factor * a(i, j), sum = sum + conj(a(i, j)) * x[i];
      }
      y[j] = y[j] + alpha * sum;
    }
    const int top = is_upper ? 0 : end, rows = is_upper ? left : n - end;
    if (!rows) continue;
    const Matrix<T> rest = a.from(top, left);
    add_columns(rows, columns, rest, [&](int j) { return alpha * x[left + j]; }, y + top);
    dot_columns(rows, columns, rest, true, x + top,
                [&](int j, T dot) { y[left + j] = y[left + j] + alpha * dot; });
  }
}

template <class T> static void her2(char half, int n, T alpha, T *x, T *y, Matrix<T> a) {
  for (int j = 0; j < n; j++) {
    const int top = is(half, 'U') ? 0 : j, rows = is(half, 'U') ? j + 1 : n - j;
    add_multiple(rows, alpha * conj(y[j]), x + top, &a(top, j));
    add_multiple(rows, conj(alpha * x[j]), y + top, &a(top, j));
    a(j, j) = real(a(j, j));
  }
}

template <class T> static double nrm2(int n, T *x, int step) {
  const auto sum_of_squares = [&](double scale) {
    double sum = 0;
    ROLLED for (int i = 0; i < n; i++) sum += square(x[i * step] * scale);
    return sum;
  };
  double sum;
  if (step == 1 && n >= 8) {
    dot_few<double, 1>(n * PARTS<T>, {(double *)x, 0}, false, (double *)x, &sum);
  } else {
    sum = sum_of_squares(1);
  }
  if (sum > 0x1p-900 && sum <= DBL_MAX) return __builtin_sqrt(sum);
  const double scale = sum > 1 ? 0x1p-600 : 0x1p600;
  return __builtin_sqrt(sum_of_squares(scale)) / scale;
}

template <class T> static void copy(int n, const T *x, int x_step, T *y, int y_step) {
  if (x_step < 0) x += (1 - n) * x_step;
  if (y_step < 0) y += (1 - n) * y_step;
  _Pragma("clang loop unroll_count(4) vectorize(disable)") for (; n > 0; n--) {
    *y = *x, x += x_step, y += y_step;
  }
}

#define ROUTINES(T, copy_, gemv_, ger_, hemv_, her2_, nrm2_)                                       \
  extern "C" int copy_(Int n, T *x, Int x_step, T *y, Int y_step) {                                \
    return copy(n, x, x_step, y, y_step), 0;                                                       \
  }                                                                                                \
  extern "C" int gemv_(Letter form, Int m, Int n, T &alpha, T *a, Int lda, T *x, Int x_step,       \
                       T &beta, T *y, Int y_step) {                                                \
    return gemv<T>(form, m, n, alpha, {a, lda}, x, x_step, beta, y, y_step), 0;                    \
  }                                                                                                \
  extern "C" int ger_(Int m, Int n, T &alpha, T *x, Int x_step, T *y, Int y_step, T *a, Int lda) { \
    return ger<T>(m, n, alpha, x, x_step, y, y_step, {a, lda}), 0;                                 \
  }                                                                                                \
  extern "C" int hemv_(Letter half, Int n, T &alpha, T *a, Int lda, T *x, Int, T &beta, T *y,      \
                       Int) {                                                                      \
    return hemv<T>(half, n, alpha, {a, lda}, x, beta, y), 0;                                       \
  }                                                                                                \
  extern "C" int her2_(Letter half, Int n, T &alpha, T *x, Int, T *y, Int, T *a, Int lda) {        \
    return her2<T>(half, n, alpha, x, y, {a, lda}), 0;                                             \
  }                                                                                                \
  extern "C" double nrm2_(Int n, T *x, Int step) { return nrm2(n, x, step); }

ROUTINES(double, dcopy_, dgemv_, dger_, dsymv_, dsyr2_, dnrm2_)
ROUTINES(Complex, zcopy_, zgemv_, zgerc_, zhemv_, zher2_, dznrm2_)
