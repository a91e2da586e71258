// A stable radix sort of rows of numbers, for `sort` and `argsort`. Python gives it no NaN or -0.0.
#include "../routines.h"
#include "../vector.h"

typedef enum { UNSIGNED, SIGNED, FLOATING } Kind;

// The bits of a number, changed so that they sort as an unsigned integer. Floats have a sign and a
// magnitude, so a negative one has the rest turned over, which undoes itself.
#define TURNED(Key, bits, kind)                                                                    \
  ((bits) ^ ((kind) == FLOATING ? (Key) - ((bits) >> (8 * sizeof(Key) - 1)) >> 1 : 0))

#define RADIX_SORT(name, Key)                                                                      \
  OUTLINE void name##_pass(const Key *from, Key *to, const int32_t *from_places,                   \
                           int32_t *to_places, int count, int *starts, int shift, int mask) {      \
    if (!to_places) {                                                                              \
      for (int i = 0; i < count; i++) to[starts[from[i] >> shift & mask]++] = from[i];             \
      return;                                                                                      \
    }                                                                                              \
    for (int i = 0; i < count; i++) {                                                              \
      int place = starts[from[i] >> shift & mask]++;                                               \
      to[place] = from[i], to_places[place] = from_places[i];                                      \
    }                                                                                              \
  }                                                                                                \
  OUTLINE void name##_row(Key *row, Key *spare, int32_t *places, int32_t *spare_places, int count, \
                          Kind kind) {                                                             \
    const int width = 8 * sizeof(Key), digit = count < 4096 ? 8 : 11, mask = (1 << digit) - 1;     \
    const Key sign = kind == UNSIGNED ? 0 : (Key)1 << (width - 1);                                 \
    Key *keys = row, varying = 0;                                                                  \
    int32_t *order = places, falls = 0;                                                            \
    for (int i = 0; i < count; i++) row[i] = TURNED(Key, row[i], kind) ^ sign;                     \
    for (int i = 1; i < count; i++) varying |= row[i] ^ row[0], falls |= row[i] < row[i - 1];      \
    for (int i = 0; places && i < count; i++) places[i] = i;                                       \
    for (int shift = 0; falls && shift < width; shift += digit) {                                  \
      if (!(varying >> shift & mask)) continue;                                                    \
      int *starts = __builtin_memset(scratch, 0, sizeof(int) << digit);                            \
      for (int i = 0; i < count; i++) starts[keys[i] >> shift & mask]++;                           \
      for (int i = 0, sum = 0; i <= mask; i++) sum += starts[i], starts[i] = sum - starts[i];      \
      Key *to = keys == row ? spare : row;                                                         \
      int32_t *to_places = keys == row ? spare_places : places;                                    \
      name##_pass(keys, to, order, to_places, count, starts, shift, mask);                         \
      keys = to, order = to_places;                                                                \
    }                                                                                              \
    for (int i = 0; i < count; i++) row[i] = TURNED(Key, keys[i] ^ sign, kind);                    \
    if (order != places) __builtin_memcpy(places, order, count * sizeof *places);                  \
  }                                                                                                \
  /* values, a spare row, places or 0, a spare row of them or 0, rows, their length, Kind */       \
  static void name(const Argument *args) {                                                         \
    int32_t *places = args[2].data, count = args[5].integer;                                       \
    for (int row = 0; row < args[4].integer; row++) {                                              \
      name##_row((Key *)args[0].data + row * count, args[1].data,                                  \
                 places ? places + row * count : NULL, args[3].data, count, args[6].integer);      \
    }                                                                                              \
  }                                                                                                \
  REGISTER(name)

RADIX_SORT(sort_bits8, uint8_t)
RADIX_SORT(sort_bits16, uint16_t)
RADIX_SORT(sort_bits32, uint32_t)
RADIX_SORT(sort_bits64, uint64_t)
