// A warp pass. One gathered word holds four bytes or two deeper samples of a row of taps.

#include "cpu/parallel.hpp"

#include "cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/warp.cpp"
#include <hwy/foreach_target.h>

#include "cpu/samples_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagelight::cpu::HWY_NAMESPACE {

namespace {

/// Where a vector of outputs lies in the source.
struct Places {
  hn::Vec<Ints> offsets;  ///< In bytes, of the sample at or before each.
  Real across;            ///< How far past that sample.
  Real down;
};

STAGELIGHT_INLINE hn::Vec<Words> gather(const std::byte* from, const Places& places) {
  return hn::GatherOffset(Words(), reinterpret_cast<const std::uint32_t*>(from), places.offsets);
}

template <SampleType Type>
STAGELIGHT_INLINE Real sample_in(hn::Vec<Words> word, int index) {
  constexpr int bits = 8 * image::sample_bytes(Type);
  const auto sample = hn::BitCast(
      Ints(), hn::And(hn::ShiftRightSame(word, bits * index), hn::Set(Words(), (1U << bits) - 1)));
  if constexpr (Type == SampleType::f16) {
    const auto halves = hn::DemoteTo(hn::Rebind<std::uint16_t, Floats>(), sample);
    return {hn::PromoteTo(Floats(), hn::BitCast(hn::Rebind<hwy::float16_t, Floats>(), halves))};
  }
  return {hn::ConvertTo(Floats(), sample)};
}

template <SampleType Type, int Kernel>
STAGELIGHT_INLINE Real filtered(const std::byte* first, std::ptrdiff_t stride,
                                const Places& places) {
  constexpr int bytes = image::sample_bytes(Type);
  constexpr int radius = std::max(Kernel, 1);
  const Weights across = kernel_weights(Kernel, places.across);
  const Weights down = kernel_weights(Kernel, places.down);
  Real sum = splat(0);
  HWY_UNROLL(6)
  for (int row = 3 - radius; row < 3 + radius; ++row) {
    const std::byte* from = first + (row - 2) * stride + (1 - radius) * bytes;
    Real row_sum = splat(0);
    hn::Vec<Words> word = hn::Zero(Words());
    HWY_UNROLL(6)
    for (int tap = 0; tap < 2 * radius; ++tap) {
      if (tap * bytes % 4 == 0) word = gather(from + tap * bytes, places);
      row_sum = row_sum + sample_in<Type>(word, tap % (4 / bytes)) * across.of[3 - radius + tap];
    }
    sum = sum + row_sum * down.of[row];
  }
  return sum;
}

template <SampleType Type, int Kernel>
HWY_NOINLINE void warp_row(const plan::WarpPass::Channel way, const ChannelView source,
                           const ChannelView target, int row) {
  constexpr int bytes = image::sample_bytes(Type);
  std::byte* const to = target.at(0, row);
  const plan::Span span = plan::useful_span(way, source.size, row, target.size.width);
  const int begin = span.begin / lanes * lanes;
  std::memset(to, 0, static_cast<std::size_t>(begin) * bytes);
  std::memset(to + span.end * bytes, 0,
              static_cast<std::size_t>(target.size.width - span.end) * bytes);

  const Real y = splat(static_cast<float>(row));
  const auto stride = hn::Set(Ints(), static_cast<std::int32_t>(source.stride));
  for (int i = begin; i < span.end; i += lanes) {
    const Real across =
        warped_place(way.x[0], way.x[1], way.x[2], counting_from(i), y, source.size.width);
    const Real down =
        warped_place(way.y[0], way.y[1], way.y[2], counting_from(i), y, source.size.height);
    const Real left = floor(across);
    const Real top = floor(down);
    const auto offsets = hn::Add(hn::Mul(to_nearest_int(top), stride),
                                 hn::ShiftLeft<bytes - 1>(to_nearest_int(left)));
    const Real code =
        filtered<Type, Kernel>(source.first, source.stride, {offsets, across - left, down - top});
    store_low<bytes>(to_stored(code, Type, target.bits), to + i * bytes);
  }
}

}  // namespace

void warp(const plan::WarpPass& pass, std::span<const ImageView> images, const ImageView& target) {
  decltype(&warp_row<SampleType::u8, nearest_kernel>) row_function = nullptr;
  with_constant<SampleType::u8, SampleType::u16, SampleType::f16>(
      target.layout->type, [&](auto type) {
        with_constant<nearest_kernel, bilinear_kernel, bicubic_kernel, lanczos_kernel>(
            static_cast<int>(pass.kernel), [&](auto kernel) {
              row_function = &warp_row<decltype(type)::value, decltype(kernel)::value>;
            });
      });
  for (int i = 0; i < target.layout->channel_count(); ++i) {
    in_parallel(target.channels[i].size.height, [&](int begin, int end) {
      for (int row = begin; row < end; ++row)
        row_function(pass.channels[i], images[pass.source].channels[i], target.channels[i], row);
    });
  }
}

}  // namespace stagelight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stagelight::cpu {

HWY_EXPORT(warp);

void run(const plan::WarpPass& pass, std::span<const ImageView> images, const ImageView& target) {
  HWY_DYNAMIC_DISPATCH(warp)(pass, images, target);
}

}  // namespace stagelight::cpu
#endif
