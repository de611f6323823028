// Writing a chunk of codes in any layout.

// Highway includes this once for each instruction set, so it has no ordinary guard.
#if defined(STAGELIGHT_CPU_PACKER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGELIGHT_CPU_PACKER_INL
#undef STAGELIGHT_CPU_PACKER_INL
#else
#define STAGELIGHT_CPU_PACKER_INL
#endif

#include "cpu/chunk_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagelight::cpu::HWY_NAMESPACE {

/// A plane's row is a repeat of up to 16 bytes for each quad, filled with bit fields.
class Packer {
 public:
  explicit Packer(const ImageView& target) : target_(target) {
    for (int index = 0; index < target.layout->channel_count(); ++index) {
      const image::Channel& channel = target.layout->channels[index];
      PlaneFields& plane = planes_[channel.plane];
      plane.quad_bytes = channel.step_bytes * (2 >> channel.shift_x);
      plane.shift_y = channel.shift_y;
      for (int column = 0; column < 2 >> channel.shift_x; ++column) {
        const int bit = 8 * (channel.offset_bytes + column * channel.step_bytes) + channel.low_bit;
        WordFields& word = plane.words[bit / 32];
        word.fields[word.count++] = {index, column, bit % 32, channel.bits};
      }
    }
  }

  [[nodiscard]] int quad_bytes(int plane) const { return planes_[plane].quad_bytes; }
  [[nodiscard]] int shift_y(int plane) const { return planes_[plane].shift_y; }

  /// Where the quad at (x, y) starts.
  [[nodiscard]] std::byte* at(int plane, int x, int y) const {
    const Plane& memory = target_.planes[plane];
    return memory.data + (y >> shift_y(plane)) * memory.stride + x / 2 * quad_bytes(plane);
  }

  /// Subsampled chroma is taken from the left place, and from the top row alone for 4:2:0. The last
  /// quad of an odd width ends in the row's padding.
  void write(const Chunk& chunk, const Pixels& codes) const {
    for (int plane = 0; plane < target_.layout->traits.planes; ++plane) {
      const int rows = std::min(2 >> shift_y(plane), target_.size.height - chunk.y);
      for (int row = 0; row < rows; ++row) {
        with_constant<1, 2, 4, 8, 16>(quad_bytes(plane), [&](auto bytes) {
          write_row<decltype(bytes)::value>(planes_[plane], chunk, row, codes,
                                            at(plane, chunk.x, chunk.y + row));
        });
      }
    }
  }

 private:
  struct Field {
    int channel;
    int column;
    int low_bit;
    int bits;
  };

  struct WordFields {
    std::array<Field, 4> fields{};
    int count = 0;
  };

  struct PlaneFields {
    std::array<WordFields, 4> words{};
    int quad_bytes = 0;
    int shift_y = 0;
  };

  template <int Bytes>
  void write_row(const PlaneFields& plane, const Chunk& chunk, int row, const Pixels& codes,
                 std::byte* to) const {
    constexpr int word_count = (Bytes + 3) / 4;
    alignas(64) std::uint32_t words[word_count][chunk_quads];
    for (int w = 0; w < word_count; ++w) {
      for (int f = 0; f < plane.words[w].count; ++f) {
        const Field& field = plane.words[w].fields[f];
        add_field(field, &codes.channels[field.channel][(2 * row + field.column) * chunk.pitch()],
                  chunk.quads, f == 0, words[w]);
      }
    }
    const int quads = chunk.quads;
    int i = 0;
    for (; i + lanes <= quads; i += lanes) store_quads<Bytes>(words, i, to + i * Bytes);
    if (i < quads) {
      alignas(64) std::array<std::byte, Bytes * lanes> last;
      store_quads<Bytes>(words, i, last.data());
      std::memcpy(to + i * Bytes, last.data(), static_cast<std::size_t>(quads - i) * Bytes);
    }
  }

  STAGELIGHT_INLINE void add_field(Field field, const float* codes, int quads, bool is_first,
                                   std::uint32_t* HWY_RESTRICT words) const {
    const SampleType type = target_.layout->type;
    for (int i = 0; i < quads; i += lanes) {
      const auto bits =
          hn::ShiftLeftSame(to_stored(load(codes + i), type, field.bits), field.low_bit);
      hn::Store(is_first ? bits : hn::Or(bits, hn::Load(Words(), words + i)), Words(), words + i);
    }
  }

  template <int Bytes>
  STAGELIGHT_INLINE static void store_quads(const std::uint32_t (*words)[chunk_quads], int i,
                                            std::byte* to) {
    const Words d;
    auto* whole_words = reinterpret_cast<std::uint32_t*>(to);
    if constexpr (Bytes <= 4) {
      store_low<Bytes>(hn::Load(d, words[0] + i), to);
    } else if constexpr (Bytes == 8) {
      hn::StoreInterleaved2(hn::Load(d, words[0] + i), hn::Load(d, words[1] + i), d, whole_words);
    } else {
      hn::StoreInterleaved4(hn::Load(d, words[0] + i), hn::Load(d, words[1] + i),
                            hn::Load(d, words[2] + i), hn::Load(d, words[3] + i), d, whole_words);
    }
  }

  const ImageView& target_;
  std::array<PlaneFields, 4> planes_{};
};

}  // namespace stagelight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
