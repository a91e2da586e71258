#pragma once
#include "../api.h"

enum { CAST_TYPES = NPY_HALF + 1 };

// NumPy's strided loop for each cast that we replace, by the types' numbers.
extern PyArrayMethod_StridedLoop *original_casts[CAST_TYPES][CAST_TYPES];
