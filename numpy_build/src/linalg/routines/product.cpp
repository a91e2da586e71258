// The product under LAPACK. A block of a is packed to stay in the second cache, a strip of b in the
// first, and a tile of c in registers. Complex numbers are packed so that a real tile serves them:
// one of a as a 2 by 2 matrix, and one of b as a column of two.
#include "product.h"
#include "columns.h"

enum { TILE = 4, DEPTH = 256, BLOCK = 128 * DEPTH };

// Taken in advance, so that no product fails in a full heap.
alignas(16) static double block[BLOCK], strip[DEPTH * TILE];

OUTLINE void tile(bool is_term_by_term, const double *panel, const double *factors, int depth,
                  double *c, int step) {
  Pair sums[TILE][2] = {};
  if (is_term_by_term) {
    UNROLLED for (int j = 0; j < TILE; j++) {
      UNROLLED for (int v = 0; v < 2; v++) sums[j][v] = pair_at(c + j * step + 2 * v);
    }
  }
  const double *end = panel + depth * TILE;
  ROLLED do {
    const Pair upper = pair_at(panel), lower = pair_at(panel + 2);
    UNROLLED for (int j = 0; j < TILE; j++) {
      const Pair factor = twice(factors[j]);
      sums[j][0] += factor * upper, sums[j][1] += factor * lower;
    }
    panel += TILE, factors += TILE;
  }
  while (panel != end);
  UNROLLED for (int j = 0; j < TILE; j++, c += step) {
    UNROLLED for (int v = 0; v < 2; v++) {
      pair_at(c + 2 * v) = is_term_by_term ? sums[j][v] : pair_at(c + 2 * v) + sums[j][v];
    }
  }
}

// In both, what lies past the edge repeats the last row or column.
template <class T> OUTLINE void pack_panel(double *to, Operand<T> a, int rows, int depth) {
  if (!IS_COMPLEX<T> && a.row_step == 1 && rows >= TILE) {
    ROLLED for (const T *x = a.data; depth > 0; depth--, x += a.column_step, to += TILE) {
      pair_at(to) = pair_at(x), pair_at(to + 2) = pair_at(x + 2);
    }
    return;
  }
  ROLLED for (int l = 0; l < depth; l++, to += TILE * PARTS<T>) {
    UNROLLED for (int i = 0; i < TILE / PARTS<T>; i++) {
      const T x = ((T *)to)[i] = a(min(i, rows - 1), l);
      if constexpr (IS_COMPLEX<T>) ((T *)(to + TILE))[i] = {-x.im, x.re};
    }
  }
}

template <class T> OUTLINE void pack_strip(T alpha, Operand<T> b, int columns, int depth) {
  double *to = strip;
  ROLLED for (int l = 0; l < depth; l++, to += TILE * PARTS<T>) {
    UNROLLED for (int j = 0; j < TILE; j++) {
      const T x = alpha * b(l, min(j, columns - 1));
      to[j] = real(x);
      if (IS_COMPLEX<T>) to[TILE + j] = imag(x);
    }
  }
}

INLINE bool is_zero_in_strip(int l) {
  const double *row = strip + l * TILE;
  return row[0] == 0 && row[1] == 0 && row[2] == 0 && row[3] == 0;
}

OUTLINE bool is_finite_block(int count) {
  Pair zeros = {};
  for (const double *x = block; x < block + count; x += TILE) {
    zeros += pair_at(x) * 0 + pair_at(x + 2) * 0;
  }
  return zeros[0] + zeros[1] == 0;
}

INLINE bool is_updated(Update update, int row, int column) {
  return update == LOWER_TRIANGLE ? row >= column : update != UPPER_TRIANGLE || row <= column;
}

// Updates the rows of c from `top` to `bottom`, whose part of a is packed.
template <class T>
OUTLINE void add_block(Update update, int top, int bottom, int n, int depth, T alpha, Operand<T> b,
                       Matrix<T> c) {
  constexpr int ROWS = TILE / PARTS<T>;
  const int length = depth * PARTS<T>, panels = (bottom - top + ROWS - 1) / ROWS;
  int is_finite = -1;
  for (int j = 0; j < n; j += TILE) {
    const int columns = min(TILE, n - j), right = j + columns - 1;
    if (!is_updated(update, bottom - 1, j) && !is_updated(update, top, right)) continue;
    pack_strip(alpha, b.from(0, j), columns, depth);
    // Zeros are most of a banded matrix, and of the identity that `inv` starts from.
    int first = 0, end = length;
    while (first < end && is_zero_in_strip(first)) first++;
    while (first < end && is_zero_in_strip(end - 1)) end--;
    if (end - first < length) {
      if (is_finite < 0) is_finite = is_finite_block(panels * length * TILE);
      if (!is_finite) first = 0, end = length;
    }
    if (first == end) continue;
    const double *panel = block + first * TILE, *factors = strip + first * TILE;
    for (int i = top; i < bottom; i += ROWS, panel += length * TILE) {
      const int rows = min(ROWS, bottom - i);
      const int corners = is_updated(update, i, right) + is_updated(update, i + rows - 1, j);
      if (corners == 2 && rows == ROWS && columns == TILE) {
        tile(update == TERM_BY_TERM, panel, factors, end - first, (double *)&c(i, j),
             c.step * PARTS<T>);
      } else if (corners) {
        T edge[TILE][ROWS] = {};
        ROLLED for (int x = 0; x < columns; x++) {
          UNROLLED for (int y = 0; y < ROWS; y++) edge[x][y] = c(i + min(y, rows - 1), j + x);
        }
        tile(update == TERM_BY_TERM, panel, factors, end - first, (double *)edge, TILE);
        ROLLED for (int x = 0; x < columns; x++) {
          ROLLED for (int y = 0; y < rows; y++) {
            if (is_updated(update, i + y, j + x)) c(i + y, j + x) = edge[x][y];
          }
        }
      }
    }
  }
}

template <class T>
void add_product(Update update, int m, int n, int k, T alpha, Operand<T> a, Operand<T> b,
                 Matrix<T> c) {
  const bool is_whole = update == WHOLE || update == TERM_BY_TERM;
  if (is_whole && a.row_step == 1 && !a.is_conjugated && (n < TILE || (m < 12 && k < 12))) {
    const Matrix<T> columns = {const_cast<T *>(a.data), a.column_step};
    for (int j = 0; j < n; j++) {
      add_columns(m, k, columns, [&](int l) { return alpha * b(l, j); }, &c(0, j));
    }
    return;
  }
  constexpr int ROWS = TILE / PARTS<T>;
  for (int l = 0; l < k; l += DEPTH / PARTS<T>) {
    const int depth = min(DEPTH / PARTS<T>, k - l), panel_size = depth * PARTS<T> * TILE;
    const int height = BLOCK / panel_size * ROWS;
    for (int top = 0; top < m; top += height) {
      const int bottom = min(m, top + height);
      double *to = block;
      for (int i = top; i < bottom; i += ROWS, to += panel_size) {
        pack_panel(to, a.from(i, l), bottom - i, depth);
      }
      add_block(update, top, bottom, n, depth, alpha, b.from(l, 0), c);
    }
  }
}

template void add_product(Update, int, int, int, double, Operand<double>, Operand<double>,
                          Matrix<double>);
template void add_product(Update, int, int, int, Complex, Operand<Complex>, Operand<Complex>,
                          Matrix<Complex>);
