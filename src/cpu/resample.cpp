// A resample pass, in strips of as many rows as a vector has lanes. A strip is filtered down the
// columns, transposed so that each lane holds a row, filtered across, and transposed back. Both
// filters are then plain sums of whole vectors, at any scale.

#include <cmath>
#include <vector>

#include "cpu/parallel.hpp"
#include "image/pool.hpp"

#include "cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/resample.cpp"
#include <hwy/foreach_target.h>

#include "cpu/samples_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagelight::cpu::HWY_NAMESPACE {

namespace {

using plan::Filter;
using Units = hn::Vec<Words>;

/// Outputs are worked on in groups that fill 16 bytes of a row.
constexpr int group = 16;

/// Source columns in one tile of a strip, unless the taps need more.
constexpr int tile_columns = 4096;

/// 128 bits from every fourth row.
template <class D>
STAGELIGHT_INLINE hn::Vec<D> load_blocks(D d, const std::uint32_t* from, std::ptrdiff_t pitch) {
  if constexpr (hn::MaxLanes(d) == 4) {
    return hn::LoadU(d, from);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_blocks(half, from + hn::MaxLanes(half) * pitch, pitch),
                       load_blocks(half, from, pitch));
  }
}

template <class D>
STAGELIGHT_INLINE void store_blocks(D d, hn::Vec<D> blocks, std::byte* const* rows,
                                    std::ptrdiff_t offset) {
  if constexpr (hn::MaxLanes(d) == 4) {
    hn::StoreU(blocks, d, reinterpret_cast<std::uint32_t*>(rows[0] + offset));
  } else {
    const hn::Half<D> half;
    store_blocks(half, hn::LowerHalf(half, blocks), rows, offset);
    store_blocks(half, hn::UpperHalf(half, blocks), rows + hn::MaxLanes(half), offset);
  }
}

/// As 4x4 matrices, within each block of 128 bits.
STAGELIGHT_INLINE void transpose(Units (&v)[4]) {
  const Words d;
  const hn::Repartition<std::uint64_t, Words> wide;
  const auto low_01 = hn::BitCast(wide, hn::InterleaveLower(d, v[0], v[1]));
  const auto high_01 = hn::BitCast(wide, hn::InterleaveUpper(d, v[0], v[1]));
  const auto low_23 = hn::BitCast(wide, hn::InterleaveLower(d, v[2], v[3]));
  const auto high_23 = hn::BitCast(wide, hn::InterleaveUpper(d, v[2], v[3]));
  v[0] = hn::BitCast(d, hn::InterleaveLower(wide, low_01, low_23));
  v[1] = hn::BitCast(d, hn::InterleaveUpper(wide, low_01, low_23));
  v[2] = hn::BitCast(d, hn::InterleaveLower(wide, high_01, high_23));
  v[3] = hn::BitCast(d, hn::InterleaveUpper(wide, high_01, high_23));
}

/// Source rows that will soon be read. They are asked for a little at a time, between sums: in one
/// burst, the requests would wait for each other.
struct RowsAhead {
  const std::byte* first = nullptr;
  std::ptrdiff_t stride = 0;
  int count = 0;

  template <int Bytes>
  STAGELIGHT_INLINE void prefetch(int offset) const {
    if (Bytes < 64 && offset % 64 != 0) return;
    for (int row = 0; row < count; ++row) {
      HWY_UNROLL(8)
      for (int line = 0; line < Bytes; line += 64)
        hwy::Prefetch(first + row * stride + offset + line);
    }
  }
};

/// A sum of products of neighbouring 16-bit lanes. It must start at 0: on Arm, `total` adds lanes.
struct PairSum {
  hn::Vec<Ints> first;
  hn::Vec<Ints> second = hn::Zero(Ints());

  STAGELIGHT_INLINE void add(hn::Vec<Shorts> samples, hn::Vec<Shorts> weights) {
    first = hn::ReorderWidenMulAccumulate(Ints(), samples, weights, first, second);
  }
  [[nodiscard]] STAGELIGHT_INLINE hn::Vec<Ints> total() const {
    return hn::RearrangeToOddPlusEven(first, second);
  }
};

STAGELIGHT_INLINE hn::Vec<Shorts> weight_pair(const std::int16_t* weights) {
  std::int32_t pair = 0;
  std::memcpy(&pair, weights, sizeof pair);
  return hn::BitCast(Shorts(), hn::Set(Ints(), pair));
}

/// For up to 14 bits. Between the filters, samples are scaled to 14 bits, two to a 32-bit unit.
struct InIntegers {
  static constexpr int samples_per_unit = 2;
  static constexpr int vector_samples = 2 * lanes;

  template <int Step>
  STAGELIGHT_INLINE static hn::Vec<Shorts> load_samples(const std::byte* from, bool is_byte,
                                                        int low_bit) {
    const auto words = load_every<Step>(hn::RebindToUnsigned<Shorts>(), from);
    if constexpr (Step == 1) return hn::BitCast(Shorts(), words);
    if (is_byte) return hn::And(hn::BitCast(Shorts(), words), hn::Set(Shorts(), 255));
    return hn::BitCast(Shorts(), low_bit == 0 ? words : hn::ShiftRightSame(words, low_bit));
  }

  /// `rows` and `weights` hold an even number of taps.
  template <int Step>
  static HWY_NOINLINE void down(const ChannelView& source, std::span<const std::byte* const> rows,
                                const std::int16_t* weights, int count, const RowsAhead ahead,
                                std::uint32_t* HWY_RESTRICT to) {
    const bool is_byte = source.type == SampleType::u8;
    const int low_bit = source.low_bit;
    const int bits = source.bits;
    const auto zero = hn::Zero(Ints());
    const auto rounding = hn::Set(Ints(), 1 << (bits - 1));
    for (int i = 0; i < count; i += 2 * vector_samples) {
      ahead.prefetch<2 * vector_samples * Step>(i * Step);
      PairSum sums[4] = {{zero}, {zero}, {zero}, {zero}};
      for (std::size_t tap = 0; tap < rows.size(); tap += 2) {
        const auto weight = weight_pair(weights + tap);
        HWY_UNROLL(2)
        for (int half = 0; half < 2; ++half) {
          const int offset = (i + half * vector_samples) * Step;
          const auto upper = load_samples<Step>(rows[tap] + offset, is_byte, low_bit);
          const auto lower = load_samples<Step>(rows[tap + 1] + offset, is_byte, low_bit);
          sums[2 * half].add(hn::InterleaveLower(Shorts(), upper, lower), weight);
          sums[2 * half + 1].add(hn::InterleaveUpper(Shorts(), upper, lower), weight);
        }
      }
      HWY_UNROLL(2)
      for (int half = 0; half < 2; ++half) {
        // On every target that is built, this undoes the interleaving within each block.
        const auto samples = hn::ReorderDemote2To(
            Shorts(), hn::ShiftRightSame(hn::Add(sums[2 * half].total(), rounding), bits),
            hn::ShiftRightSame(hn::Add(sums[2 * half + 1].total(), rounding), bits));
        hn::StoreU(hn::BitCast(Words(), samples), Words(), to + i / 2 + half * lanes);
      }
    }
  }

  /// Each product below is rounded to 1/128 of a code, so the sum stays within a tenth of one.
  static constexpr int most_byte_taps = 24;

  /// For a plane of bytes, in a third fewer operations: even and odd samples are summed apart, in
  /// 16 bits and about the middle code, and nothing is shuffled until the end.
  static HWY_NOINLINE void down_bytes(std::span<const std::byte* const> rows,
                                      const std::int16_t* weights, int count, const RowsAhead ahead,
                                      std::uint32_t* HWY_RESTRICT to) {
    constexpr int step = 2 * vector_samples;
    int i = 0;
    for (; i + 3 * step <= count; i += 3 * step) sum_bytes<3>(rows, weights, i, ahead, to);
    for (; i < count; i += step) sum_bytes<1>(rows, weights, i, ahead, to);
  }

  template <int Vectors>
  STAGELIGHT_INLINE static void sum_bytes(std::span<const std::byte* const> rows,
                                          const std::int16_t* weights, int first,
                                          const RowsAhead& ahead, std::uint32_t* HWY_RESTRICT to) {
    constexpr int step = 2 * vector_samples;
    const Shorts d;
    const auto middle = hn::Set(d, static_cast<std::int16_t>(0x8080));
    const auto high_byte = hn::Set(d, static_cast<std::int16_t>(0xff00));
    ahead.prefetch<Vectors * step>(first);
    hn::Vec<Shorts> sums[2 * Vectors];
    HWY_UNROLL(6)
    for (auto& sum : sums) sum = hn::Set(d, 1);
    for (std::size_t tap = 0; tap < rows.size(); ++tap) {
      const auto weight = hn::Set(d, weights[tap]);
      HWY_UNROLL(3)
      for (int k = 0; k < Vectors; ++k) {
        const auto pairs = hn::Xor(load_samples<2>(rows[tap] + first + k * step, false, 0), middle);
        sums[2 * k] = hn::Add(sums[2 * k], hn::MulFixedPoint15(hn::ShiftLeft<8>(pairs), weight));
        sums[2 * k + 1] =
            hn::Add(sums[2 * k + 1], hn::MulFixedPoint15(hn::And(pairs, high_byte), weight));
      }
    }
    HWY_UNROLL(6)
    for (auto& sum : sums) sum = hn::Add(hn::ShiftRight<1>(sum), hn::Set(d, 128 << 6));
    HWY_UNROLL(3)
    for (int k = 0; k < Vectors; ++k)
      hn::StoreInterleaved2(sums[2 * k], sums[2 * k + 1], d,
                            reinterpret_cast<std::int16_t*>(to) + first + k * step);
  }

  /// `columns` starts at source column `left`.
  STAGELIGHT_INLINE static void across(const Filter& filter, const int (&outputs)[4],
                                       const std::uint32_t* columns, int left, Real (&to)[4]) {
    const int pairs = filter.pairs;
    const auto zero = hn::Zero(Ints());
    PairSum sums[4] = {{zero}, {zero}, {zero}, {zero}};
    const std::uint32_t* from[4];
    const std::int16_t* weights[4];
    HWY_UNROLL(4)
    for (int k = 0; k < 4; ++k) {
      from[k] = columns + ((filter.starts[outputs[k]] - left) >> 1) * lanes;
      weights[k] = filter.paired_weights.data() + 2 * pairs * outputs[k];
    }
    for (int pair = 0; pair < pairs; ++pair) {
      HWY_UNROLL(4)
      for (int k = 0; k < 4; ++k) {
        sums[k].add(hn::BitCast(Shorts(), hn::LoadU(Words(), from[k] + pair * lanes)),
                    weight_pair(weights[k] + 2 * pair));
      }
    }
    HWY_UNROLL(4)
    for (int k = 0; k < 4; ++k) to[k] = {hn::ConvertTo(Floats(), sums[k].total())};
  }

  static float unit(const ChannelView& source) {
    return std::ldexp(1.0F, source.bits - 2 * Filter::weight_bits);
  }
};

/// For 16 bits and half floats.
struct InFloats {
  static constexpr int samples_per_unit = 1;

  template <int Step, bool IsHalf>
  static HWY_NOINLINE void down(std::span<const std::byte* const> rows, const Filter& filter,
                                int row, int count, const RowsAhead ahead,
                                std::uint32_t* HWY_RESTRICT to) {
    for (int i = 0; i < count; i += 4 * lanes) {
      ahead.prefetch<4 * lanes * Step>(i * Step);
      Real sums[4] = {splat(0), splat(0), splat(0), splat(0)};
      for (std::size_t tap = 0; tap < rows.size(); ++tap) {
        HWY_UNROLL(4)
        for (int k = 0; k < 4; ++k)
          sums[k] = sums[k] + load_codes<Step, IsHalf>(rows[tap] + (i + k * lanes) * Step, 0, 16) *
                                  filter.weight(row, static_cast<int>(tap));
      }
      HWY_UNROLL(4)
      for (int k = 0; k < 4; ++k)
        hn::StoreU(hn::BitCast(Words(), sums[k].v), Words(), to + i + k * lanes);
    }
  }

  STAGELIGHT_INLINE static void across(const Filter& filter, const int (&outputs)[4],
                                       const std::uint32_t* columns, int left, Real (&to)[4]) {
    for (int tap = 0; tap < filter.taps; ++tap) {
      HWY_UNROLL(4)
      for (int k = 0; k < 4; ++k) {
        const auto samples =
            hn::LoadU(Words(), columns + (filter.starts[outputs[k]] - left + tap) * lanes);
        to[k] = to[k] + Real{hn::BitCast(Floats(), samples)} * filter.weight(outputs[k], tap);
      }
    }
  }

  static float unit(const ChannelView& /*source*/) { return 1; }
};

/// Grows, and is aligned for vectors.
class Scratch {
 public:
  std::uint32_t* reserve(std::size_t units) {
    if (units > units_) block_ = image::allocate_aligned((units_ = units) * sizeof(std::uint32_t));
    return reinterpret_cast<std::uint32_t*>(block_.get());
  }

 private:
  std::shared_ptr<std::byte> block_;
  std::size_t units_ = 0;
};

template <class Arithmetic>
class StripResampler {
 public:
  StripResampler(const plan::ResamplePass& pass, int channel, const ImageView& source,
                 const ImageView& target)
      : across_(*pass.channels[channel].across),
        down_(*pass.channels[channel].down),
        rescale_(pass.channels[channel].rescale),
        transposes_(pass.transposes),
        source_(source.channels[channel]),
        target_(target.channels[channel]) {
    rescale_.gain *= Arithmetic::unit(source_);
  }

  void run(int top) {
    for (int first = 0; first < across_.count;) {
      int last = first;
      do {
        last = std::min(last + group, across_.count);
      } while (last < across_.count &&
               std::abs(across_.starts[last] - across_.starts[first]) < tile_columns);
      const auto [low, high] = std::minmax(across_.starts[first], across_.starts[last - 1]);
      const int left = low & ~1;
      const std::uint32_t* columns = filter_down(top, left, high + across_.taps - left);
      with_constant<false, true>(transposes_, [&](auto transposes) {
        constexpr bool turned = decltype(transposes)::value;
        target_.type == SampleType::u8 ? filter_across<1, turned>(top, first, last, columns, left)
                                       : filter_across<2, turned>(top, first, last, columns, left);
      });
      first = last;
    }
  }

 private:
  /// The strip's rows for `count` source columns, with a row in each lane.
  const std::uint32_t* filter_down(int top, int left, int count) {
    // A pair of taps may end past the last sample, with a weight of 0.
    const int padded = image::round_up(count + 2, 4 * lanes);
    const int units = padded / Arithmetic::samples_per_unit;
    // An odd number of cache lines keeps the rows from competing for one set.
    const int pitch = image::round_up(units, 32) + 16;
    std::uint32_t* rows = rows_.reserve(static_cast<std::size_t>(pitch) * lanes);
    for (int row = 0; row < lanes; ++row) {
      if (top + row < down_.count) {
        filter_row(top + row, left, padded, rows + row * pitch);
      } else {
        std::fill_n(rows + row * pitch, units, 0);
      }
    }
    std::uint32_t* columns = columns_.reserve(static_cast<std::size_t>(units) * lanes);
    for (int unit = 0; unit < units; unit += 4) {
      Units block[4];
      HWY_UNROLL(4)
      for (int k = 0; k < 4; ++k) block[k] = load_blocks(Words(), rows + k * pitch + unit, pitch);
      transpose(block);
      HWY_UNROLL(4)
      for (int k = 0; k < 4; ++k) hn::Store(block[k], Words(), columns + (unit + k) * lanes);
    }
    return columns;
  }

  /// The source rows that `row` is the first to need.
  [[nodiscard]] RowsAhead new_rows(int row, int left) const {
    if (row >= down_.count) return {};
    const auto [low, high] = std::minmax(down_.starts[row - 1], down_.starts[row]);
    const int count = std::min(high - low, down_.taps);
    const int first = down_.starts[row] == high ? high + down_.taps - count : low;
    return {source_.at(left, first), source_.stride, count};
  }

  void filter_row(int row, int left, int count, std::uint32_t* to) {
    const int taps = image::round_up(down_.taps, Arithmetic::samples_per_unit);
    const std::size_t bytes = static_cast<std::size_t>(count) * source_.step_bytes;
    const RowsAhead ahead = new_rows(row + 2, left);
    taps_.resize(taps);
    std::size_t copies = 0;
    for (int tap = 0; tap < taps; ++tap) {
      const std::byte* from = source_.at(left, down_.starts[row] + std::min(tap, down_.taps - 1));
      const auto available = static_cast<std::size_t>(source_.end - from);
      if (available < bytes) {
        // Whole vectors would reach past the end of the plane.
        if (copies == 0) last_rows_.resize(std::max(last_rows_.size(), bytes * taps));
        from = static_cast<std::byte*>(std::memcpy(&last_rows_[bytes * copies++], from, available));
      }
      taps_[tap] = from;
    }
    with_constant<1, 2, 4, 8>(source_.step_bytes, [&](auto step) {
      constexpr int step_bytes = decltype(step)::value;
      if constexpr (std::is_same_v<Arithmetic, InIntegers>) {
        const auto weights =
            down_.paired_weights.begin() + 2 * down_.pairs * row + down_.starts[row] % 2;
        if (step_bytes == 1 && down_.taps <= InIntegers::most_byte_taps)
          return InIntegers::down_bytes(std::span(taps_).first(down_.taps), &*weights, count, ahead,
                                        to);
        weights_.assign(weights, weights + down_.taps);
        weights_.push_back(0);
        InIntegers::down<step_bytes>(source_, taps_, weights_.data(), count, ahead, to);
      } else if constexpr (step_bytes > 1) {
        source_.type == SampleType::f16
            ? InFloats::down<step_bytes, true>(taps_, down_, row, count, ahead, to)
            : InFloats::down<step_bytes, false>(taps_, down_, row, count, ahead, to);
      }
    });
  }

  template <int Bytes, bool Transposes>
  HWY_NOINLINE void filter_across(int top, int first, int last, const std::uint32_t* columns,
                                  int left) {
    constexpr int per_unit = 4 / Bytes;
    const plan::Rescale rescale = rescale_;
    const SampleType type = Bytes == 1 ? SampleType::u8 : target_.type;
    const int bits = target_.bits;
    std::array<std::byte*, lanes> rows{};
    for (int row = 0; row < lanes && !Transposes; ++row)
      rows[row] = top + row < down_.count ? target_.at(0, top + row) : spare_row();

    for (int start = first; start < last; start += 4 * per_unit) {
      Units block[4];
      HWY_UNROLL(4)
      for (int quad = 0; quad < per_unit; ++quad) {
        const int at = start + 4 * quad;
        const int outputs[4] = {std::min(at, last - 1), std::min(at + 1, last - 1),
                                std::min(at + 2, last - 1), std::min(at + 3, last - 1)};
        Real sums[] = {splat(0), splat(0), splat(0), splat(0)};
        Arithmetic::across(across_, outputs, columns, left, sums);
        HWY_UNROLL(4)
        for (int k = 0; k < 4; ++k) {
          const Units codes = to_stored(sums[k] * rescale.gain + rescale.bias, type, bits);
          if (Transposes) store_low<Bytes>(codes, target_.at(top, outputs[k]));
          Units& unit = block[(4 * quad + k) / per_unit];
          unit = k % per_unit == 0
                     ? codes
                     : hn::Or(unit, hn::ShiftLeftSame(codes, k % per_unit * 8 * Bytes));
        }
      }
      if (Transposes) continue;
      transpose(block);
      HWY_UNROLL(4)
      for (int k = 0; k < 4; ++k) store_blocks(Words(), block[k], &rows[k], start * Bytes);
    }
  }

  std::byte* spare_row() {
    return reinterpret_cast<std::byte*>(spare_row_.reserve(target_.stride / sizeof(std::uint32_t)));
  }

  const Filter& across_;
  const Filter& down_;
  plan::Rescale rescale_;
  bool transposes_;
  ChannelView source_;
  ChannelView target_;
  Scratch rows_;
  Scratch columns_;
  Scratch spare_row_;
  std::vector<const std::byte*> taps_;
  std::vector<std::int16_t> weights_;
  std::vector<std::byte> last_rows_;
};

template <class Arithmetic>
void resample_channel(const plan::ResamplePass& pass, int channel, const ImageView& source,
                      const ImageView& target) {
  in_parallel(image::divide_up(pass.channels[channel].down->count, lanes), [&](int begin, int end) {
    StripResampler<Arithmetic> resampler(pass, channel, source, target);
    for (int strip = begin; strip < end; ++strip) resampler.run(strip * lanes);
  });
}

}  // namespace

void resample(const plan::ResamplePass& pass, std::span<const ImageView> images,
              const ImageView& target) {
  const ImageView& source = images[pass.source];
  for (int channel = 0; channel < target.layout->channel_count(); ++channel) {
    if (!pass.channels[channel].across) continue;
    source.layout->traits.bits <= Filter::weight_bits
        ? resample_channel<InIntegers>(pass, channel, source, target)
        : resample_channel<InFloats>(pass, channel, source, target);
  }
}

}  // namespace stagelight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stagelight::cpu {

HWY_EXPORT(resample);

void run(const plan::ResamplePass& pass, std::span<const ImageView> images,
         const ImageView& target) {
  HWY_DYNAMIC_DISPATCH(resample)(pass, images, target);
}

}  // namespace stagelight::cpu
#endif
