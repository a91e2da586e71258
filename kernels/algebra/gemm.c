// The matrix product. A block of b is packed to stay in the second cache, a strip of a in the
// first, and a tile of c in registers.
#include "matrix.h"

enum { TILE_ROWS = 4, TILE_VECTORS = 2 };
enum { TILE_BYTES = TILE_VECTORS * VECTOR_BYTES, DEPTH = 256, PANELS = 1024 / TILE_BYTES };
enum { PANEL_BYTES = DEPTH * TILE_BYTES, STRIP_BYTES = DEPTH * TILE_ROWS * 8 };
_Static_assert(PANELS *PANEL_BYTES + STRIP_BYTES + TILE_ROWS * TILE_BYTES <= SCRATCH_BYTES,
               "no room");

// Copies `depth` rows of m, each `width` wide, end to end. Columns past `columns` repeat the last.
INLINE void pack(int size, int width, char *to, Matrix m, intptr_t depth, intptr_t columns) {
  const int lanes = VECTOR_BYTES / size;
  const intptr_t step = m.column_step;
  const char *row = m.data;
  if (columns < width || width % lanes) {
    ROLLED for (; depth > 0; depth--, row += m.row_step, to += width * size) {
      UNROLLED for (int i = 0; i < width; i++) {
        __builtin_memcpy(to + i * size, row + MIN(i, columns - 1) * step, size);
      }
    }
    return;
  }
  ROLLED for (; depth > 0; depth--, row += m.row_step, to += width * size) {
    UNROLLED for (int i = 0; i < width; i += lanes) {
      store(to + i * size,
            step == size ? load(row + i * size) : gather(size, row + i * step, step));
    }
  }
}

INLINE Vector updated(int type, Update update, Vector old, Vector sum) {
  return update == ADD ? plus(type, old, sum) : minus(type, old, sum);
}

INLINE void tile(int type, Update update, const char *strip, const char *panel, intptr_t depth,
                 char *c, intptr_t row_step) {
  const int size = size_of(type);
  Vector sums[TILE_ROWS][TILE_VECTORS] = {0};
  const char *end = panel + depth * TILE_BYTES;
  _Pragma("clang loop unroll_count(1)") do {
    Vector b[TILE_VECTORS];
    UNROLLED for (int v = 0; v < TILE_VECTORS; v++) b[v] = load(panel + v * VECTOR_BYTES);
    UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
      Vector a = load_in_all_lanes(size, strip + row * size);
      UNROLLED for (int v = 0; v < TILE_VECTORS; v++) {
        sums[row][v] = plus(type, sums[row][v], times(type, a, b[v]));
      }
    }
    strip += TILE_ROWS * size, panel += TILE_BYTES;
  }
  while (panel != end);
  UNROLLED for (int row = 0; row < TILE_ROWS; row++, c += row_step) {
    UNROLLED for (int v = 0; v < TILE_VECTORS; v++) {
      char *to = c + v * VECTOR_BYTES;
      store(to, update == SET ? sums[row][v] : updated(type, update, load(to), sums[row][v]));
    }
  }
}

// For a tile at an edge of c, or whose rows are not contiguous.
INLINE void scatter(int type, Update update, const char *sums, Matrix c, int rows, int columns) {
  const int size = size_of(type);
  ROLLED for (int row = 0; row < rows; row++) {
    ROLLED for (int column = 0; column < columns; column++) {
      char *to = from(c, row, column).data;
      Vector sum = load_in_all_lanes(size, sums + row * TILE_BYTES + column * size);
      if (update != SET) sum = updated(type, update, load_in_all_lanes(size, to), sum);
      store_first_lane(size, to, sum);
    }
  }
}

typedef void Tile(Update, const char *strip, const char *panel, intptr_t depth, char *c, intptr_t);
typedef void Pack(char *to, const Matrix *m, intptr_t depth, intptr_t columns);

INLINE void multiply(int type, Tile tile, Pack pack_strip, Pack pack_panel, Update first, Matrix a,
                     Matrix b, Matrix c, intptr_t m, intptr_t k, intptr_t n) {
  const int size = size_of(type), width = TILE_BYTES / size;
  char *panels = scratch, *strip = panels + PANELS * PANEL_BYTES, *sums = strip + STRIP_BYTES;
  for (intptr_t left = 0; left < n; left += PANELS * width) {
    const intptr_t columns = MIN(PANELS * width, n - left);
    for (intptr_t inner = 0; inner < k; inner += DEPTH) {
      const intptr_t depth = MIN(DEPTH, k - inner);
      const Update update = inner && first == SET ? ADD : first;
      for (intptr_t j = 0; j < columns; j += width) {
        Matrix part = from(b, inner, left + j);
        pack_panel(panels + j * depth * size, &part, depth, columns - j);
      }
      for (intptr_t i = 0; i < m; i += TILE_ROWS) {
        const int rows = MIN(TILE_ROWS, m - i);
        Matrix part = transposed(from(a, i, inner));
        pack_strip(strip, &part, depth, rows);
        for (intptr_t j = 0; j < columns; j += width) {
          Matrix to = from(c, i, left + j);
          const char *panel = panels + j * depth * size;
          if (rows == TILE_ROWS && columns - j >= width && c.column_step == size) {
            tile(update, strip, panel, depth, to.data, c.row_step);
          } else {
            tile(SET, strip, panel, depth, sums, TILE_BYTES);
            scatter(type, update, sums, to, rows, MIN(width, columns - j));
          }
        }
      }
    }
  }
}

#define PACK(name, size, width)                                                                    \
  OUTLINE void name(char *to, const Matrix *m, intptr_t depth, intptr_t columns) {                 \
    pack(size, width, to, *m, depth, columns);                                                     \
  }
#define PACK_AS_DOUBLES(name, plain, width)                                                        \
  OUTLINE void name(char *to, const Matrix *m, intptr_t depth, intptr_t columns) {                 \
    plain(to, m, depth, columns);                                                                  \
    for (intptr_t i = 0; i < depth * width; i++) ((double *)to)[i] = ((int64_t *)to)[i];           \
  }
#define TILE(name, type)                                                                           \
  OUTLINE void name(Update update, const char *strip, const char *panel, intptr_t depth, char *c,  \
                    intptr_t row_step) {                                                           \
    tile(type, update, strip, panel, depth, c, row_step);                                          \
  }

PACK(strip32, 4, TILE_ROWS)
PACK(strip64, 8, TILE_ROWS)
PACK(panel32, 4, TILE_BYTES / 4)
PACK(panel64, 8, TILE_BYTES / 8)
PACK_AS_DOUBLES(strip_i64, strip64, TILE_ROWS)
PACK_AS_DOUBLES(panel_i64, panel64, TILE_BYTES / 8)
TILE(tile_f32, NPY_FLOAT)
TILE(tile_f64, NPY_DOUBLE)
TILE(tile_i32, NPY_LONG)

void gemm(int type, Update update, Matrix a, Matrix b, Matrix c, intptr_t m, intptr_t k,
          intptr_t n) {
  if (__builtin_labs(c.row_step) < __builtin_labs(c.column_step) && m > 1 && n > 1) {
    return gemm(type, update, transposed(b), transposed(a), transposed(c), n, k, m);
  }
  if (type == NPY_FLOAT) multiply(NPY_FLOAT, tile_f32, strip32, panel32, update, a, b, c, m, k, n);
  if (type == NPY_LONG) multiply(NPY_LONG, tile_i32, strip32, panel32, update, a, b, c, m, k, n);
  if (size_of(type) == 8) {
    const bool is_whole = type == NPY_LONGLONG;
    multiply(NPY_DOUBLE, tile_f64, is_whole ? strip_i64 : strip64, is_whole ? panel_i64 : panel64,
             update, a, b, c, m, k, n);
  }
}
