// Transcendental functions, from xsimd.
// Each takes the range where xsimd is within NumPy's bounds, and leaves the rest to NumPy's loop.
#include "../api.h"
#include <complex>

extern "C" {
#include "../loops/guard.h"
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

template <class Batch> INLINE auto is_moderate(Batch x) { return abs(x) < Batch(0x1p60); }

template <class Batch> INLINE Batch angle(Batch up, Batch along) {
  using Real = typename Batch::value_type;
  constexpr long double PI = 3.14159265358979323846264338327950288L;
  constexpr Real PI_HIGH = PI, PI_LOW = PI - PI_HIGH;
  Batch steepness = atan(min(abs(up / along), Batch(0x1p60)));
  Vector is_behind = sizeof(Real) == 4 ? wasm_i32x4_shr(along, 31) : wasm_i64x2_shr(along, 63);
  Batch value = choose(is_behind, (PI_HIGH - steepness) + PI_LOW, steepness);
  // Image gradients are often both 0.
  return select(up == Batch(0), Batch(is_behind & Vector(Batch(PI_HIGH))), value) ^ bitofsign(up);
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

INLINE Floats hyperbolic_cosine(Floats x) {
  Floats up = exp(abs(x));
  return 0.5f * up + 0.5f / up;
}

INLINE Floats inverse_sinh(Floats x) { return log1p(x + x * x / (sqrt(x * x + 1.f) + 1.f)); }

INLINE Floats inverse_cosh(Floats above_1) {
  return log1p(above_1 + sqrt(above_1 * above_1 + (above_1 + above_1)));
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
MATHS(exp2_f32, Floats, abs(x) < 126.f, exp2(x))
MATHS(expm1_f32, Floats, (abs(x) < 87.f) & (x != 0.f), expm1(x))
MATHS(sinh_f32, Floats, abs(x) < 87.f, sinh(x))
MATHS(cosh_f32, Floats, abs(x) < 87.f, hyperbolic_cosine(x))
MATHS(arcsinh_f32, Floats, is_moderate(x), inverse_sinh(abs(x)) ^ bitofsign(x))
MATHS(arccosh_f32, Floats, (x >= 1.f) & is_moderate(x), inverse_cosh(x - 1.f))
MATHS(arctanh_f32, Floats, abs(x) < 1.f, atanh(x))
MATHS(arcsin_f32, Floats, abs(x) <= 1.f, asin(x))
MATHS(arcsin_f64, Doubles, abs(x) <= 1., asin(x))
MATHS(arccos_f32, Floats, abs(x) <= 1.f, acos(x))
MATHS(arccos_f64, Doubles, abs(x) <= 1., acos(x))
MATHS(arctan2_f64, Doubles, is_moderate(x) & is_moderate(y), angle(x, y))
MATHS(logaddexp_f32, Floats, abs(x - y) < 87.f, max(x, y) + log1p(exp(-abs(x - y))))
MATHS(tan_f32, Floats, abs(x) < 0x1p17f,
      Vector(sine(abs(x), 0) / sine(abs(x), 1)) ^ Vector(bitofsign(x)))
MATHS(sin_f32, Floats, abs(x) < 0x1p17f, sine(x))
MATHS(cos_f32, Floats, abs(x) < 0x1p17f, sine(abs(x), 1))
}
