#include "guard.h"
#include "elementwise.h"

enum { BLOCK = 512, BLOCK_BYTES = BLOCK * 16, MOST_OPERANDS = 4 };

INLINE void copy_each(int size, char *to, intptr_t to_step, const char *from, intptr_t from_step,
                      intptr_t count) {
  for (; count > 0; count--, to += to_step, from += from_step) __builtin_memcpy(to, from, size);
}

static void copy(int size, char *to, intptr_t to_step, const char *from, intptr_t from_step,
                 intptr_t count) {
  if (to_step == size && from_step == size && count > 16)
    __builtin_memcpy(to, from, count * size);
  else if (size == 2)
    copy_each(2, to, to_step, from, from_step, count);
  else if (size == 4)
    copy_each(4, to, to_step, from, from_step, count);
  else if (size == 8)
    copy_each(8, to, to_step, from, from_step, count);
  else
    copy_each(16, to, to_step, from, from_step, count);
}

// Of any float type, real or complex: no bit is set but a sign.
static bool is_zero(int type, const char *element) {
  int parts = type == NPY_CFLOAT || type == NPY_CDOUBLE ? 2 : 1, size = size_of(type) / parts;
  int bits = 0;
  for (int i = 0; i < parts * size; i++) bits |= element[i] & (i % size == size - 1 ? 0x7f : 0xff);
  return !bits;
}

static int faults_of_element(const Loop *loop, char **element) {
  int inputs = 0, results = 0;
  for (int i = 0; i < loop->operands; i++) {
    *(i < loop->inputs ? &inputs : &results) |= specials_in(loop->types[i], element[i], 1, 0);
  }
  int which = loop->pole == POLE_AT_SECOND_ZERO;
  bool at_pole = results & HAS_INFINITY && loop->pole != NO_POLE &&
                 (loop->pole == ONLY_POLES || is_zero(loop->types[which], element[which]));
  return faults_of(inputs, results, at_pole);
}

static int specials_in_results(const Loop *loop, char **block, intptr_t count,
                               const intptr_t *steps) {
  int found = 0;
  for (int i = loop->inputs; i < loop->operands; i++) {
    found |= specials_in(loop->types[i], block[i], count, steps[i]);
  }
  return found;
}

INLINE int faults_of_reals(int size, Pole pole, char **block, intptr_t count, const intptr_t *steps,
                           int out) {
  int faults = 0;
  ROLLED for (intptr_t i = 0; i < count; i += VECTOR_BYTES / size) {
    Vector a = load_strided(size, block[0] + i * steps[0], steps[0]);
    Vector b = load_strided(size, block[out - 1] + i * steps[out - 1], steps[out - 1]);
    Vector at_pole = pole == NO_POLE ? ZEROS
                     : pole == ONLY_POLES
                         ? ~ZEROS
                         : REAL(size, eq, pole == POLE_AT_FIRST_ZERO ? a : b, ZEROS);
    faults |= faults_in_lanes(size, a, b,
                              load_strided(size, block[out] + i * steps[out], steps[out]), at_pole);
  }
  return faults;
}

static void flag_faults(Loop *loop, char **block, intptr_t count, const intptr_t *steps) {
  const int out = loop->inputs, type = loop->types[0];
  intptr_t index = 0;
  if (loop->operands == out + 1 && loop->types[out - 1] == type &&
      (type == NPY_FLOAT || type == NPY_DOUBLE)) {
    index = count & ~3;
    flag(type == NPY_FLOAT ? faults_of_reals(4, loop->pole, block, index, steps, out)
                           : faults_of_reals(8, loop->pole, block, index, steps, out));
  }
  for (; index < count; index++) {
    char *element[MOST_OPERANDS];
    for (int i = 0; i < loop->operands; i++) element[i] = block[i] + index * steps[i];
    if (specials_in_results(loop, element, 1, steps)) flag(faults_of_element(loop, element));
  }
}

void check_reduction(int type, int before, char **args, intptr_t count, intptr_t step) {
  int after = specials_in(type, args[0], 1, 0);
  if (after & ~before) flag(faults_of_sum(before | specials_in(type, args[1], count, step), after));
}

static bool is_overwritten(const Loop *loop, char **block, intptr_t count, const intptr_t *steps,
                           int input) {
  for (int i = loop->inputs; i < loop->operands; i++) {
    uintptr_t ahead = steps[i] < 0 ? block[i] - block[input] : block[input] - block[i];
    if (ahead <= (uintptr_t)((count - 1) * __builtin_labs(steps[i]))) return true;
  }
  return false;
}

LOOP(guarded) {
  if (loop->operands == 3 && is_reduction(args, steps) && *sizes > 1) {
    int before = specials_in(loop->types[0], args[0], 1, 0);
    run_original(LOOP_ARGUMENTS);
    return check_reduction(loop->types[0], before, args, *sizes, steps[1]);
  }
  for (intptr_t done = 0; done < *sizes; done += BLOCK) {
    intptr_t count = MIN(BLOCK, *sizes - done), saved_steps[MOST_OPERANDS];
    char *block[MOST_OPERANDS], *saved[MOST_OPERANDS];
    for (int i = 0; i < loop->operands; i++) {
      saved[i] = block[i] = args[i] + done * steps[i];
      saved_steps[i] = steps[i];
    }
    // An accumulation's first inputs are its results, and stay in place.
    for (int i = loop->inputs == 2 && steps[2] && is_carried(args, steps); i < loop->inputs; i++) {
      if (!is_overwritten(loop, block, count, steps, i)) continue;
      int size = saved_steps[i] = size_of(loop->types[i]);
      copy(size, saved[i] = scratch + i * BLOCK_BYTES, size, block[i], steps[i], count);
    }
    run_original(block, &count, steps, loop);
    if (specials_in_results(loop, block, count, steps))
      flag_faults(loop, saved, count, saved_steps);
  }
}

INDEXED_LOOP(guarded_at) {
  Loop *loop = context->method->cached_loop_data;
  const intptr_t size = size_of(loop->types[0]), one = 1, dense[] = {size, size, size};
  for (intptr_t i = 0; i < *sizes; i++) {
    char *element = at_index(args[0], args[1] + i * steps[1], steps[0], steps[3]);
    loop->ours((char *[]){element, args[2] + i * steps[2], element}, &one, dense, loop);
  }
  return 0;
}

INLINE void move_listed(int size, char *all, char *few, const uint16_t *places, int count,
                        bool is_back) {
  ROLLED for (int i = 0; i < count; i++, few += size) {
    char *element = all + places[i] * size;
    __builtin_memcpy(is_back ? element : few, is_back ? few : element, size);
  }
}

// Gives NumPy's loop the elements whose results are not finite, all in one call.
OUTLINE void recompute(Loop *loop, char **dense, intptr_t count, const intptr_t *sizes) {
  const int out = loop->inputs, type = loop->types[out];
  uint16_t places[BLOCK];
  intptr_t listed = 0;
  ROLLED for (int i = 0; i < count; i++) {
    places[listed] = i;
    listed += !is_finite(type, dense[out] + i * sizes[out]);
  }
  char *few[MOST_OPERANDS];
  for (int i = 0; i <= out; i++) {
    few[i] = scratch + (MOST_OPERANDS + i) * BLOCK_BYTES;
    if (i == out) run_original(few, &listed, sizes, loop);
    if (sizes[i] == 2)
      move_listed(2, dense[i], few[i], places, listed, i == out);
    else if (sizes[i] == 4)
      move_listed(4, dense[i], few[i], places, listed, i == out);
    else if (sizes[i] == 8)
      move_listed(8, dense[i], few[i], places, listed, i == out);
    else
      move_listed(16, dense[i], few[i], places, listed, i == out);
  }
  flag_faults(loop, few, listed, sizes);
}

void in_blocks(BlockFunction *compute, LOOP_PARAMETERS) {
  const int out = loop->inputs, size = size_of(loop->types[0]),
            out_size = size_of(loop->types[out]);
  const intptr_t dense_steps[] = {size, out == 1 ? out_size : size, out_size};
  const intptr_t spare = out_size == 2 ? 7 : out_size == 4 ? 3 : 1;
  if (out == 2 && *sizes > 1 && is_carried(args, steps)) return guarded(LOOP_ARGUMENTS);
  for (intptr_t done = 0, count; done < *sizes; done += count) {
    count = MIN(BLOCK, *sizes - done);
    char *to = args[out] + done * steps[out], *dense[MOST_OPERANDS];
    // What lies beyond a block in the scratch is computed too, and dropped.
    bool is_whole = !(count & spare), is_direct = is_whole && steps[out] == out_size;
    for (int i = 0; i < out; i++) {
      char *from = dense[i] = args[i] + done * steps[i];
      if (is_whole && steps[i] == size)
        is_direct &= from >= to + count * out_size || to >= from + count * size;
      else
        copy(size, dense[i] = scratch + i * BLOCK_BYTES, size, from, steps[i], count);
    }
    dense[out] = is_direct ? to : scratch + out * BLOCK_BYTES;
    if (!compute(dense[0], dense[out - 1], dense[out], (count + spare) & ~spare)) {
      recompute(loop, dense, count, dense_steps);
    }
    if (!is_direct) copy(out_size, to, steps[out], dense[out], out_size, count);
  }
}
