// Reductions of arrays with a short last axis, where NumPy's iterator costs more than the loop.
// These run the ufunc's own loop, in the order in which NumPy would.
#include "../vector.h"

// (n)->(): the output holds each row's first element, or for a sum 0, and the input the rest.
LOOP(fold_rows) {
  const intptr_t rows = sizes[0], length = sizes[1], row_step = steps[0], step = steps[2];
  if (length >= 8) {
    const intptr_t reducing[] = {0, step, 0};
    for (intptr_t row = 0; row < rows; row++) {
      char *out = args[1] + row * steps[1];
      loop->ours((char *[]){out, args[0] + row * row_step, out}, &length, reducing, loop);
    }
    return;
  }
  // NumPy takes so few in order, and so can we for many rows at once.
  const intptr_t across[] = {steps[1], row_step, steps[1]};
  for (intptr_t row = 0, count; row < rows; row += count) {
    count = MIN(512, rows - row);
    char *out = args[1] + row * steps[1];
    for (intptr_t i = 0; i < length; i++) {
      loop->ours((char *[]){out, args[0] + row * row_step + i * step, out}, &count, across, loop);
    }
  }
}

// (m,n)->(n), likewise.
LOOP(fold_columns) {
  const intptr_t along[] = {steps[4], steps[3], steps[4]};
  for (intptr_t row = 0; row < sizes[1]; row++) {
    loop->ours((char *[]){args[1], args[0] + row * steps[2], args[1]}, &sizes[2], along, loop);
  }
}
