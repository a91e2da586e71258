// The files of this folder replace routines of lapack_lite, whose names and arguments they keep.
// np.linalg computes only in float64 and complex128, so T is double or Complex.
#pragma once
#pragma clang diagnostic error "-Wall"
#pragma clang diagnostic error "-Wextra"
#include <float.h>

#define INLINE static inline __attribute__((always_inline))
// V8 optimises a function for its next call, so long work is many calls of one of these.
#define OUTLINE static __attribute__((noinline))
#define UNROLLED _Pragma("clang loop unroll(full)")
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

// Fortran passes every argument by address, as C++ does a reference.
using Int = const int &;
using Letter = const char &;

INLINE bool is(char letter, char capital) { return (letter & ~32) == capital; }
INLINE int min(int a, int b) { return a < b ? a : b; }

struct Complex {
  double re, im;
  Complex() = default;
  Complex(double re, double im = 0) : re(re), im(im) {}
};

INLINE Complex operator-(Complex a) { return {-a.re, -a.im}; }
INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
INLINE Complex operator*(Complex a, double b) { return {a.re * b, a.im * b}; }
INLINE Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
INLINE bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }

// Smith's method, which squares neither part.
INLINE Complex operator/(Complex a, Complex b) {
  if (__builtin_fabs(b.re) < __builtin_fabs(b.im)) a = {a.im, -a.re}, b = {b.im, -b.re};
  const double ratio = b.im / b.re, divisor = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
}

INLINE double conj(double a) { return a; }
INLINE Complex conj(Complex a) { return {a.re, -a.im}; }
INLINE double real(double a) { return a; }
INLINE double real(Complex a) { return a.re; }
INLINE double imag(double) { return 0; }
INLINE double imag(Complex a) { return a.im; }
INLINE double square(double a) { return a * a; }
INLINE double square(Complex a) { return a.re * a.re + a.im * a.im; }

// What BLAS compares pivots by.
INLINE double magnitude(double a) { return __builtin_fabs(a); }
INLINE double magnitude(Complex a) { return __builtin_fabs(a.re) + __builtin_fabs(a.im); }

// sum + factor * x, rounded as the vector loops round it.
INLINE double plus_product(double sum, double factor, double x) { return sum + factor * x; }
INLINE Complex plus_product(Complex sum, Complex factor, Complex x) {
  return sum + x * factor.re + Complex(-x.im, x.re) * factor.im;
}

template <class T> INLINE void swap(T &a, T &b) {
  const T kept = a;
  a = b, b = kept;
}

template <class T> constexpr bool IS_COMPLEX = sizeof(T) == sizeof(Complex);
template <class T> constexpr int PARTS = sizeof(T) / sizeof(double);

// Two real numbers, or one complex.
typedef double Pair __attribute__((vector_size(16), aligned(8), may_alias));

INLINE Pair &pair_at(const void *address) { return *(Pair *)address; }
INLINE Pair twice(double a) { return Pair{a, a}; }
INLINE Pair swapped(Pair a) { return __builtin_shufflevector(a, a, 1, 0); }

// In column-major order.
template <class T> struct Matrix {
  T *data;
  int step;
  T &operator()(int row, int column) const { return data[row + column * step]; }
  Matrix from(int row, int column) const { return {&(*this)(row, column), step}; }
};

// A matrix to read, as it is ('N'), transposed ('T'), or conjugated too ('C').
template <class T> struct Operand {
  const T *data;
  int row_step, column_step;
  bool is_conjugated;
  Operand(Matrix<T> m, char form = 'N')
      : data(m.data), row_step(is(form, 'N') ? 1 : m.step), column_step(is(form, 'N') ? m.step : 1),
        is_conjugated(IS_COMPLEX<T> && is(form, 'C')) {}
  T operator()(int row, int column) const {
    const T value = data[row * row_step + column * column_step];
    return is_conjugated ? conj(value) : value;
  }
  Operand from(int row, int column) const {
    Operand rest = *this;
    rest.data += row * row_step + column * column_step;
    return rest;
  }
};
