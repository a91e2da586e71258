// Casts between the common types. A value that does not fit is left to NumPy's loop.
#include "longs.h"

typedef uint8_t u8;
typedef int8_t i8;
typedef uint16_t u16;
typedef int16_t i16;
typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;
typedef float f32;
typedef double f64;

#define FOUR(type) type __attribute__((vector_size(4 * sizeof(type)), aligned(1)))

static int cast_originally(PyArrayMethod_Context *context, char *from, char *to, intptr_t count,
                           const intptr_t *steps, NpyAuxData *extra) {
  return run_original_method(context, (char *[]){from, to}, &count, steps, extra);
}

// Four floats, as two vectors of doubles.
INLINE void load_doubles(int size, Vector *x, const char *from, intptr_t step) {
  if (size == 8) {
    x[0] = gather(8, from, step), x[1] = gather(8, from + 2 * step, step);
  } else {
    const Vector four = gather(4, from, step);
    x[0] = wasm_f64x2_promote_low_f32x4(four);
    x[1] = wasm_f64x2_promote_low_f32x4(swapped(8, four));
  }
}

// These two give the count done, and stop before a value that may not fit.
INLINE intptr_t demote(const char *from, intptr_t step, char *to, intptr_t count) {
  const Vector infinity = kept(wasm_f32x4_splat(__builtin_inff()));
  intptr_t left = count;
  ROLLED for (; left >= 4; left -= 4, from += 4 * step, to += VECTOR_BYTES) {
    Vector x[2];
    load_doubles(8, x, from, step);
    const Vector floats = wasm_i64x2_shuffle(wasm_f32x4_demote_f64x2_zero(x[0]),
                                             wasm_f32x4_demote_f64x2_zero(x[1]), 0, 2);
    if (any(wasm_f32x4_eq(wasm_f32x4_abs(floats), infinity))) break;
    store(to, floats);
  }
  return count - left;
}

// Wasm's own conversion saturates, which is slow. A whole number plus 1.5 * 2^52 is in the low
// bits.
INLINE intptr_t to_integers(int size, int to_size, bool is_signed, const char *from, intptr_t step,
                            char *to, intptr_t count) {
  typedef FOUR(u8) Bytes;
  typedef FOUR(u16) Shorts;
  const double end = to_size == 8 ? 0x1p51 : 0x1p31;
  const Vector above = kept(wasm_f64x2_splat(is_signed ? -end : -1));
  const Vector below = kept(wasm_f64x2_splat(end)), shift = kept(wasm_f64x2_splat(0x1.8p52));
  intptr_t left = count;
  ROLLED for (; left >= 4; left -= 4, from += 4 * step, to += 4 * to_size) {
    Vector x[2], fit[2];
    load_doubles(size, x, from, step);
    UNROLLED for (int v = 0; v < 2; v++) {
      fit[v] = wasm_f64x2_gt(x[v], above) & wasm_f64x2_lt(x[v], below);
      x[v] = wasm_f64x2_add(wasm_f64x2_trunc(x[v]), shift);
    }
    if (!wasm_i32x4_all_true(fit[0] & fit[1])) break;
    const Vector words = wasm_i32x4_shuffle(x[0], x[1], 0, 2, 4, 6);
    if (to_size == 1) *(Bytes *)to = __builtin_convertvector(words, Bytes);
    if (to_size == 2) *(Shorts *)to = __builtin_convertvector(words, Shorts);
    if (to_size == 4) store(to, words);
    if (to_size == 8) {
      store(to, wasm_i64x2_sub(x[0], shift)), store(to + VECTOR_BYTES, wasm_i64x2_sub(x[1], shift));
    }
  }
  return count - left;
}

#define IS_FLOAT(type) ((type)0.5 != 0)

// `fits` and `value` are expressions in x, which is one element or four. The context has flags
// only for casting="same_value".
#define CAST(name, From, Via, To, value, fits, may_not_fit)                                        \
  static int name(PyArrayMethod_Context *context, char *const *data, const intptr_t *sizes,        \
                  const intptr_t *steps, NpyAuxData *extra) {                                      \
    char *from = data[0], *to = data[1];                                                           \
    intptr_t count = *sizes, from_step = steps[0], to_step = steps[1];                             \
    if (context->flags) return cast_originally(context, from, to, count, steps, extra);            \
    const bool is_dense = from_step == sizeof(From);                                               \
    if (may_not_fit && IS_FLOAT(From) && (sizeof(From) == 8 || sizeof(To) == 8 || !is_dense)) {    \
      intptr_t done = to_step != sizeof(To) ? 0                                                    \
                      : IS_FLOAT(To) ? demote(from, from_step, to, count)                          \
                                     : to_integers(sizeof(From), sizeof(To), (To) - 1 < 0, from,   \
                                                   from_step, to, count);                          \
      from += done * from_step, to += done * to_step, count -= done;                               \
    } else if (is_dense && to_step == sizeof(To)) {                                                \
      typedef FOUR(From) Froms;                                                                    \
      typedef FOUR(Via) Vias;                                                                      \
      typedef FOUR(To) Tos;                                                                        \
      _Pragma("clang loop unroll_count(2)") for (; count >= 4; count -= 4) {                       \
        Froms x = *(Froms *)from;                                                                  \
        if (may_not_fit && !__builtin_reduce_and(fits)) break;                                     \
        *(Tos *)to = __builtin_convertvector(__builtin_convertvector(value, Vias), Tos);           \
        from += sizeof(Froms), to += sizeof(Tos);                                                  \
      }                                                                                            \
    }                                                                                              \
    _Pragma("clang loop unroll_count(2) vectorize(disable)") for (; count > 0; count--) {          \
      From x = *(From *)from;                                                                      \
      if (may_not_fit && !(fits)) {                                                                \
        return cast_originally(context, from, to, count, steps, extra);                            \
      }                                                                                            \
      *(To *)to = (Via)(value);                                                                    \
      from += from_step, to += to_step;                                                            \
    }                                                                                              \
    return 0;                                                                                      \
  }                                                                                                \
  REGISTER(name)

#define EXACT(From, Via, To) CAST(cast_##From##_##To, From, Via, To, x, x == 0, false)
#define FROM_BOOL(To) CAST(cast_bool_##To, u8, i32, To, (x != 0) & 1, x == 0, false)

#define FROM_NARROW(From)                                                                          \
  EXACT(From, i32, i32) EXACT(From, i32, i64) EXACT(From, i32, f32) EXACT(From, i32, f64)

FROM_NARROW(u8)
FROM_NARROW(i8)
FROM_NARROW(u16)
FROM_NARROW(i16)
EXACT(u8, u32, u32)
EXACT(u8, u32, u64)
EXACT(u16, u32, u64)
EXACT(u32, u32, u64)
EXACT(u8, i16, i16)
EXACT(u8, u16, u16)
EXACT(i32, i32, u8)
EXACT(i32, i32, i64)
EXACT(i32, i32, f32)
EXACT(i32, i32, f64)
EXACT(f32, f64, f64)
FROM_BOOL(i32)
FROM_BOOL(i64)
FROM_BOOL(f32)
FROM_BOOL(f64)

#define FROM_LONGS(To)                                                                             \
  METHOD_LOOP(cast_i64_##To) {                                                                     \
    typedef FOUR(To) Tos;                                                                          \
    char *from = args[0], *to = args[1];                                                           \
    intptr_t left = *sizes;                                                                        \
    const bool is_ours = steps[0] == 8 && steps[1] == sizeof(To) && !context->flags;               \
    Vector four;                                                                                   \
    ROLLED for (; is_ours && left >= 4 && narrow_longs(&four, from);                               \
                left -= 4, from += 32, to += sizeof(Tos)) {                                        \
      *(Tos *)to = __builtin_convertvector(four, Tos);                                             \
    }                                                                                              \
    return cast_originally(context, from, to, left, steps, extra);                                 \
  }

FROM_LONGS(u8)
FROM_LONGS(f32)
FROM_LONGS(f64)

CAST(cast_f64_f32, f64, f32, f32, x, (__builtin_elementwise_abs(x) < 0x1.ffffffp127) | (x - x != 0),
     true)

// A desktop narrows from int32, and so do we. In float32, -2^31 - 1 is -2^31.
#define TO_SIGNED(From, Via, To, end)                                                              \
  CAST(cast_##From##_##To, From, Via, To, x,                                                       \
       (sizeof(From) > sizeof(Via) ? x > (From)(-end - 1) : x >= (From) - end) & (x < (From)end),  \
       true)
#define TO_UNSIGNED(From, Via, To, end)                                                            \
  CAST(cast_##From##_##To, From, Via, To, x, (x > -1) & (x < (From)end), true)

#define TO_INTEGERS(From)                                                                          \
  TO_SIGNED(From, i32, i8, 0x1p31)                                                                 \
  TO_SIGNED(From, i32, i16, 0x1p31)                                                                \
  TO_SIGNED(From, i32, i32, 0x1p31)                                                                \
  TO_SIGNED(From, i64, i64, 0x1p63)                                                                \
  TO_SIGNED(From, i32, u8, 0x1p31)                                                                 \
  TO_SIGNED(From, i32, u16, 0x1p31)                                                                \
  TO_UNSIGNED(From, u32, u32, 0x1p32)                                                              \
  TO_UNSIGNED(From, u64, u64, 0x1p64)

TO_INTEGERS(f32)
TO_INTEGERS(f64)
