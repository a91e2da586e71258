// Transcendental functions, from xsimd. It is C++, and so this one file is too.
// Each takes the range where xsimd is within NumPy's bounds, and leaves the rest to NumPy's loop.
#include "../api.h"
#include <complex>

extern "C" {
#include "guard.h"
}
#undef load
#undef store
#undef any

// It need not look for the special values that we keep from it.
#define __FAST_MATH__
#define XSIMD_NO_DENORMALS
#define wasm_f32x4_splat(value) kept(wasm_f32x4_splat(value))
#define wasm_f64x2_splat(value) kept(wasm_f64x2_splat(value))
#define wasm_i32x4_splat(value) kept(wasm_i32x4_splat(value))
#define wasm_i64x2_splat(value) kept(wasm_i64x2_splat(value))
#include <xsimd/xsimd.hpp>

using Floats = xsimd::batch<float, xsimd::wasm>;
using Doubles = xsimd::batch<double, xsimd::wasm>;

// xsimd has no wasm form of these, and goes lane by lane. It converts only small whole numbers
// here.
namespace xsimd {
template <> inline Floats nearbyint(const Floats &x) noexcept { return wasm_f32x4_nearest(x); }
template <> inline Doubles nearbyint(const Doubles &x) noexcept { return wasm_f64x2_nearest(x); }

template <> inline batch<int32_t, wasm> to_int(const Floats &x) noexcept {
  return wasm_i32x4_sub(x + 0x1.8p23f, Floats(0x1.8p23f));
}

template <> inline batch<int64_t, wasm> to_int(const Doubles &x) noexcept {
  return wasm_i64x2_sub(x + 0x1.8p52, Doubles(0x1.8p52));
}

template <> inline Doubles to_float(const batch<int64_t, wasm> &x) noexcept {
  return Doubles(wasm_i64x2_add(x, Doubles(0x1.8p52))) - 0x1.8p52;
}
} // namespace xsimd

// All bits set are a NaN.
#define MATHS(name, Batch, is_ours, value)                                                         \
  BLOCKWISE(name) {                                                                                \
    const Vector *first = (const Vector *)a, *second = (const Vector *)b;                          \
    Vector *to = (Vector *)out, *end = to + count / Batch::size, left_out = ZEROS;                 \
    ROLLED for (; to < end; first++, second++, to++) {                                             \
      Batch x = wasm_v128_load(first), y UNUSED = wasm_v128_load(second);                          \
      Vector is_theirs = ~Vector(is_ours);                                                         \
      wasm_v128_store(to, Vector(value) | is_theirs);                                              \
      left_out |= is_theirs;                                                                       \
    }                                                                                              \
    return !wasm_v128_any_true(left_out);                                                          \
  }

template <class Batch> INLINE auto is_positive_normal(Batch x) {
  using Limits = std::numeric_limits<typename Batch::value_type>;
  return (x >= Batch(Limits::min())) & (x <= Batch(Limits::max()));
}

INLINE auto is_moderate(Floats x) { return abs(x) < 0x1p60f; }

INLINE Floats angle(Floats up, Floats along) {
  Floats sign = bitofsign(up), steepness = atan(min(abs(up / along), Floats(0x1p60f)));
  Vector is_behind = wasm_i32x4_shr(along, 31);
  Floats value = choose(is_behind, (3.14159274f - steepness) - 8.742278e-8f, steepness);
  // Image gradients are often both 0.
  return select(up == 0.f, Floats(is_behind & Vector(Floats(3.14159274f))), value) ^ sign;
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

// xsimd's two formulas, without its branches between them.
template <class Batch> INLINE Batch hyperbolic_tangent(Batch x, double saturated) {
  Batch size = min(abs(x), Batch(saturated)), one(1);
  Batch far = one - Batch(2) / (one + exp(size + size));
  return select(size < Batch(0.625), xsimd::kernel::detail::tanh_kernel<Batch>::tanh(size), far) ^
         bitofsign(x);
}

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
MATHS(tanh_f32, Floats, x == x, hyperbolic_tangent(x, 10))
MATHS(tanh_f64, Doubles, x == x, hyperbolic_tangent(x, 20))
MATHS(arctan_f32, Floats, is_moderate(x), atan(x))
MATHS(arctan2_f32, Floats, is_moderate(x) & is_moderate(y), angle(x, y))
MATHS(sin_f32, Floats, abs(x) < 0x1p17f, sine(x))
MATHS(cos_f32, Floats, abs(x) < 0x1p17f, sine(abs(x), 1))
}
