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

// Looks at each result that is not finite. With `recompute`, NumPy's loop first gives its value.
static void inspect(Loop *loop, char **block, intptr_t count, const intptr_t *steps,
                    bool recompute) {
  if (!specials_in_results(loop, block, count, steps)) return;
  const intptr_t one = 1, out = loop->inputs, last = loop->operands - 1;
  for (intptr_t index = 0; index < count; index++) {
    if (is_finite(loop->types[out], block[out] + index * steps[out]) &&
        (last == out || is_finite(loop->types[last], block[last] + index * steps[last])))
      continue;
    char *element[MOST_OPERANDS];
    for (int i = 0; i <= last; i++) element[i] = block[i] + index * steps[i];
    if (recompute) run_original(element, &one, steps, loop);
    flag(faults_of_element(loop, element));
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
    intptr_t count = MIN(BLOCK, *sizes - done), kept_steps[MOST_OPERANDS];
    char *block[MOST_OPERANDS], *kept[MOST_OPERANDS];
    for (int i = 0; i < loop->operands; i++) {
      kept[i] = block[i] = args[i] + done * steps[i];
      kept_steps[i] = steps[i];
    }
    for (int i = 0; i < loop->inputs; i++) {
      if (!is_overwritten(loop, block, count, steps, i)) continue;
      int size = kept_steps[i] = size_of(loop->types[i]);
      copy(size, kept[i] = scratch + i * BLOCK_BYTES, size, block[i], steps[i], count);
    }
    run_original(block, &count, steps, loop);
    inspect(loop, kept, count, kept_steps, false);
  }
}

void in_blocks(BlockFunction *compute, LOOP_PARAMETERS) {
  const int out = loop->inputs;
  // Where each result feeds the next, a block is one element.
  bool is_carried = out == 2 && steps[0] == steps[2] && args[0] + steps[2] == args[2];
  for (intptr_t done = 0, count; done < *sizes; done += count) {
    count = is_carried ? 1 : MIN(BLOCK, *sizes - done);
    const int padded = (count + 3) & ~3;
    char *block[MOST_OPERANDS], *dense[MOST_OPERANDS];
    intptr_t dense_steps[MOST_OPERANDS];
    bool is_apart = true;
    for (int i = 0; i <= out; i++) dense[i] = block[i] = args[i] + done * steps[i];
    for (int i = 0; i <= out; i++) {
      int size = dense_steps[i] = size_of(loop->types[i]);
      bool fits = steps[i] == size && count == padded;
      if (!fits || (i == out && !is_apart)) dense[i] = scratch + i * BLOCK_BYTES;
      if (i == out) break;
      if (fits)
        is_apart &= !must_go_in_order(block[i], size, block[out], steps[out], count) &&
                    block[i] != block[out];
      else {
        copy(size, dense[i], size, block[i], steps[i], count);
        copy(size, dense[i] + count * size, size, block[i], 0, padded - count);
      }
    }
    compute(dense[0], dense[1], dense[out], padded);
    inspect(loop, dense, count, dense_steps, true);
    if (dense[out] != block[out]) {
      copy(dense_steps[out], block[out], steps[out], dense[out], dense_steps[out], count);
    }
  }
}
