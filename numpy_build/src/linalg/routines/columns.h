// The loops over contiguous columns.
#pragma once
#include "numbers.h"

template <class T, int N> OUTLINE void add_few(int rows, Matrix<T> a, const T *factors, T *y) {
  Pair straight[N], crossed[N];
  UNROLLED for (int j = 0; j < N; j++) {
    straight[j] = twice(real(factors[j])), crossed[j] = Pair{-imag(factors[j]), imag(factors[j])};
  }
  constexpr int LANES = 2 / PARTS<T>;
  const auto add = [&](int i) __attribute__((always_inline)) {
    Pair sum = pair_at(y + i);
    UNROLLED for (int j = 0; j < N; j++) {
      const Pair x = pair_at(&a(i, j));
      sum += straight[j] * x;
      if (IS_COMPLEX<T>) sum += crossed[j] * swapped(x);
    }
    pair_at(y + i) = sum;
  };
  int i = 0;
  ROLLED for (; i + 2 * LANES <= rows; i += 2 * LANES) add(i), add(i + LANES);
  ROLLED for (; i < rows; i++) {
    UNROLLED for (int j = 0; j < N; j++) y[i] = plus_product(y[i], factors[j], a(i, j));
  }
}

template <class T> INLINE void add_multiple(int rows, T factor, T *x, T *y) {
  if (rows >= 8) return add_few<T, 1>(rows, {x, 0}, &factor, y);
  ROLLED for (int i = 0; i < rows; i++) y[i] = plus_product(y[i], factor, x[i]);
}

// Adds each column j of a, times factor(j), to y, in order.
template <class T, class Factor>
INLINE void add_columns(int rows, int columns, Matrix<T> a, Factor factor, T *y) {
  int j = 0;
  ROLLED for (; j + 4 <= columns; j += 4) {
    const T factors[] = {factor(j), factor(j + 1), factor(j + 2), factor(j + 3)};
    add_few<T, 4>(rows, a.from(0, j), factors, y);
  }
  ROLLED for (; j < columns; j++) add_multiple<T>(rows, factor(j), &a(0, j), y);
}

template <class T, int N>
OUTLINE void dot_few(int rows, Matrix<T> a, bool is_conjugated, const T *x, T *dots) {
  // The second sum is of the crossed products, or of every other pair of real numbers.
  Pair first[N] = {}, second[N] = {};
  constexpr int STEP = IS_COMPLEX<T> ? 1 : 4;
  int i = 0;
  ROLLED for (; i + STEP <= rows; i += STEP) {
    const Pair one = pair_at(x + i), other = IS_COMPLEX<T> ? swapped(one) : pair_at(x + i + 2);
    UNROLLED for (int j = 0; j < N; j++) {
      first[j] += pair_at(&a(i, j)) * one;
      second[j] += pair_at(&a(i + STEP / 2, j)) * other;
    }
  }
  UNROLLED for (int j = 0; j < N; j++) {
    const Pair p = first[j], q = second[j];
    if constexpr (IS_COMPLEX<T>) {
      dots[j] = is_conjugated ? T(p[0] + p[1], q[0] - q[1]) : T(p[0] - p[1], q[0] + q[1]);
    } else {
      dots[j] = (p + q)[0] + (p + q)[1];
    }
  }
  ROLLED for (; i < rows; i++) {
    UNROLLED for (int j = 0; j < N; j++) dots[j] = dots[j] + a(i, j) * x[i];
  }
}

// Calls take(j, dot) with the dot product of x and each column j of a.
template <class T, class Take>
INLINE void dot_columns(int rows, int columns, Matrix<T> a, bool is_conjugated, T *x, Take take) {
  T dots[4];
  int j = 0;
  ROLLED for (; j + 4 <= columns; j += 4) {
    dot_few<T, 4>(rows, a.from(0, j), is_conjugated, x, dots);
    UNROLLED for (int i = 0; i < 4; i++) take(j + i, dots[i]);
  }
  ROLLED for (; j < columns; j++) {
    dot_few<T, 1>(rows, a.from(0, j), is_conjugated, x, dots);
    take(j, dots[0]);
  }
}

// As BLAS treats what it adds to: a factor of 0 clears even a NaN.
template <class T> INLINE void rescale(int count, T factor, T *x, int step = 1) {
  if (factor == 1) return;
  if (factor == 0) {
    ROLLED for (int i = 0; i < count; i++) x[i * step] = 0;
  } else {
    for (int i = 0; i < count; i++) x[i * step] = x[i * step] * factor;
  }
}
