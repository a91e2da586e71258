// maximum, minimum and clip, and the places of extremes.
#include "elementwise.h"

// As NumPy's: a NaN wins, and the first of two equals.
INLINE Vector larger_real(int size, Vector a, Vector b) {
  return choose(REAL(size, ge, a, b) | is_nan(size, a), a, b);
}

INLINE Vector smaller_real(int size, Vector a, Vector b) {
  return choose(REAL(size, le, a, b) | is_nan(size, a), a, b);
}

// The fold of all lanes, in each of them.
INLINE Vector across_lanes(int size, Apply *apply, Vector v) {
  v = apply(v, swapped(8, v), ZEROS);
  if (size <= 4) v = apply(v, swapped(4, v), ZEROS);
  if (size <= 2) v = apply(v, swapped(2, v), ZEROS);
  return size == 1 ? apply(v, swapped(1, v), ZEROS) : v;
}

// For any order of elements: integers, or floats where NaN and the sign of 0 do not matter.
INLINE Vector fold_in_any_order(int size, Apply *apply, Vector result, const char *data,
                                intptr_t count, intptr_t step) {
  const int lanes = VECTOR_BYTES / size;
  if (step < 0) data += (count - 1) * step, step = -step;
  if (step == size && count >= lanes) {
    // The last vector may overlap the one before, which changes no extreme.
    const char *last = data + (count - lanes) * size;
    Vector other = load(last);
    // Comparing int64 takes several steps, so the running extremes should wait for few of them.
    ROLLED for (; size == 8 && last - data >= 128; data += 128) {
#define OF_PAIR(at) apply(load(data + at), load(data + at + 16), ZEROS)
      result = apply(result, apply(OF_PAIR(0), OF_PAIR(32), ZEROS), ZEROS);
      other = apply(other, apply(OF_PAIR(64), OF_PAIR(96), ZEROS), ZEROS);
    }
    for (; last - data >= 32; data += 32) {
      result = apply(result, load(data), ZEROS);
      other = apply(other, load(data + 16), ZEROS);
    }
    ROLLED for (; data < last; data += 16) result = apply(result, load(data), ZEROS);
    result = apply(result, other, ZEROS);
    count = 0;
  } else if (size < 4 && step > size && step <= 8 && step % size == 0 && count > 32) {
    // One channel of an image: fold whole vectors, and then keep only that channel's lanes.
    Vector all = load(data), is_ours = ZEROS;
    const int taken = VECTOR_BYTES / step;
    for (; count > 16; count -= taken, data += taken * step) all = apply(all, load(data), ZEROS);
    store(scratch, is_ours);
    ROLLED for (int i = 0; i < taken; i++) store_first_lane(size, scratch + i * step, ~ZEROS);
    result = apply(result, choose(load(scratch), all, result), ZEROS);
  } else if (size >= 4) {
    for (; count >= lanes; count -= lanes, data += lanes * step) {
      result = apply(result, gather(size, data, step), ZEROS);
    }
  }
  for (; count > 0; count--, data += step) {
    result = apply(result, load_in_all_lanes(size, data), ZEROS);
  }
  return across_lanes(size, apply, result);
}

// Searches by blocks, so that only the one that holds the extreme is read twice. `quick` is true to
// the order of numbers, and `differs` is so where two values are not the same number.
INLINE intptr_t place_of_extreme(int size, bool is_real, Apply *quick, Apply *differs,
                                 const char *data, intptr_t count) {
  const int lanes = VECTOR_BYTES / size, block = 64 * lanes;
  Vector best = load_in_all_lanes(size, data);
  intptr_t place = 0;
  bool has_nan = false;
  if (count < lanes) {
    ROLLED for (intptr_t i = 0; i < count; i++) {
      Vector v = load_in_all_lanes(size, data + i * size), next = quick(best, v, ZEROS);
      if (is_real && any(is_nan(size, v))) return i;
      place = any(differs(next, best, ZEROS)) ? i : place;
      best = next;
    }
    return place;
  }
  for (intptr_t start = 0; start < count && !has_nan; start += block) {
    // The last vector may overlap what came before, which holds nothing better.
    const char *at = data + start * size, *last = data + (MIN(start + block, count) - lanes) * size;
    Vector one = best, other = load(last), nans = is_real ? is_nan(size, other) : ZEROS;
    for (; last - at >= 16; at += 32) {
      Vector a = load(at), b = load(at + 16);
      one = quick(one, a, ZEROS), other = quick(other, b, ZEROS);
      if (is_real) nans |= is_nan(size, a) | is_nan(size, b);
    }
    if (last - at > 0) {
      one = quick(one, load(at), ZEROS);
      if (is_real) nans |= is_nan(size, load(at));
    }
    one = across_lanes(size, quick, quick(one, other, ZEROS));
    has_nan = any(nans);
    if (has_nan || any(differs(one, best, ZEROS))) best = one, place = start;
  }
  // Backwards and without an early exit, since a branch on the data is mostly guessed wrong.
  const intptr_t first = MIN(place, count - lanes);
  for (intptr_t at = MIN(place + block, count) - lanes;; at -= MIN(lanes, at - first)) {
    Vector v = load(data + at * size);
    int hits = wasm_i8x16_bitmask(has_nan ? is_nan(size, v) : ~differs(v, best, ZEROS));
    place = hits ? at + __builtin_ctz(hits) / size : place;
    if (at == first) return place;
  }
}

#define PLACE_OF_EXTREME(name, size, is_real, quick, differs)                                      \
  static int name(const char *data, intptr_t count, intptr_t *place, void *array UNUSED) {         \
    *place = place_of_extreme(size, is_real, quick, differs, data, count);                         \
    return 0;                                                                                      \
  }                                                                                                \
  REGISTER(name)

// The order of a fold matters only for NaN, and between 0 and -0. False where it may have.
INLINE bool fold_quickly(int size, Apply *quick, char *out, const char *data, intptr_t count) {
  const char *last = data + count * size - RUN_BYTES;
  Vector first = load_in_all_lanes(size, out), best[2] = {first, first}, sums[2] = {first},
         bits = first;
#define TAKE_RUN(from)                                                                             \
  UNROLLED for (int half = 0; half < 2; half++) {                                                  \
    Vector a = load(from + 32 * half), b = load(from + 32 * half + 16);                            \
    best[half] = quick(best[half], quick(a, b, ZEROS), ZEROS);                                     \
    sums[half] = REAL(size, add, sums[half], REAL(size, add, a, b));                               \
    bits |= a | b;                                                                                 \
  }
  TAKE_RUN(last)
  // NumPy has taken the first element, which would leave the loads across cache lines.
  if (count > 256) {
    TAKE_RUN(data)
    data += RUN_BYTES - (uintptr_t)data % VECTOR_BYTES / size * size;
  }
  ROLLED for (; data < last; data += RUN_BYTES){TAKE_RUN(data)} Vector result =
      across_lanes(size, quick, quick(best[0], best[1], ZEROS));
  bool has_negatives = size == 4 ? wasm_i32x4_bitmask(bits) : wasm_i64x2_bitmask(bits);
  if (any(is_nan(size, sums[0]) | is_nan(size, sums[1]))) return false;
  if (has_negatives && any(REAL(size, eq, result, ZEROS))) return false;
  store_first_lane(size, out, result);
  return true;
}

#define REAL_EXTREME(name, place, type, size, exact, quick)                                        \
  APPLY(quick##_##type, REAL(size, quick, a, b))                                                   \
  ELEMENTWISE(name##_of_two_##type, size, 2, exact(size, a, b))                                    \
  LOOP(name##_##type) {                                                                            \
    if (*sizes < 8 || !is_reduction(args, steps)) return name##_of_two_##type(LOOP_ARGUMENTS);     \
    if (steps[1] == size && *sizes >= 16 &&                                                        \
        fold_quickly(size, quick##_##type, args[0], args[1], *sizes))                              \
      return;                                                                                      \
    Vector first = load_in_all_lanes(size, args[0]);                                               \
    store_first_lane(                                                                              \
        size, args[0],                                                                             \
        fold_by_eights(size, name##_of_two_##type##_of, &first, args[1], *sizes, steps[1]));       \
  }                                                                                                \
  PLACE_OF_EXTREME(place##_##type, size, true, quick##_##type, differs_##type)

#define REAL_LOOPS(type, size)                                                                     \
  APPLY(differs_##type, REAL(size, ne, a, b))                                                      \
  REAL_EXTREME(maximum, argmax, type, size, larger_real, pmax)                                     \
  REAL_EXTREME(minimum, argmin, type, size, smaller_real, pmin)                                    \
  ELEMENTWISE(clip_to_numbers_##type, size, 3, REAL(size, pmin, REAL(size, pmax, a, b), c))        \
  ELEMENTWISE(clip_to_arrays_##type, size, 3, clipped(size, a, b, c))                              \
  LOOP(clip_##type) {                                                                              \
    if (steps[1] || steps[2]) return clip_to_arrays_##type(LOOP_ARGUMENTS);                        \
    Vector low = load_in_all_lanes(size, args[1]), high = load_in_all_lanes(size, args[2]);        \
    bool has_nan = any(is_nan(size, low) | is_nan(size, high));                                    \
    (has_nan ? run_original : clip_to_numbers_##type)(LOOP_ARGUMENTS);                             \
  }

// Between arrays, NumPy's clip gives a tie to the bound.
INLINE Vector clipped(int size, Vector v, Vector low, Vector high) {
  v = choose(REAL(size, gt, v, low) | is_nan(size, v), v, low);
  return choose(REAL(size, lt, v, high) | is_nan(size, v), v, high);
}

REAL_LOOPS(f32, 4)
REAL_LOOPS(f64, 8)

#define IN_ANY_ORDER(name, size, expression)                                                       \
  ELEMENTWISE(name##_of_two, size, 2, expression)                                                  \
  LOOP(name) {                                                                                     \
    if (!is_reduction(args, steps)) return name##_of_two(LOOP_ARGUMENTS);                          \
    Vector first = load_in_all_lanes(size, args[0]);                                               \
    store_first_lane(size, args[0],                                                                \
                     fold_in_any_order(size, name##_of_two_of, first, args[1], *sizes, steps[1])); \
  }

// A number wins over a NaN, and 0 is larger than -0.
#define OF_NUMBERS(size, extreme)                                                                  \
  REAL(size, extreme, choose(is_nan(size, a), b, a), choose(is_nan(size, b), a, b))

IN_ANY_ORDER(fmax_f32, 4, OF_NUMBERS(4, max))
IN_ANY_ORDER(fmax_f64, 8, OF_NUMBERS(8, max))
IN_ANY_ORDER(fmin_f32, 4, OF_NUMBERS(4, min))
IN_ANY_ORDER(fmin_f64, 8, OF_NUMBERS(8, min))

#define INTEGER_EXTREME(name, place, type, size, instruction)                                      \
  IN_ANY_ORDER(name##_##type, size, instruction(a, b))                                             \
  PLACE_OF_EXTREME(place##_##type, size, false, name##_##type##_of_two_of, differs_##type)

#define INTEGER_LOOPS(type, size, larger, smaller, unequal)                                        \
  APPLY(differs_##type, unequal(a, b))                                                             \
  INTEGER_EXTREME(maximum, argmax, type, size, larger)                                             \
  INTEGER_EXTREME(minimum, argmin, type, size, smaller)                                            \
  ELEMENTWISE(clip_##type, size, 3, smaller(larger(a, b), c))

INLINE Vector larger_i64(Vector a, Vector b) { return choose(wasm_i64x2_gt(a, b), a, b); }
INLINE Vector smaller_i64(Vector a, Vector b) { return choose(wasm_i64x2_gt(a, b), b, a); }

INTEGER_LOOPS(i8, 1, wasm_i8x16_max, wasm_i8x16_min, wasm_i8x16_ne)
INTEGER_LOOPS(u8, 1, wasm_u8x16_max, wasm_u8x16_min, wasm_i8x16_ne)
INTEGER_LOOPS(i16, 2, wasm_i16x8_max, wasm_i16x8_min, wasm_i16x8_ne)
INTEGER_LOOPS(u16, 2, wasm_u16x8_max, wasm_u16x8_min, wasm_i16x8_ne)
INTEGER_LOOPS(i32, 4, wasm_i32x4_max, wasm_i32x4_min, wasm_i32x4_ne)
INTEGER_LOOPS(u32, 4, wasm_u32x4_max, wasm_u32x4_min, wasm_i32x4_ne)
INTEGER_LOOPS(i64, 8, larger_i64, smaller_i64, wasm_i64x2_ne)
