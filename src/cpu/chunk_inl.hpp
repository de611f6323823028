// Two rows of a run as floats, and reading a draw into them.

// Highway includes this once for each instruction set, so it has no ordinary guard.
#if defined(STAGELIGHT_CPU_CHUNK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGELIGHT_CPU_CHUNK_INL
#undef STAGELIGHT_CPU_CHUNK_INL
#else
#define STAGELIGHT_CPU_CHUNK_INL
#endif

#include "cpu/samples_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagelight::cpu::HWY_NAMESPACE {

/// Lanes hold 2x2 quads, with an array for each place in the quad. Chroma then needs no shuffles.
constexpr int chunk_quads = 128;
constexpr int quad_places = 4;

using QuadRow = std::array<float, chunk_quads + 4 * lanes>;
using PixelRow = std::array<float, quad_places*(chunk_quads + 2 * lanes)>;

/// Which pixels a chunk holds. Its left and top are even.
struct Chunk {
  int x = 0;
  int y = 0;
  int quads = 0;

  /// From one place's array to the next within a PixelRow.
  [[nodiscard]] int pitch() const { return image::round_up(quads, lanes); }
  [[nodiscard]] int values() const { return quad_places * pitch(); }
};

struct alignas(64) Pixels {
  std::array<PixelRow, 4> channels;

  [[nodiscard]] STAGELIGHT_INLINE Rgb color(int i) const {
    return {load(&channels[0][i]), load(&channels[1][i]), load(&channels[2][i])};
  }
  [[nodiscard]] STAGELIGHT_INLINE Real alpha(int i) const { return load(&channels[3][i]); }
  STAGELIGHT_INLINE void set_alpha(int i, Real alpha) { store(alpha, &channels[3][i]); }
  STAGELIGHT_INLINE void set(int i, const Pixel& pixel) {
    store(pixel.color.r, &channels[0][i]);
    store(pixel.color.g, &channels[1][i]);
    store(pixel.color.b, &channels[2][i]);
    set_alpha(i, pixel.alpha);
  }
};

/// ChromaCarry for the top and the bottom row.
struct alignas(64) Carries {
  std::array<std::array<QuadRow, 4>, 2> rows;

  [[nodiscard]] STAGELIGHT_INLINE ChromaCarry get(int row, int i) const {
    const auto& from = rows[row];
    return {load(&from[0][i]), load(&from[1][i]), load(&from[2][i]), load(&from[3][i])};
  }
  STAGELIGHT_INLINE void set(int row, int i, const ChromaCarry& carry) {
    auto& to = rows[row];
    store(carry.detail_u, &to[0][i]);
    store(carry.detail_v, &to[1][i]);
    store(carry.cut, &to[2][i]);
    store(carry.dither, &to[3][i]);
  }
};

/// Subsampled chroma, U then V: three rows of samples, and those interpolated for each pixel row.
struct alignas(64) ChromaRows {
  std::array<std::array<QuadRow, 3>, 2> samples;
  std::array<std::array<QuadRow, 2>, 2> interpolated;
};

/// Of a pixel's three window weights, at most two neighbours are not 0.
struct TwoTaps {
  explicit TwoTaps(const float* weights)
      : first(weights[0] == 0 ? 1 : 0), near(weights[first]), far(weights[first + 1]) {}

  int first;
  float near;
  float far;
};

/// A draw, with the means to read its picture.
class DrawReader {
 public:
  DrawReader(const plan::Draw& plan_draw, std::span<const ImageView> images) : draw(plan_draw) {
    if (draw.image == plan::no_image) return;
    image = &images[draw.image];
    const DrawConstants& constants = draw.constants;
    is_subsampled_ = image->layout->traits.chroma_shift_x > 0;
    has_alpha = constants.has_alpha != 0;
    for (int i = 0; i < image->layout->channel_count(); ++i) {
      const bool is_chroma = is_subsampled_ && (i == 1 || i == 2);
      readers_[i] = {image->channels[i], is_chroma ? constants.chroma_box : constants.luma_box,
                     is_chroma ? 1 : 2};
    }
  }

  /// Encoded colour and straight alpha, before the steps and the outline.
  void read(const Chunk& chunk, Pixels& pixels, ChromaRows& chroma) const {
    const Decoding decoding = draw.constants.decoding;
    if (image == nullptr) {
      const Pixel color = decode(decoding, grey(splat(0)), splat(1));
      for (int i = 0; i < chunk.values(); i += lanes) pixels.set(i, color);
      return;
    }
    read_full_channels(chunk, pixels, has_alpha);
    if (is_subsampled_) {
      interpolate_rows(chunk, chroma);
      decode_subsampled(chunk, pixels, chroma);
      return;
    }
    for (int i = 0, end = chunk.values(); i < end; i += lanes) {
      pixels.set(i, decode(decoding, pixels.color(i), has_alpha ? pixels.alpha(i) : splat(1)));
    }
  }

  /// The codes themselves, with a subsampled chroma sample at the left place of each row.
  void read_codes(const Chunk& chunk, Pixels& pixels) const {
    read_full_channels(chunk, pixels, false);
    if (!is_subsampled_) return;
    const int shift_y = image->layout->traits.chroma_shift_y;
    const auto& offset = draw.constants.offset;
    for (int channel = 1; channel < 3; ++channel) {
      for (int row = 0; row < 2 - shift_y; ++row) {
        readers_[channel].read((chunk.x + offset[0]) / 2, (chunk.y + offset[1] + row) >> shift_y,
                               chunk.quads, &pixels.channels[channel][2 * row * chunk.pitch()]);
      }
    }
  }

  /// What `read` interpolates for the right pixels of the quad at (x, y), top row first.
  [[nodiscard]] std::array<float, 2> right_chroma(int channel, int x, int y) const {
    const auto [left, top] = window_at({x, y, 1});
    const TwoTaps across(draw.constants.column_weights + 3);
    std::array<float, 2> result{};
    for (int i = 0; i < 3; ++i) {
      const float code = readers_[channel].code_at(left + across.first, top + i) * across.near +
                         readers_[channel].code_at(left + across.first + 1, top + i) * across.far;
      result[0] += code * draw.constants.row_weights[i];
      result[1] += code * draw.constants.row_weights[3 + i];
    }
    return result;
  }

  /// After `read`, what this draw hands on to a row of quads, before its alpha counts.
  [[nodiscard]] STAGELIGHT_INLINE ChromaCarry carry(const Chunk& chunk, const ChromaRows& chroma,
                                                    int row, int i) const {
    const DrawConstants& constants = draw.constants;
    const Real from_cut =
        abs(counting_from(chunk.x / 2 + i) - static_cast<float>(constants.cut_column >> 1));
    ChromaCarry result{splat(0), splat(0), max(1.0F - from_cut, 0.0F), splat(constants.dither)};
    if (constants.has_detail == 0) return result;
    const Real u = detail(chroma, 0, row, i);
    const Real v = detail(chroma, 1, row, i);
    result.detail_u = u * constants.detail_matrix[0] + v * constants.detail_matrix[1];
    result.detail_v = u * constants.detail_matrix[2] + v * constants.detail_matrix[3];
    return result;
  }

  const plan::Draw& draw;
  const ImageView* image = nullptr;
  bool has_alpha = false;

 private:
  [[nodiscard]] std::array<int, 2> window_at(const Chunk& chunk) const {
    const auto& offset = draw.constants.window_offset;
    return {chunk.x / 2 + offset[0], (chunk.y >> image->layout->traits.chroma_shift_y) + offset[1]};
  }

  [[nodiscard]] STAGELIGHT_INLINE Real detail(const ChromaRows& chroma, int channel, int row,
                                              int i) const {
    const float* around = &chroma.interpolated[channel][row][i];
    const int own_row = image->layout->traits.chroma_shift_y > 0 ? 1 : row;
    return round_trip_loss(load(&chroma.samples[channel][own_row][i + 1]), load(around),
                           load(around + 1), load(around + 2));
  }

  void read_full_channels(const Chunk& chunk, Pixels& pixels, bool with_alpha) const {
    const auto& offset = draw.constants.offset;
    for (int channel = 0; channel < (with_alpha ? 4 : 3); ++channel) {
      if (is_subsampled_ && (channel == 1 || channel == 2)) continue;
      for (int place = 0; place < quad_places; ++place) {
        readers_[channel].read(chunk.x + offset[0] + place % 2, chunk.y + offset[1] + place / 2,
                               chunk.quads, &pixels.channels[channel][place * chunk.pitch()]);
      }
    }
  }

  void interpolate_rows(const Chunk& chunk, ChromaRows& chroma) const {
    const auto [left, top] = window_at(chunk);
    const int count = chunk.quads + 2;
    for (int channel = 0; channel < 2; ++channel) {
      auto& samples = chroma.samples[channel];
      for (int i = 0; i < 3; ++i)
        readers_[1 + channel].read(left, top + i, count, samples[i].data());
      for (int row = 0; row < 2; ++row) {
        const TwoTaps down(draw.constants.row_weights + 3 * row);
        for (int i = 0; i < count; i += lanes) {
          store(load(&samples[down.first][i]) * down.near +
                    load(&samples[down.first + 1][i]) * down.far,
                &chroma.interpolated[channel][row][i]);
        }
      }
    }
  }

  void decode_subsampled(const Chunk& chunk, Pixels& pixels, const ChromaRows& chroma) const {
    const Decoding decoding = draw.constants.decoding;
    const bool reads_alpha = has_alpha;
    const int pitch = chunk.pitch();
    for (int place = 0; place < quad_places; ++place) {
      const TwoTaps across(draw.constants.column_weights + 3 * (place % 2));
      const float* u = &chroma.interpolated[0][place / 2][across.first];
      const float* v = &chroma.interpolated[1][place / 2][across.first];
      for (int i = 0, at = place * pitch; i < pitch; i += lanes, at += lanes) {
        const Rgb codes{load(&pixels.channels[0][at]),
                        load(u + i) * across.near + load(u + i + 1) * across.far,
                        load(v + i) * across.near + load(v + i + 1) * across.far};
        pixels.set(at, decode(decoding, codes, reads_alpha ? pixels.alpha(at) : splat(1)));
      }
    }
  }

  bool is_subsampled_ = false;
  std::array<ChannelReader, 4> readers_{};
};

}  // namespace stagelight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
