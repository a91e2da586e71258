// BLAS's products of two matrices.
#include "columns.h"
#include "product.h"

template <class T>
static void gemm(int m, int n, int k, T alpha, Operand<T> a, Operand<T> b, T beta, Matrix<T> c) {
  for (int j = 0; j < n; j++) rescale(m, beta, &c(0, j));
  add_product(WHOLE, m, n, k, alpha, a, b, c);
}

template <class T>
static void her2k(char side, char form, int n, int k, T alpha, Matrix<T> a, Matrix<T> b, T beta,
                  Matrix<T> c) {
  const bool is_upper = is(side, 'U');
  const Update update = is_upper ? UPPER_TRIANGLE : LOWER_TRIANGLE;
  const char other = is(form, 'N') ? 'C' : 'N';
  for (int j = 0; j < n; j++) rescale(is_upper ? j + 1 : n - j, beta, &c(is_upper ? 0 : j, j));
  add_product<T>(update, n, n, k, alpha, {a, form}, {b, other}, c);
  add_product<T>(update, n, n, k, conj(alpha), {b, form}, {a, other}, c);
  for (int j = 0; j < n; j++) c(j, j) = real(c(j, j));
}

template <class T> using Trmv = int(Letter, Letter, Letter, Int, T *, Int, T *, Int);
extern "C" Trmv<double> dtrmv_;
extern "C" Trmv<Complex> ztrmv_;

template <class T>
static void trmm(Trmv<T> trmv, char side, char half, char form, char diagonal, int m, int n,
                 T alpha, Matrix<T> a, Matrix<T> b) {
  const Operand<T> triangle = {a, form};
  const bool is_upper = is(half, 'U') == is(form, 'N');
  for (int done = 0; done < n; done++) {
    // In the order in which no column is needed after it has changed.
    const int j = is_upper ? n - 1 - done : done, first = is_upper ? 0 : j + 1;
    if (is(side, 'L')) {
      trmv(half, form, diagonal, m, a.data, a.step, &b(0, j), 1);
      rescale(m, alpha, &b(0, j));
    } else {
      rescale(m, is(diagonal, 'U') ? alpha : alpha * triangle(j, j), &b(0, j));
      const auto factor = [&](int l) { return alpha * triangle(first + l, j); };
      add_columns(m, n - 1 - done, b.from(0, first), factor, &b(0, j));
    }
  }
}

#define ROUTINES(T, gemm_, her2k_, trmm_, trmv_)                                                   \
  extern "C" int gemm_(Letter form_a, Letter form_b, Int m, Int n, Int k, T &alpha, T *a, Int lda, \
                       T *b, Int ldb, T &beta, T *c, Int ldc) {                                    \
    return gemm<T>(m, n, k, alpha, {{a, lda}, form_a}, {{b, ldb}, form_b}, beta, {c, ldc}), 0;     \
  }                                                                                                \
  extern "C" int her2k_(Letter half, Letter form, Int n, Int k, T &alpha, T *a, Int lda, T *b,     \
                        Int ldb, double &beta, T *c, Int ldc) {                                    \
    return her2k<T>(half, form, n, k, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}), 0;               \
  }                                                                                                \
  extern "C" int trmm_(Letter side, Letter half, Letter form, Letter diagonal, Int m, Int n,       \
                       T &alpha, T *a, Int lda, T *b, Int ldb) {                                   \
    return trmm<T>(trmv_, side, half, form, diagonal, m, n, alpha, {a, lda}, {b, ldb}), 0;         \
  }

ROUTINES(double, dgemm_, dsyr2k_, dtrmm_, dtrmv_)
ROUTINES(Complex, zgemm_, zher2k_, ztrmm_, ztrmv_)
