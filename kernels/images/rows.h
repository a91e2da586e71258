// What the image kernels share. Python checks the arguments and owns all memory.
// A load may reach 16 bytes past a source, which the allocator's own records keep inside the heap.
#pragma once
#include <stdint.h>
#include <wasm_simd128.h>

#include "../routines.h"

#define SPECIALISED static inline __attribute__((always_inline))

// The latest source rows, already at the new width. Each is made once, and only if it is needed.
typedef struct {
  char *memory;
  int slots;
  int row_bytes;
  int next_row;
} Ring;

SPECIALISED void *ring_row(const Ring *ring, int row) {
  return ring->memory + row % ring->slots * ring->row_bytes;
}

// The next row from `first` to `last` that the caller must fill, or -1.
SPECIALISED int missing_row(Ring *ring, int first, int last) {
  if (ring->next_row < first) ring->next_row = first;
  return ring->next_row <= last ? ring->next_row++ : -1;
}

// Stores the first `count` bytes of a vector.
SPECIALISED void store_part(void *target, v128_t vector, int count) {
  uint8_t bytes[16];
  wasm_v128_store(bytes, vector);
  for (int i = 0; i < count; i++) ((volatile uint8_t *)target)[i] = bytes[i];
}
