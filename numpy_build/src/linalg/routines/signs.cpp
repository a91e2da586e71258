// What decides the signs and the order of eigenvectors and singular vectors. lapack_lite is LAPACK
// 3.2 in C, and a desktop has 3.12 in Fortran.
#include "numbers.h"

#define d_sign numpy_lapack_lite_d_sign
#define fabs __builtin_fabs
#define fmax __builtin_fmax
#define fmin __builtin_fmin

// Fortran's SIGN tells -0 from 0.
extern "C" double d_sign(const double &size, const double &sign) {
  return __builtin_copysign(size, sign);
}

// Since 3.10, a rotation's cosine is never negative, and r has the sign of f.
extern "C" int dlartg_(const double *first, const double *second, double &c, double &s, double &r) {
  const double f = *first, g = *second;
  if (g == 0) return c = 1, s = 0, r = f, 0;
  if (f == 0) return c = 0, s = d_sign(1, g), r = fabs(g), 0;
  const double size = fabs(f) + fabs(g);
  const double scale = size > 0x1p500 ? 0x1p-600 : size < 0x1p-500 ? 0x1p600 : 1;
  const double x = f * scale, y = g * scale, length = d_sign(__builtin_sqrt(x * x + y * y), f);
  c = x / length, s = y / length, r = scale == 1 ? length : length / scale;
  return 0;
}

template <class T> using Norm = double(Int, T *, Int);
extern "C" Norm<double> dnrm2_;
extern "C" Norm<Complex> dznrm2_;

// Moves rows, and then columns, that hold an eigenvalue alone out of the range from low to high.
// Since 3.11, a search goes on from where it found one.
template <class T> static void isolate(int n, Matrix<T> a, int &low, int &high, double *origins) {
  const auto is_alone = [&](int i, const T *line, int step) {
    for (int l = low; l <= high; l++) {
      if (l != i && !(line[l * step] == 0)) return false;
    }
    return true;
  };
  const auto move = [&](int from, int to) {
    origins[to] = from + 1;
    for (int l = 0; l <= high; l++) swap(a(l, from), a(l, to));
    for (int l = low; l < n; l++) swap(a(from, l), a(to, l));
  };
  for (int before = n; before != high;) {
    for (int i = before = high; i >= 0 && high > 0; i--) {
      if (is_alone(i, &a(i, 0), a.step)) move(i, high), high--;
    }
  }
  for (int before = -1; before != low && high > 0;) {
    for (int j = before = low; j <= high; j++) {
      if (is_alone(j, &a(0, j), 1)) move(j, low), low++;
    }
  }
}

template <class T> static double largest(int count, const T *x, int step) {
  double most = 0;
  for (int i = 0; i < count; i++) most = fmax(most, magnitude(x[i * step]));
  return most;
}

// Scales each row against its column by a power of two. Since 3.5, by their Euclidean norms.
template <class T>
static void balance(Norm<T> norm, int n, Matrix<T> a, int low, int high, double *scales) {
  constexpr double TINY = 2 * DBL_MIN / DBL_EPSILON, VAST = 1 / TINY;
  for (int i = low; i <= high; i++) scales[i] = 1;
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (int i = low; i <= high; i++) {
      const double column = norm(high - low + 1, &a(low, i), 1);
      const double row = norm(high - low + 1, &a(i, low), a.step);
      if (!(column > 0 && row > 0)) continue;
      const double in_column = largest(high + 1, &a(0, i), 1);
      const double in_row = largest(n - low, &a(i, low), a.step);
      const auto is_safe = [&](double f, double growing, double shrinking) {
        return f < VAST && growing * f < VAST && shrinking / f > TINY;
      };
      double up = 1, down = 1;
      while (column * up < row / up / 2 &&
             is_safe(up, fmax(column, in_column), fmin(row / 2, in_row))) {
        up *= 2;
      }
      while (up == 1 && column / down / 2 >= row * down &&
             is_safe(down, fmax(row, in_row), fmin(column / 2, in_column))) {
        down *= 2;
      }
      const double f = up / down, total = scales[i] * f;
      const bool gains = column * f + row / f < 0.95 * (column + row);
      if (!gains || total <= TINY / 2 || total >= VAST * 2) continue;
      scales[i] = total, has_changed = true;
      for (int l = low; l < n; l++) a(i, l) = a(i, l) * (1 / f);
      for (int l = 0; l <= high; l++) a(l, i) = a(l, i) * f;
    }
  }
}

// Its one caller, the eigenvalue driver, asks for both steps, and has a matrix that is not empty.
#define GEBAL(T, gebal_, norm)                                                                     \
  extern "C" int gebal_(Letter, Int n, T *a, Int lda, int &ilo, int &ihi, double *scales,          \
                        int &info) {                                                               \
    int low = 0, high = n - 1;                                                                     \
    isolate<T>(n, {a, lda}, low, high, scales);                                                    \
    balance<T>(norm, n, {a, lda}, low, high, scales);                                              \
    return ilo = low + 1, ihi = high + 1, info = 0;                                                \
  }

GEBAL(double, dgebal_, dnrm2_)
GEBAL(Complex, zgebal_, dznrm2_)
