// How a kernel is declared. Python finds it by its name, and says where it goes.
#pragma once
#include "api.h"

// A ufunc's inner loop, and its data where that loop is ours.
typedef struct Loop Loop;
typedef void LoopFunction(char **args, const intptr_t *sizes, const intptr_t *steps, Loop *data);

typedef struct {
  const char *name;
  void *function;
} Kernel;

// The linker gathers these into one table. A constructor for each would have to be compiled at
// every start.
#define REGISTER(function)                                                                         \
  __attribute__((used, retain, section("kernels"))) static Kernel entry_##function = {             \
      #function, (void *)&function};

// Where an infinity from finite inputs is a division by zero, and no overflow.
typedef enum { NO_POLE, POLE_AT_FIRST_ZERO, POLE_AT_SECOND_ZERO, ONLY_POLES } Pole;

// What each of our ufunc loops is told of the one that it replaces.
struct Loop {
  LoopFunction *ours, *original;
  Loop *original_data;
  int inputs, operands;
  char types[4];
  Pole pole;
};

#define UNUSED __attribute__((unused))
#define LOOP_PARAMETERS char **args, const intptr_t *sizes, const intptr_t *steps, Loop *loop UNUSED
#define LOOP(name)                                                                                 \
  LoopFunction name;                                                                               \
  REGISTER(name) void name(LOOP_PARAMETERS)
#define LOOP_ARGUMENTS args, sizes, steps, loop

// The loop of a cast or a sort. The one that it replaces is the method's static data.
#define METHOD_PARAMETERS                                                                          \
  PyArrayMethod_Context *context, char *const *args, const intptr_t *sizes, const intptr_t *steps, \
      NpyAuxData *extra UNUSED
#define METHOD_LOOP(name)                                                                          \
  static PyArrayMethod_StridedLoop name;                                                           \
  REGISTER(name) static int name(METHOD_PARAMETERS)
#define METHOD_ARGUMENTS context, args, sizes, steps, extra

// These are templates: their constant arguments leave only the code of one type.
#define INLINE static inline __attribute__((always_inline))
// V8 optimises a function for its next call, so long work is many calls of one of these.
#define OUTLINE static __attribute__((noinline))

#define MIN(a, b) ((a) < (b) ? (a) : (b))

INLINE void run_original(LOOP_PARAMETERS) {
  loop->original(args, sizes, steps, loop->original_data);
}

INLINE int run_original_method(METHOD_PARAMETERS) {
  return ((PyArrayMethod_StridedLoop *)context->method->static_data)(METHOD_ARGUMENTS);
}

// NumPy reduces by calling a binary loop whose first input is its output, and does not move.
INLINE bool is_reduction(char **args, const intptr_t *steps) {
  return args[0] == args[2] && steps[0] == 0 && steps[2] == 0;
}

// In a reduction or an accumulation, each result is the next first input.
INLINE bool is_carried(char **args, const intptr_t *steps) {
  return steps[0] == steps[2] && args[0] + steps[2] == args[2];
}

INLINE int size_of(int type) {
  switch (type) {
  case NPY_BOOL ... NPY_UBYTE:
    return 1;
  case NPY_SHORT:
  case NPY_USHORT:
  case NPY_HALF:
    return 2;
  case NPY_INT ... NPY_ULONG:
  case NPY_FLOAT:
    return 4;
  case NPY_LONGDOUBLE:
  case NPY_CDOUBLE:
    return 16;
  default:
    return 8;
  }
}
