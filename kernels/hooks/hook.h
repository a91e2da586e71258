// A function that stands in front of one of NumPy's, in the place from which all callers take it.
#pragma once
#include "../faults.h"

typedef enum { METHOD, UFUNC_CALL, NUMBER_SLOT, MAPPING_SLOT } Place;

typedef struct {
  void *ours;
  Place place;
  int slot;
  void *original;
  // The Python function that gets the calls worth its cost. It may answer NotImplemented.
  Object *route;
} Hook;

// Declares the hook `name`, and begins its function.
#define HOOK(name, place, slot, Result, ...)                                                       \
  static Result name##_call(__VA_ARGS__);                                                          \
  static Hook name = {name##_call, place, slot, NULL, NULL};                                       \
  REGISTER(name) static Result name##_call(__VA_ARGS__)

#define CALL_PARAMETERS Object *self, Object *const *args, intptr_t count, Object *keywords
#define CALL_ARGUMENTS self, args, count, keywords

// Python's function that tells of a 32-bit overflow, given the operation's name.
extern Object *wrapping_reporter;

// Passes `result` on, unless the report of an overflow under way raises.
Object *report_wrapping(Object *result, const char *name);

INLINE Object *reported(Object *result, const char *name) {
  return has_wrapped ? report_wrapping(result, name) : result;
}

// The argument at `position` or called `name`, or NULL.
Object *argument(int position, const char *name, Object *const *args, intptr_t count,
                 Object *keywords);

INLINE Array *as_array(Object *object) {
  return object && object->type == ARRAY_TYPE ? (Array *)object : NULL;
}
