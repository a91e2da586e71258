// Loops whose results are booleans, and `where`, whose condition is.
#include "elementwise.h"

// The masks of 16 elements, which take `size` vectors, as one vector of booleans.
INLINE Vector as_booleans(int size, Vector *masks) {
  UNROLLED for (int width = size; width > 1; width /= 2) {
    UNROLLED for (int v = 0; v < width / 2; v++) {
      Vector a = masks[2 * v], b = masks[2 * v + 1];
      masks[v] = width == 2 ? wasm_i8x16_narrow_i16x8(a, b) : wasm_i16x8_narrow_i32x4(a, b);
    }
  }
  return wasm_i8x16_neg(masks[0]);
}

INLINE void compare(int size, Apply *test, const char *a, intptr_t a_step, const char *b,
                    intptr_t b_step, char *out, intptr_t out_step, intptr_t count) {
  const int lanes = VECTOR_BYTES / size;
  Vector masks[8];
  if (count >= 16 && out_step == 1 && !must_go_in_order(size, a, a_step, out, 1, count) &&
      !must_go_in_order(size, b, b_step, out, 1, count)) {
    if (a_step == size && b_step == size) {
      ROLLED for (; count >= 16; count -= 16, a += 16 * size, b += 16 * size, out += 16) {
        UNROLLED for (int v = 0; v < size; v++) {
          masks[v] = test(load(a + v * 16), load(b + v * 16), ZEROS);
        }
        store(out, as_booleans(size, masks));
      }
    } else if (a_step == size && b_step == 0) {
      Vector scalar = load_in_all_lanes(size, b);
      ROLLED for (; count >= 16; count -= 16, a += 16 * size, out += 16) {
        UNROLLED for (int v = 0; v < size; v++) masks[v] = test(load(a + v * 16), scalar, ZEROS);
        store(out, as_booleans(size, masks));
      }
    } else if (size >= 4) {
      ROLLED for (; count > 16; count -= 16, out += 16) {
        UNROLLED for (int v = 0; v < size;
                      v += 4, a += 4 * lanes * a_step, b += 4 * lanes * b_step) {
          Vector x[4], y[4];
          load_run(size, x, a, a_step), load_run(size, y, b, b_step);
          UNROLLED for (int i = 0; i < 4; i++) masks[v + i] = test(x[i], y[i], ZEROS);
        }
        store(out, as_booleans(size, masks));
      }
    } else if (a_step == 0 && b_step == size) {
      Vector scalar = load_in_all_lanes(size, a);
      ROLLED for (; count >= 16; count -= 16, b += 16 * size, out += 16) {
        UNROLLED for (int v = 0; v < size; v++) masks[v] = test(scalar, load(b + v * 16), ZEROS);
        store(out, as_booleans(size, masks));
      }
    }
  }
  ROLLED for (; count > 0; count--, a += a_step, b += b_step, out += out_step) {
    *out = test(load_in_all_lanes(size, a), load_in_all_lanes(size, b), ZEROS)[0] & 1;
  }
}

#define PREDICATE(name, size, inputs, expression)                                                  \
  APPLY(name##_of, expression)                                                                     \
  LOOP(name) {                                                                                     \
    compare(size, name##_of, args[0], steps[0], args[inputs - 1], steps[inputs - 1], args[inputs], \
            steps[inputs], *sizes);                                                                \
  }

#define EQUALITY(type, shape, size)                                                                \
  PREDICATE(equal_##type, size, 2, wasm_##shape##_eq(a, b))                                        \
  PREDICATE(not_equal_##type, size, 2, wasm_##shape##_ne(a, b))

#define ORDER(type, shape, size)                                                                   \
  PREDICATE(less_##type, size, 2, wasm_##shape##_lt(a, b))                                         \
  PREDICATE(less_equal_##type, size, 2, wasm_##shape##_le(a, b))                                   \
  PREDICATE(greater_##type, size, 2, wasm_##shape##_gt(a, b))                                      \
  PREDICATE(greater_equal_##type, size, 2, wasm_##shape##_ge(a, b))

#define REAL_PREDICATES(type, shape, size)                                                         \
  EQUALITY(type, shape, size)                                                                      \
  ORDER(type, shape, size)                                                                         \
  PREDICATE(isnan_##type, size, 1, is_nan(size, a))                                                \
  PREDICATE(isfinite_##type, size, 1, ~is_not_finite(size, a))

REAL_PREDICATES(f32, f32x4, 4)
REAL_PREDICATES(f64, f64x2, 8)
EQUALITY(bits8, i8x16, 1)
EQUALITY(bits16, i16x8, 2)
EQUALITY(bits32, i32x4, 4)
EQUALITY(bits64, i64x2, 8)
ORDER(i8, i8x16, 1)
ORDER(u8, u8x16, 1)
ORDER(i16, i16x8, 2)
ORDER(u16, u16x8, 2)
ORDER(i32, i32x4, 4)
ORDER(u32, u32x4, 4)
ORDER(i64, i64x2, 8)

// One boolean for each lane, as a mask of the false ones.
INLINE Vector load_falses(int size, const char *booleans) {
  Vector v = wasm_i8x16_eq(load_in_all_lanes(VECTOR_BYTES / size, booleans), ZEROS);
  if (size >= 2) v = wasm_i16x8_extend_low_i8x16(v);
  if (size >= 4) v = wasm_i32x4_extend_low_i16x8(v);
  return size == 8 ? wasm_i64x2_extend_low_i32x4(v) : v;
}

// The output is always a new array.
INLINE void where(int size, char **args, intptr_t count, const intptr_t *steps) {
  const intptr_t step = steps[0], yes_step = steps[1], no_step = steps[2], out_step = steps[3];
  const char *condition = args[0], *yes = args[1], *no = args[2];
  char *out = args[3];
  const int lanes = VECTOR_BYTES / size;
  bool can_load = size >= 4 || ((!yes_step || yes_step == size) && (!no_step || no_step == size));
  ROLLED for (; can_load && step == 1 && out_step == size && count >= lanes; count -= lanes) {
    store(out, choose(load_falses(size, condition), load_strided(size, no, no_step),
                      load_strided(size, yes, yes_step)));
    condition += lanes, yes += lanes * yes_step, no += lanes * no_step, out += VECTOR_BYTES;
  }
  ROLLED for (; count > 0; count--) {
    __builtin_memcpy(out, *condition ? yes : no, size);
    condition += step, yes += yes_step, no += no_step, out += out_step;
  }
}

LOOP(where_bits8) { where(1, args, *sizes, steps); }
LOOP(where_bits16) { where(2, args, *sizes, steps); }
LOOP(where_bits32) { where(4, args, *sizes, steps); }
LOOP(where_bits64) { where(8, args, *sizes, steps); }
