// Products with a vector. No more than 64 terms are added in a row in the elements' own type.
#include "matrix.h"

enum { RUN = 64 };

// The lanes as float64, added in pairs.
INLINE Vector as_doubles(int type, Vector v) {
  if (type == NPY_DOUBLE) return v;
  return wasm_f64x2_add(wasm_f64x2_promote_low_f32x4(v),
                        wasm_f64x2_promote_low_f32x4(swapped(8, v)));
}

INLINE double real_at(int type, const char *element) {
  return type == NPY_FLOAT ? *(const float *)element : *(const double *)element;
}

INLINE double dot_of(int type, const char *a, intptr_t a_step, const char *b, intptr_t b_step,
                     intptr_t count) {
  const int size = size_of(type), lanes = VECTOR_BYTES / size;
  Vector total = ZEROS;
  while (count >= 4 * lanes) {
    intptr_t rounds = MIN(RUN, count / (4 * lanes));
    count -= rounds * 4 * lanes;
    Vector sums[4] = {0};
    if (a_step == size && b_step == size) {
      ROLLED for (; rounds > 0; rounds--, a += 64, b += 64) {
        UNROLLED for (int v = 0; v < 4; v++) {
          sums[v] = plus(type, sums[v], times(type, load(a + v * 16), load(b + v * 16)));
        }
      }
    }
    ROLLED for (; rounds > 0; rounds--) {
      UNROLLED for (int v = 0; v < 4; v++, a += lanes * a_step, b += lanes * b_step) {
        Vector term = times(type, load_strided(size, a, a_step), load_strided(size, b, b_step));
        sums[v] = plus(type, sums[v], term);
      }
    }
    Vector sum = plus(type, plus(type, sums[0], sums[1]), plus(type, sums[2], sums[3]));
    total = wasm_f64x2_add(total, as_doubles(type, sum));
  }
  Vector rest = ZEROS;
  ROLLED for (; count > 0; count--, a += a_step, b += b_step) {
    rest = plus(type, rest, times(type, load_in_all_lanes(size, a), load_in_all_lanes(size, b)));
  }
  return wasm_f64x2_extract_lane(total, 0) + wasm_f64x2_extract_lane(total, 1) +
         (type == NPY_FLOAT ? wasm_f32x4_extract_lane(rest, 0) : wasm_f64x2_extract_lane(rest, 0));
}

double dot(int type, const char *a, intptr_t a_step, const char *b, intptr_t b_step,
           intptr_t count) {
  return type == NPY_FLOAT ? dot_of(NPY_FLOAT, a, a_step, b, b_step, count)
                           : dot_of(NPY_DOUBLE, a, a_step, b, b_step, count);
}

// Adds `rows` rows of m, each times its element of `vector`, to `sums`, or with SET to zeros.
INLINE void add_rows_of(int type, Update update, const char *vector, intptr_t step, const char *m,
                        intptr_t row_step, int rows, char *sums, intptr_t bytes) {
  const int size = size_of(type);
  intptr_t at = 0;
#define COLUMNS(vectors, width, read, write)                                                       \
  ROLLED for (; at + vectors * width <= bytes; at += vectors * width) {                            \
    Vector sum[vectors];                                                                           \
    UNROLLED for (int v = 0; v < vectors; v++) {                                                   \
      sum[v] = update == SET ? ZEROS : read(sums + at + v * width);                                \
    }                                                                                              \
    const char *row = m + at, *factor = vector;                                                    \
    ROLLED for (int i = 0; i < rows; i++, row += row_step, factor += step) {                       \
      Vector x = load_in_all_lanes(size, factor);                                                  \
      UNROLLED for (int v = 0; v < vectors; v++) {                                                 \
        sum[v] = plus(type, sum[v], times(type, x, read(row + v * width)));                        \
      }                                                                                            \
    }                                                                                              \
    UNROLLED for (int v = 0; v < vectors; v++) write(sums + at + v * width, sum[v]);               \
  }
#define LOAD_ONE(from) load_in_all_lanes(size, from)
#define STORE_ONE(to, value) store_first_lane(size, to, value)
  COLUMNS(6, VECTOR_BYTES, load, store)
  COLUMNS(1, VECTOR_BYTES, load, store)
  COLUMNS(1, size, LOAD_ONE, STORE_ONE)
}

OUTLINE void add_rows(int type, Update update, const char *vector, intptr_t step, const char *m,
                      intptr_t row_step, int rows, char *sums, intptr_t bytes) {
  if (type == NPY_FLOAT)
    add_rows_of(NPY_FLOAT, update, vector, step, m, row_step, rows, sums, bytes);
  else
    add_rows_of(NPY_DOUBLE, update, vector, step, m, row_step, rows, sums, bytes);
}

void gemv(int type, const char *vector, intptr_t step, Matrix m, char *out, intptr_t out_step,
          intptr_t k, intptr_t n) {
  const int size = size_of(type), block = 1536;
  if (m.column_step != size || n < 4) {
    for (intptr_t j = 0; j < n; j++, out += out_step) {
      store_real(type, out, dot(type, vector, step, from(m, 0, j).data, m.row_step, k));
    }
    return;
  }
  // The processor can follow only a few rows that are far apart. A convolution's overlap.
  const int together = __builtin_labs(m.row_step) > 256 ? 8 : RUN;
  double *totals = (double *)scratch;
  for (intptr_t left = 0; left < n; left += block, out += block * out_step) {
    const intptr_t columns = MIN(block, n - left);
    const bool is_direct = k <= RUN && out_step == size;
    char *sums = is_direct ? out : (char *)(totals + block);
    if (!is_direct) __builtin_memset(totals, 0, columns * sizeof *totals);
    for (intptr_t i = 0; i < k; i += together) {
      add_rows(type, i % RUN ? ADD : SET, vector + i * step, step, from(m, i, left).data,
               m.row_step, MIN(together, k - i), sums, columns * size);
      if (is_direct || ((i + together) % RUN && i + together < k)) continue;
      for (intptr_t j = 0; j < columns; j++) totals[j] += real_at(type, sums + j * size);
    }
    for (intptr_t j = 0; !is_direct && j < columns; j++) {
      store_real(type, out + j * out_step, totals[j]);
    }
  }
}
