// Loops that compute a block, and then look for faults in what is not finite.
#pragma once
#include "../faults.h"

// NumPy's own loop, made loud.
LoopFunction guarded;

// Computes `count` contiguous elements, whose results fill whole vectors. A result that is not
// finite leaves its element to NumPy's loop. Returns whether there is none such.
typedef bool BlockFunction(const void *a, const void *b, void *out, int count);

void in_blocks(BlockFunction *compute, LOOP_PARAMETERS);

// Flags the faults of a reduction, whose result is in place and began with the specials `before`.
void check_reduction(int type, int before, char **args, intptr_t count, intptr_t step);

#define BLOCKWISE(name)                                                                            \
  static BlockFunction name##_block;                                                               \
  LOOP(name) { in_blocks(name##_block, LOOP_ARGUMENTS); }                                          \
  static bool name##_block(const void *a, const void *b UNUSED, void *out, int count)
