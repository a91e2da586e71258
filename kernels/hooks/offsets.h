// Turns indices and masks into offsets in bytes, a block at a time.
#pragma once
#include "../vector.h"
#include "hook.h"

// Room for that many offsets must hold a vector more.
enum { BLOCK = 512, OFFSETS_ROOM = BLOCK + 4 };

// The object, if it is a contiguous array with some elements, of a type that is handled here.
PyArrayObject *as_mask(PyObject *object);
PyArrayObject *as_indices(PyObject *object);

// Adds `count` indices times `stride` to the offsets. False if one is outside the axis.
bool add_offsets(int32_t *offsets, const PyArrayObject *indices, intptr_t start, int count,
                 intptr_t length, intptr_t stride);

// Lists the places of the true elements times `stride`, and gives how many there are.
int list_offsets(int32_t *offsets, const char *mask, int count, intptr_t stride);
