// The image kernels, by the names with which ops/simd.py asks for them.
#include "../routines.h"

void normalise_bytes(const Argument *args);
void resize_bytes(const Argument *args);
void resize_floats(const Argument *args);
void resize_nearest(const Argument *args);
void rgba_to_luma(const Argument *args);

const Routine IMAGE_ROUTINES[] = {
    {"normalise_bytes", normalise_bytes}, {"resize_bytes", resize_bytes},
    {"resize_floats", resize_floats},     {"resize_nearest", resize_nearest},
    {"rgba_to_luma", rgba_to_luma},       {0},
};
