// Functions that our own Python calls directly, through `kernels.routine`.
#pragma once

typedef union {
  void *data;
  int integer;
  double real;
} Argument;

typedef struct {
  const char *name;
  void (*run)(const Argument *args);
} Routine;

// Ends with an empty entry.
extern const Routine IMAGE_ROUTINES[];
