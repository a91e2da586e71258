// The template of element-wise loops. Every path applies the same vector function, so a result
// cannot depend on an element's place or on the strides.
#pragma once
#include "../faults.h"

typedef Vector Apply(Vector a, Vector b, Vector c);

typedef struct {
  int size, inputs;
  Apply *apply;
  // For floats: the size of a real or of a complex part, and the faults of a result not finite.
  int part;
  int (*faults)(Vector a, Vector b, Vector result);
} Operation;

#define APPLY(name, expression)                                                                    \
  INLINE Vector name(Vector a UNUSED, Vector b UNUSED, Vector c UNUSED) { return expression; }

// Whether the output is contiguous, and each input is that or a scalar.
INLINE bool is_dense(int size, int inputs, const intptr_t *steps) {
  bool result = steps[inputs] == size;
  UNROLLED for (int i = 0; i < inputs; i++) result &= steps[i] == size || steps[i] == 0;
  return result;
}

// Defines the loop `name` from an expression in the vectors a, b and c. Gathering narrow elements
// is slower than NumPy's loop.
#define ELEMENTWISE(name, size, inputs, expression, ...)                                           \
  APPLY(name##_of, expression)                                                                     \
  LOOP(name) {                                                                                     \
    if (size < 4 && !is_dense(size, inputs, steps)) return run_original(LOOP_ARGUMENTS);           \
    elementwise((Operation){size, inputs, name##_of, __VA_ARGS__}, args, *sizes, steps);           \
  }

enum { RUN_BYTES = 4 * VECTOR_BYTES };

// Whether reading ahead of the output could miss a value that the loop has yet to write.
INLINE bool must_go_in_order(int size, const char *in, intptr_t in_step, const char *out,
                             intptr_t out_step, intptr_t count) {
  if (in == out && in_step == out_step) return out_step == 0;
  // Two channels of one image share no element.
  const intptr_t apart = __builtin_labs(in - out);
  if (in_step == out_step && apart >= size && apart <= __builtin_labs(in_step) - size) return false;
  uintptr_t in_first = (uintptr_t)in, in_last = in_first + (count - 1) * in_step;
  uintptr_t out_first = (uintptr_t)out, out_last = out_first + (count - 1) * out_step;
  uintptr_t in_low = MIN(in_first, in_last), in_high = in_first ^ in_last ^ in_low;
  uintptr_t out_low = MIN(out_first, out_last), out_high = out_first ^ out_last ^ out_low;
  return in_low <= out_high && out_low <= in_high;
}

// A run of a scalar's copies lets one loop serve arrays and scalars alike.
INLINE const char *as_run(int size, int input, const char *data, intptr_t step) {
  if (step) return data;
  char *run = scratch + input * RUN_BYTES;
  UNROLLED for (int i = 0; i < RUN_BYTES; i += 16) store(run + i, load_in_all_lanes(size, data));
  return run;
}

// In rising order, which the compiler would not keep and a processor writes faster.
INLINE void store_run(char *to, const Vector *run) {
  UNROLLED for (int v = 0; v < 4; v++) {
    store(to + v * 16, run[v]);
    __asm__ volatile("" ::: "memory");
  }
}

// A sum is finite only if its terms are.
INLINE bool may_hold_fault(Operation op, const Vector *run) {
  if (!op.faults) return false;
  Vector first = REAL(op.part, add, run[0], run[1]), second = REAL(op.part, add, run[2], run[3]);
  return __builtin_expect(any(unless_finite(op.part, REAL(op.part, add, first, second))), false);
}

// Stores nothing if the run may hold a fault. It costs more to let a NaN or an infinity pass.
INLINE bool compute_run(Operation op, const char **in, char *out, bool lets_specials_pass) {
  Vector results[4], news = ZEROS;
  UNROLLED for (int v = 0; v < 4; v++) {
    Vector x[3];
    UNROLLED for (int i = 0; i < 3; i++) x[i] = i < op.inputs ? load(in[i] + v * 16) : x[0];
    results[v] = op.apply(x[0], x[1], x[2]);
    if (lets_specials_pass) news |= new_specials(op.part, x[0], x[1], results[v]);
  }
  if (lets_specials_pass ? any(news) : may_hold_fault(op, results)) return false;
  store_run(out, results);
  return true;
}

// Contiguous or scalar inputs. Gives the count done.
INLINE intptr_t in_runs(Operation op, char **args, intptr_t count, const intptr_t *steps) {
  const int lanes = VECTOR_BYTES / op.size;
  const char *in[3];
  char *out = args[op.inputs];
  intptr_t advance[3], left = count;
  int faults = 0;
  UNROLLED for (int i = 0; i < op.inputs; i++) {
    in[i] = as_run(op.size, i, args[i], steps[i]);
    advance[i] = steps[i] * lanes;
  }
#define ADVANCE(vectors)                                                                           \
  UNROLLED for (int i = 0; i < op.inputs; i++) in[i] += (vectors) * advance[i];                    \
  out += (vectors) * VECTOR_BYTES, left -= (vectors) * lanes

  // NaNs and faults seldom come alone, so a slower way is kept for a stretch.
  ROLLED while (left >= 4 * lanes) {
    ROLLED while (left >= 4 * lanes && compute_run(op, in, out, false)) { ADVANCE(4); }
    if (!op.faults) break;
    const intptr_t until = left - MIN(left, 256 * lanes);
    ROLLED while (left - until >= 4 * lanes && compute_run(op, in, out, true)) { ADVANCE(4); }
    ROLLED while (left - until >= lanes) {
      const Vector a = load(in[0]), b = load(in[op.inputs - 1]), result = op.apply(a, b, a);
      faults |= op.faults(a, b, result);
      store(out, result);
      ADVANCE(1);
    }
  }
#undef ADVANCE
  flag(faults);
  return count - left;
}

// Four vectors of elements of 4 bytes or more. Every second element reads one element further.
INLINE void load_run(int size, Vector *run, const char *from, intptr_t step) {
  if (step == size) {
    UNROLLED for (int v = 0; v < 4; v++) run[v] = load(from + v * 16);
  } else if (step == 0) {
    UNROLLED for (int v = 0; v < 4; v++) run[v] = load_in_all_lanes(size, from);
  } else if (size == 4 && step == 8) {
    UNROLLED for (int v = 0; v < 4; v++) {
      run[v] = wasm_i32x4_shuffle(load(from + v * 32), load(from + v * 32 + 16), 0, 2, 4, 6);
    }
  } else if (size == 4 && step == 12) {
    UNROLLED for (int v = 0; v < 4; v++) {
      run[v] = wasm_i32x4_shuffle(load(from + v * 48), load(from + v * 48 + 24), 0, 3, 4, 7);
    }
  } else if (size <= 8 && step == -size) {
    from += size - RUN_BYTES;
    UNROLLED for (int v = 0; v < 4; v++) {
      Vector x = load(from + (3 - v) * 16);
      run[v] = size == 4 ? wasm_i32x4_shuffle(x, x, 3, 2, 1, 0) : swapped(8, x);
    }
  } else {
    UNROLLED for (int v = 0; v < 4; v++, from += 16 / size * step) run[v] =
        gather(size, from, step);
  }
}

// For one or two inputs. Gives the count done, and stops before a run that may hold a fault.
INLINE intptr_t in_strided_runs(Operation op, char **args, intptr_t count, const intptr_t *steps) {
  const int size = op.size, run = RUN_BYTES / size, last = op.inputs - 1;
  const intptr_t a_step = steps[0], b_step = steps[last], out_step = steps[op.inputs];
  char *a = args[0], *b = args[last], *out = args[op.inputs];
  intptr_t left = count;
  ROLLED for (; left > run; left -= run, a += run * a_step, b += run * b_step) {
    Vector x[4], y[4];
    load_run(size, x, a, a_step);
    if (last) load_run(size, y, b, b_step);
    UNROLLED for (int v = 0; v < 4; v++) x[v] = op.apply(x[v], last ? y[v] : x[v], ZEROS);
    if (may_hold_fault(op, x)) break;
    if (out_step == size) {
      store_run(out, x);
      out += RUN_BYTES;
    } else {
      UNROLLED for (int v = 0; v < 4; v++, out += 16 / size * out_step)
          store_apart(size, out, out_step, x[v]);
    }
  }
  return count - left;
}

INLINE Vector checked(Operation op, const Vector *x, int *faults) {
  Vector result = op.apply(x[0], x[1], x[2]);
  if (op.faults && any(unless_finite(op.part, result))) *faults |= op.faults(x[0], x[1], result);
  return result;
}

INLINE void elementwise(Operation op, char **args, intptr_t count, const intptr_t *steps) {
  const int size = op.size, lanes = VECTOR_BYTES / size;
  const intptr_t out_step = steps[op.inputs];
  char *out = args[op.inputs];
  const char *in[3];
  intptr_t step[3];
  UNROLLED for (int i = 0; i < op.inputs; i++) in[i] = args[i], step[i] = steps[i];
  int faults = 0;
  Vector x[3];
#define ADVANCE(by)                                                                                \
  UNROLLED for (int i = 0; i < op.inputs; i++) in[i] += (by) * step[i];                            \
  out += (by) * out_step, count -= (by)

  bool in_order = count < 8 || out_step == 0;
  UNROLLED for (int i = 0; i < op.inputs; i++) {
    in_order = in_order || must_go_in_order(size, in[i], step[i], out, out_step, count);
  }
  if (!in_order) {
    if (size < 4 || is_dense(size, op.inputs, steps)) {
      intptr_t done = in_runs(op, args, count, steps);
      ADVANCE(done);
    } else if (op.inputs <= 2) {
      intptr_t done = in_strided_runs(op, args, count, steps);
      ADVANCE(done);
    }
    ROLLED while (count >= lanes) {
      UNROLLED for (int i = 0; i < 3; i++) {
        x[i] = i < op.inputs ? load_strided(size, in[i], step[i]) : x[0];
      }
      store_strided(size, out, out_step, checked(op, x, &faults));
      ADVANCE(lanes);
    }
  }
  if (op.inputs == 2 && count > 0 && is_carried(args, steps)) {
    x[0] = x[2] = load_in_all_lanes(size, in[0]);
    ROLLED while (count > 0) {
      x[1] = load_in_all_lanes(size, in[1]);
      store_first_lane(size, out, x[0] = checked(op, x, &faults));
      ADVANCE(1);
    }
  }
  ROLLED while (count > 0) {
    UNROLLED for (int i = 0; i < 3; i++) {
      x[i] = i < op.inputs ? load_in_all_lanes(size, in[i]) : x[0];
    }
    store_first_lane(size, out, checked(op, x, &faults));
    ADVANCE(1);
  }
#undef ADVANCE
  flag(faults);
}

// `ufunc.at` has loops of its own. Their operands are the array, the indices and the values, and
// the fourth step is the array's length.
#define INDEXED_LOOP(name)                                                                         \
  static PyArrayMethod_StridedLoop name;                                                           \
  REGISTER(name)                                                                                   \
  static int name(PyArrayMethod_Context *context UNUSED, char *const *args, const intptr_t *sizes, \
                  const intptr_t *steps, NpyAuxData *extra UNUSED)

INLINE char *at_index(char *array, const char *index, intptr_t step, intptr_t length) {
  intptr_t place = *(const intptr_t *)index;
  return array + (place < 0 ? place + length : place) * step;
}

INLINE int indexed(Operation op, char *const *args, intptr_t count, const intptr_t *steps) {
  const intptr_t step = steps[0], index_step = steps[1], value_step = steps[2], length = steps[3];
  char *array = args[0], *index = args[1], *value = args[2];
  int faults = 0;
  ROLLED for (; count > 0; count--, index += index_step, value += value_step) {
    char *element = at_index(array, index, step, length);
    Vector x[3] = {load_in_all_lanes(op.size, element), load_in_all_lanes(op.size, value)};
    store_first_lane(op.size, element, checked(op, x, &faults));
  }
  flag(faults);
  return 0;
}

#define INDEXED(name, size, ...)                                                                   \
  INDEXED_LOOP(name) { return indexed((Operation){size, 2, __VA_ARGS__}, args, *sizes, steps); }

// Folds 8 or more floats as NumPy's own loops do: eight running values, then a tree, then the rest.
// The tree starts from `*first` if there is one. The result is in the first lane.
INLINE Vector fold_by_eights(int size, Apply *apply, const Vector *first, const char *data,
                             intptr_t count, intptr_t step) {
  const int lanes = VECTOR_BYTES / size, vectors = 8 / lanes;
  Vector running[4];
  UNROLLED for (int v = 0; v < vectors; v++) {
    running[v] = load_strided(size, data + v * lanes * step, step);
  }
  data += 8 * step, count -= 8;
  ROLLED for (; step == size && count >= 8; data += 8 * size, count -= 8) {
    UNROLLED for (int v = 0; v < vectors; v++) {
      running[v] = apply(running[v], load(data + v * 16), ZEROS);
    }
  }
  ROLLED for (; count >= 8; data += 8 * step, count -= 8) {
    UNROLLED for (int v = 0; v < vectors; v++) {
      running[v] = apply(running[v], gather(size, data + v * lanes * step, step), ZEROS);
    }
  }
  UNROLLED for (int v = 0; v < vectors; v++) {
    if (size == 4) running[v] = apply(running[v], swapped(4, running[v]), ZEROS);
    running[v] = apply(running[v], swapped(8, running[v]), ZEROS);
  }
  Vector result = apply(running[0], running[1], ZEROS);
  if (size == 8) result = apply(result, apply(running[2], running[3], ZEROS), ZEROS);
  if (first) result = apply(*first, result, ZEROS);
  ROLLED for (; count > 0; data += step, count--) {
    result = apply(result, load_in_all_lanes(size, data), ZEROS);
  }
  return result;
}
