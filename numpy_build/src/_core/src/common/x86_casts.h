// C leaves open what a float becomes that its new type cannot hold. These give what x86-64 does,
// and set the flags that its processor would.
#pragma once
#include "npy_fenv.h"
#include <stdint.h>

// Its instructions truncate to a signed integer, and give the lowest one where that fails.
#define X86_TRUNCATE(bits, x)                                                                      \
  ((x) < -(double)INT##bits##_MIN && (x) - (double)INT##bits##_MIN > -1                            \
       ? (int##bits##_t)(x)                                                                        \
       : (feraiseexcept(FE_INVALID), INT##bits##_MIN))

#define X86_TO_UINT64(x)                                                                           \
  ((x) >= 0x1p63 ? (uint64_t)X86_TRUNCATE(64, (x) - 0x1p63) ^ INT64_MIN                            \
                 : (uint64_t)X86_TRUNCATE(64, x))

// It takes the narrowest instruction that holds the type. Only long double has one for 16 bits.
#define X86_TO_INTEGER(type, value)                                                                \
  ({                                                                                               \
    const __auto_type x_ = (value);                                                                \
    const int half_bytes_ = 2 * sizeof(type) + ((type) - 1 > 0);                                   \
    half_bytes_ <= 4 && sizeof x_ > 8 ? (type)X86_TRUNCATE(16, x_)                                 \
    : half_bytes_ <= 8                ? (type)X86_TRUNCATE(32, x_)                                 \
    : half_bytes_ <= 16               ? (type)X86_TRUNCATE(64, x_)                                 \
                                      : (type)X86_TO_UINT64(x_);                                   \
  })

#define X86_TO_FLOAT(type, value)                                                                  \
  ({                                                                                               \
    const __auto_type x_ = (value);                                                                \
    const type result_ = x_;                                                                       \
    if (sizeof result_ < sizeof x_ && __builtin_isinf(result_) && !__builtin_isinf(x_)) {          \
      feraiseexcept(FE_OVERFLOW);                                                                  \
    }                                                                                              \
    result_;                                                                                       \
  })
