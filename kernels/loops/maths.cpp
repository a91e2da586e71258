// Transcendental functions, from xsimd. It is C++, and so this one file is too.
// Each takes the range where xsimd is within NumPy's bounds, and leaves the rest to NumPy's loop.
#include <complex>

// xsimd knows wasm only by this name, which the standard headers above must not see.
#define __EMSCRIPTEN__
#include <xsimd/xsimd.hpp>

extern "C" {
#include "guard.h"
}
#undef load
#undef store
#undef any

using Floats = xsimd::batch<float, xsimd::wasm>;
using Doubles = xsimd::batch<double, xsimd::wasm>;

// All bits set are a NaN.
template <class Batch> INLINE Vector or_nan(typename Batch::batch_bool_type is_ours, Batch value) {
  return Vector(value) | ~Vector(is_ours);
}

#define MATHS(name, Batch, is_ours, value)                                                         \
  BLOCKWISE(name) {                                                                                \
    const Vector *in = (const Vector *)a, *end = in + count / Batch::size;                         \
    ROLLED for (Vector *to = (Vector *)out; in < end; in++, to++) {                                \
      Batch x = wasm_v128_load(in);                                                                \
      wasm_v128_store(to, or_nan<Batch>(is_ours, value));                                          \
    }                                                                                              \
  }

template <class Batch> INLINE auto is_positive_normal(Batch x) {
  using Limits = std::numeric_limits<typename Batch::value_type>;
  return (x >= Batch(Limits::min())) & (x <= Batch(Limits::max()));
}

// xsimd's own reduction depends on the largest lane, and so would a value on its neighbours. In
// float64, two parts of pi/2 are enough. `quarters` is 1 for the cosine.
INLINE Floats sine(Floats x, int quarters) {
  Floats turns = wasm_f32x4_nearest(x * 0.63661975f);
  auto reduce = [](Vector x, Vector turns) {
    Doubles k = wasm_f64x2_promote_low_f32x4(turns);
    Doubles rest = Doubles(wasm_f64x2_promote_low_f32x4(x)) - k * 0x1.921fb544p0;
    return wasm_f32x4_demote_f64x2_zero(rest - k * 0x1.0b4611a626331p-34);
  };
  Floats rest =
      wasm_i64x2_shuffle(reduce(x, turns), reduce(swapped(8, x), swapped(8, turns)), 0, 2);
  Vector quadrant = Vector(turns + 0x1.8p23f) + quarters;
  Floats square = rest * rest;
  Vector value = choose(wasm_i32x4_shr(quadrant << 31, 31), xsimd::kernel::detail::cos_eval(square),
                        xsimd::kernel::detail::sin_eval(square, rest));
  return value ^ (quadrant >> 1 << 31);
}

INLINE Floats sine(Floats x) { return Vector(sine(abs(x), 0)) ^ Vector(bitofsign(x)); }

// Between the two bounds the result is subnormal, which xsimd flushes.
template <class Batch> INLINE auto exp_is_normal_or_0(Batch x, double normal, double zero) {
  return (abs(x) < Batch(normal)) | (x < Batch(-zero));
}

extern "C" {
MATHS(exp_f32, Floats, exp_is_normal_or_0(x, 87, 104), exp(x))
MATHS(exp_f64, Doubles, exp_is_normal_or_0(x, 708, 746), exp(x))
MATHS(log_f32, Floats, is_positive_normal(x), log(x))
MATHS(log_f64, Doubles, is_positive_normal(x), log(x))
MATHS(log2_f32, Floats, is_positive_normal(x), log2(x))
MATHS(log10_f32, Floats, is_positive_normal(x), log10(x))
MATHS(log10_f64, Doubles, is_positive_normal(x), log10(x))
MATHS(log1p_f32, Floats, is_positive_normal(x + 1.f) & (x != 0.f), log1p(x))
MATHS(tanh_f32, Floats, x == x, tanh(x))
MATHS(tanh_f64, Doubles, x == x, tanh(x))
MATHS(arctan_f32, Floats, x == x, atan(x))
MATHS(sin_f32, Floats, abs(x) < 0x1p17f, sine(x))
MATHS(cos_f32, Floats, abs(x) < 0x1p17f, sine(abs(x), 1))
}
