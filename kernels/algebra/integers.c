// Products of integers of 4 or 8 bytes. They wrap, so the sign of the type makes no difference.
#include "matrix.h"

INLINE uint64_t integer_at(int size, const char *element) {
  return size == 4 ? *(const uint32_t *)element : *(const uint64_t *)element;
}

// The first `width` results of the first row.
INLINE void add_up(int size, int width, Matrix a, Matrix b, Matrix c, intptr_t k) {
  uint64_t sums[4] = {0};
  ROLLED for (; k > 0; k--, a = from(a, 0, 1), b = from(b, 1, 0)) {
    UNROLLED for (int j = 0; j < width; j++) {
      sums[j] += integer_at(size, a.data) * integer_at(size, from(b, 0, j).data);
    }
  }
  UNROLLED for (int j = 0; j < width; j++) __builtin_memcpy(from(c, 0, j).data, sums + j, size);
}

INLINE void multiply_row(int size, Matrix a, Matrix b, Matrix c, intptr_t k, intptr_t n) {
  intptr_t j = 0;
  for (; j + 4 <= n; j += 4) add_up(size, 4, a, from(b, 0, j), from(c, 0, j), k);
  for (; j < n; j++) add_up(size, 1, a, from(b, 0, j), from(c, 0, j), k);
}

// Less than twice the largest magnitude, and no less than it.
static double bound_of(Matrix m, intptr_t rows, intptr_t columns) {
  uint64_t bits = 0;
  for (intptr_t i = 0; i < rows; i++) {
    ROLLED for (intptr_t j = 0; j < columns; j++) {
      const int64_t value = *(int64_t *)from(m, i, j).data;
      bits |= value ^ (value >> 63);
    }
  }
  return bits + 1.0;
}

void multiply_integers(int size, Matrix a, Matrix b, Matrix c, intptr_t m, intptr_t k, intptr_t n) {
  if (size == 4 && m >= 8 && k >= 8 && n >= 8) return gemm(NPY_LONG, SET, a, b, c, m, k, n);
  // Vectors multiply 64-bit integers slowly, and float64 is exact this far.
  if (m >= 16 && k >= 16 && n >= 16 && bound_of(a, m, k) * bound_of(b, k, n) * k < 0x1p53) {
    gemm(NPY_LONGLONG, SET, a, b, c, m, k, n);
    for (intptr_t i = 0; i < m; i++) {
      for (intptr_t j = 0; j < n; j++) {
        *(int64_t *)from(c, i, j).data = *(double *)from(c, i, j).data;
      }
    }
    return;
  }
  if (n < 4 && m > n) {
    return multiply_integers(size, transposed(b), transposed(a), transposed(c), n, k, m);
  }
  for (intptr_t i = 0; i < m; i++) {
    if (size == 4) multiply_row(4, from(a, i, 0), b, from(c, i, 0), k, n);
    if (size == 8) multiply_row(8, from(a, i, 0), b, from(c, i, 0), k, n);
  }
}
