// The language of src/formulas over Highway vectors, and the formulas compiled in it.

// Highway includes this once for each instruction set, so it has no ordinary guard.
#if defined(STAGELIGHT_CPU_REAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGELIGHT_CPU_REAL_INL
#undef STAGELIGHT_CPU_REAL_INL
#else
#define STAGELIGHT_CPU_REAL_INL
#endif

#include <hwy/highway.h>

#include "formulas/constants.hpp"

// Inlining all of the portable fallback's loops over lanes would take the compiler minutes. Only
// processors without SSE4 or NEON run it.
#undef STAGELIGHT_INLINE
#if HWY_TARGET == HWY_EMU128
#define STAGELIGHT_INLINE [[gnu::noinline]] inline
#else
#define STAGELIGHT_INLINE HWY_INLINE
#endif

HWY_BEFORE_NAMESPACE();
namespace stagelight::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using namespace formulas;

using Floats = hn::ScalableTag<float>;
using Ints = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;
using Shorts = hn::Repartition<std::int16_t, Floats>;

/// Only instruction sets with a fixed vector size are built.
constexpr int lanes = hn::MaxLanes(Floats());

/// Always initialise one: on Arm, GCC cannot inline Highway's constructor into an implicit one.
struct Real {
  hn::Vec<Floats> v;
};

struct Mask {
  hn::Mask<Floats> m;
};

STAGELIGHT_INLINE Real splat(float value) { return {hn::Set(Floats(), value)}; }
STAGELIGHT_INLINE Real load(const float* from) { return {hn::LoadU(Floats(), from)}; }
STAGELIGHT_INLINE void store(Real value, float* to) { hn::StoreU(value.v, Floats(), to); }

#define STAGELIGHT_BINARY(Result, name, Operation)                                    \
  STAGELIGHT_INLINE Result name(Real a, Real b) { return {hn::Operation(a.v, b.v)}; } \
  STAGELIGHT_INLINE Result name(Real a, float b) { return name(a, splat(b)); }        \
  STAGELIGHT_INLINE Result name(float a, Real b) { return name(splat(a), b); }
STAGELIGHT_BINARY(Real, operator+, Add)
STAGELIGHT_BINARY(Real, operator-, Sub)
STAGELIGHT_BINARY(Real, operator*, Mul)
STAGELIGHT_BINARY(Real, operator/, Div)
STAGELIGHT_BINARY(Real, min, Min)
STAGELIGHT_BINARY(Real, max, Max)
STAGELIGHT_BINARY(Mask, below, Lt)
STAGELIGHT_BINARY(Mask, above, Gt)
#undef STAGELIGHT_BINARY

/// Highway's Iota fills its lanes one by one.
STAGELIGHT_INLINE Real counting_from(int first) {
  static constexpr float counts[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load(counts) + static_cast<float>(first);
}

/// NaN becomes `low`.
template <class Bound>
STAGELIGHT_INLINE Real clamp(Real value, Bound low, Bound high) {
  return min(max(value, low), high);
}
STAGELIGHT_INLINE Real abs(Real value) { return {hn::Abs(value.v)}; }
STAGELIGHT_INLINE Real floor(Real value) { return {hn::Floor(value.v)}; }
STAGELIGHT_INLINE Real sqrt(Real value) { return {hn::Sqrt(value.v)}; }

STAGELIGHT_INLINE Real rough_inverse_sqrt(Real value) {
  // Only x86's estimate is close enough.
  if constexpr (!HWY_ARCH_X86 || HWY_TARGET == HWY_EMU128) return 1.0F / sqrt(value);
  return {hn::ApproximateReciprocalSqrt(value.v)};
}

STAGELIGHT_INLINE Mask both(Mask a, Mask b) { return {hn::And(a.m, b.m)}; }
STAGELIGHT_INLINE Mask either(Mask a, Mask b) { return {hn::Or(a.m, b.m)}; }
STAGELIGHT_INLINE Mask negate(Mask a) { return {hn::Not(a.m)}; }
STAGELIGHT_INLINE bool any(Mask a) { return !hn::AllFalse(Floats(), a.m); }
STAGELIGHT_INLINE bool all(Mask a) { return hn::AllTrue(Floats(), a.m); }
STAGELIGHT_INLINE Real pick(Mask mask, Real a, Real b) {
  return {hn::IfThenElse(mask.m, a.v, b.v)};
}

/// Rounds a value of less than 2^22. Highway's conversions spend four more operations on overflow.
STAGELIGHT_INLINE hn::Vec<Ints> to_nearest_int(Real value) {
  const Real shift = splat(0x1.8p23F);
  return hn::Sub(hn::BitCast(Ints(), (value + shift).v), hn::BitCast(Ints(), shift.v));
}

/// A minimax fit, within 3e-6 of the result.
STAGELIGHT_INLINE Real exp2(Real value) {
  value = clamp(value, -126.0F, 126.0F);
  const Real whole = floor(value);
  const Real x = value - whole;
  const Real power =
      (((x * 0.0135341948F + 0.0520114861F) * x + 0.24144268F) * x + 0.693003893F) * x +
      1.00000262F;
  const auto exponent = hn::ShiftLeft<23>(to_nearest_int(whole));
  return {hn::BitCast(Floats(), hn::Add(hn::BitCast(Ints(), power.v), exponent))};
}

/// For positive values; a minimax fit from 2/3 to 4/3, within 4e-7.
STAGELIGHT_INLINE Real log2(Real value) {
  const auto bits = hn::BitCast(Ints(), value.v);
  const auto exponent = hn::ShiftRight<23>(hn::Sub(bits, hn::BitCast(Ints(), splat(2.0F / 3).v)));
  const Real x = Real{hn::BitCast(Floats(), hn::Sub(bits, hn::ShiftLeft<23>(exponent)))} - 1.0F;
  Real sum = ((x * 0.258432388F - 0.286173522F) * x + 0.283332288F) * x - 0.357359558F;
  sum = (((sum * x + 0.481090486F) * x - 0.721422791F) * x + 1.44269311F) * x;
  return sum + Real{hn::ConvertTo(Floats(), exponent)};
}

STAGELIGHT_INLINE Real table_value(Table table, Real entry, int offset) {
  const auto index = hn::ConvertTo(Ints(), entry.v);
  return {hn::GatherIndex(Floats(), table + offset, hn::Add(index, hn::Add(index, index)))};
}

#define FORMULAS
#define FORMULA STAGELIGHT_INLINE
#define IN const
#include "formulas/all.glsl"
#undef IN
#undef FORMULA
#undef FORMULAS

}  // namespace stagelight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
