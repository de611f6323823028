// Moving samples of any layout between memory and vectors.

// Highway includes this once for each instruction set, so it has no ordinary guard.
#if defined(STAGELIGHT_CPU_SAMPLES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGELIGHT_CPU_SAMPLES_INL
#undef STAGELIGHT_CPU_SAMPLES_INL
#else
#define STAGELIGHT_CPU_SAMPLES_INL
#endif

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "cpu/kernels.hpp"
#include "cpu/real_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagelight::cpu::HWY_NAMESPACE {

using image::SampleType;

/// Calls `visit` with the one of `Choices` that equals `value`, as a compile-time constant.
template <auto... Choices, class Visit>
STAGELIGHT_INLINE void with_constant(std::common_type_t<decltype(Choices)...> value,
                                     const Visit& visit) {
  static_cast<void>(
      ((value == Choices && (visit(std::integral_constant<decltype(Choices), Choices>{}), true)) ||
       ...));
}

/// Lane i starts with the bytes at `from + i * Step`. Reads `Step` bytes for each lane.
template <int Step, class D>
STAGELIGHT_INLINE hn::Vec<D> load_every(D d, const std::byte* from) {
  using Lane = hn::TFromD<D>;
  if constexpr (Step < sizeof(Lane)) {
    using Narrow = hwy::UnsignedFromSize<Step>;
    return hn::PromoteTo(d,
                         hn::LoadU(hn::Rebind<Narrow, D>(), reinterpret_cast<const Narrow*>(from)));
  } else if constexpr (Step == sizeof(Lane)) {
    return hn::BitCast(d, hn::LoadU(hn::Repartition<std::uint8_t, D>(),
                                    reinterpret_cast<const std::uint8_t*>(from)));
  } else {
    return hn::ConcatEven(d, load_every<Step / 2>(d, from + Step / 2 * hn::MaxLanes(d)),
                          load_every<Step / 2>(d, from));
  }
}

constexpr float largest_half = 65504;

/// The codes of a channel, as floats. Infinities and NaNs in a caller's half floats become finite.
template <int Step, bool IsHalf>
STAGELIGHT_INLINE Real load_codes(const std::byte* from, int low_bit, int bits) {
  if constexpr (IsHalf) {
    const auto halves = load_every<Step>(hn::Rebind<std::uint16_t, Floats>(), from);
    const Real value{
        hn::PromoteTo(Floats(), hn::BitCast(hn::Rebind<hwy::float16_t, Floats>(), halves))};
    return clamp(value, -largest_half, largest_half);
  } else {
    auto words = load_every<Step>(Words(), from);
    if constexpr (Step > 1)
      words = hn::And(hn::ShiftRightSame(words, low_bit), hn::Set(Words(), (1U << bits) - 1));
    return {hn::ConvertTo(Floats(), hn::BitCast(Ints(), words))};
  }
}

/// Rounded and clamped, in the low bits of each lane.
STAGELIGHT_INLINE hn::Vec<Words> to_stored(Real code, SampleType type, int bits) {
  if (type == SampleType::f16) {
    const auto halves = hn::DemoteTo(hn::Rebind<hwy::float16_t, Floats>(),
                                     clamp(code, -largest_half, largest_half).v);
    return hn::PromoteTo(Words(), hn::BitCast(hn::Rebind<std::uint16_t, Floats>(), halves));
  }
  const Real rounded = clamp(code + 0.5F, 0.0F, static_cast<float>((1 << bits) - 1));
  return hn::BitCast(Words(), hn::ConvertTo(Ints(), rounded.v));
}

/// Writes the low `Bytes` (1, 2 or 4) of each lane, packed.
template <int Bytes>
STAGELIGHT_INLINE void store_low(hn::Vec<Words> words, std::byte* to) {
  using Narrow = hwy::UnsignedFromSize<Bytes>;
  const hn::Rebind<Narrow, Words> d;
  if constexpr (Bytes == 4) {
    hn::StoreU(words, d, reinterpret_cast<Narrow*>(to));
  } else {
    hn::StoreU(hn::DemoteTo(d, hn::BitCast(Ints(), words)), d, reinterpret_cast<Narrow*>(to));
  }
}

/// Writes a vector's worth past `count`.
template <int Step, bool IsHalf>
void read_run(const ChannelView& channel, const std::byte* from, int count,
              float* HWY_RESTRICT to) {
  constexpr int vector_bytes = Step * lanes;
  const int low_bit = channel.low_bit;
  const int bits = channel.bits;
  const int in_place = static_cast<int>(
      std::min<std::ptrdiff_t>(count, (channel.end - from) / vector_bytes * lanes));
  int i = 0;
  for (; i < in_place; i += lanes, from += vector_bytes)
    store(load_codes<Step, IsHalf>(from, low_bit, bits), to + i);
  if (i < count) {
    // A caller's plane may end with its last sample.
    std::array<std::byte, vector_bytes> last{};
    std::memcpy(last.data(), from, channel.end - from);
    store(load_codes<Step, IsHalf>(last.data(), low_bit, bits), to + i);
  }
}

/// Reads a channel's codes as floats, at every sample or every other, repeating the edge of a box.
class ChannelReader {
 public:
  ChannelReader() = default;

  /// `spacing` is 1 or 2.
  ChannelReader(const ChannelView& channel, const int (&box)[4], int spacing)
      : channel_(channel), box_{box[0], box[1], box[2], box[3]}, spacing_log2_(spacing / 2) {
    with_constant<1, 2, 4, 8, 16>(channel.step_bytes * spacing, [&](auto step) {
      constexpr int bytes = decltype(step)::value;
      read_run_ = channel.type == SampleType::f16 ? &read_run<std::max(bytes, 2), true>
                                                  : &read_run<bytes, false>;
    });
  }

  /// `to` needs room for two vectors past `count`.
  void read(int x, int y, int count, float* to) const {
    y = std::clamp(y, box_.top, box_.bottom - 1);
    const auto first_at = [&](int column) {
      return std::clamp((column - x + spacing_log2_) >> spacing_log2_, 0, count);
    };
    const int begin = first_at(box_.left);
    const int end = first_at(box_.right);
    if (begin > 0) fill(box_.left, y, begin, to);
    if (end > begin)
      read_run_(channel_, channel_.at(x + (begin << spacing_log2_), y), end - begin, to + begin);
    if (end < count) fill(box_.right - 1, y, count - end, to + end);
  }

  [[nodiscard]] float code_at(int x, int y) const {
    std::array<float, lanes> codes;
    read_run_(channel_,
              channel_.at(std::clamp(x, box_.left, box_.right - 1),
                          std::clamp(y, box_.top, box_.bottom - 1)),
              1, codes.data());
    return codes[0];
  }

 private:
  void fill(int x, int y, int count, float* to) const {
    const Real code = splat(code_at(x, y));
    for (int i = 0; i < count; i += lanes) store(code, to + i);
  }

  ChannelView channel_;
  image::Box box_;
  int spacing_log2_ = 0;
  void (*read_run_)(const ChannelView&, const std::byte*, int, float*) = nullptr;
};

}  // namespace stagelight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
