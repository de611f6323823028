#include "image/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "stagelight/error.hpp"

namespace stagelight {
namespace image {
namespace {

constexpr std::size_t format_count = static_cast<std::size_t>(PixelFormat::rgba16f) + 1;

Layout semi_planar(std::string_view name, int bits, bool v_first) {
  const int bytes = bits > 8 ? 2 : 1;
  const int low_bit = 8 * bytes - bits;
  return {{name, 2, bits, true, false, 1, 1},
          bits > 8 ? SampleType::u16 : SampleType::u8,
          {{{0, 0, bytes, low_bit, bits},
            {1, v_first ? bytes : 0, 2 * bytes, low_bit, bits, 1, 1},
            {1, v_first ? 0 : bytes, 2 * bytes, low_bit, bits, 1, 1}}}};
}

Layout packed_422(std::string_view name, int y, int u, int v) {
  return {{name, 1, 8, true, false, 1, 0},
          SampleType::u8,
          {{{0, y, 2, 0, 8}, {0, u, 4, 0, 8, 1, 0}, {0, v, 4, 0, 8, 1, 0}}}};
}

Layout packed_rgba(std::string_view name, SampleType type, std::array<int, 4> order) {
  const int bytes = sample_bytes(type);
  Layout layout{{name, 1, 8 * bytes, false, true}, type};
  for (int i = 0; i < 4; ++i) layout.channels[i] = {0, order[i] * bytes, 4 * bytes, 0, 8 * bytes};
  return layout;
}

/// In the order of PixelFormat.
class FormatTable {
 public:
  FormatTable() {
    names_.reserve(format_count);  // The layouts point into the names.
    for (const bool alpha : {false, true}) {
      for (const int sampling : {420, 422, 444}) {
        for (const int bits : {8, 9, 10, 12, 14, 16}) add_planar(alpha, sampling, bits);
      }
    }
    layouts.insert(
        layouts.end(),
        {semi_planar("nv12", 8, false), semi_planar("nv21", 8, true),
         semi_planar("p010", 10, false), semi_planar("p016", 16, false),
         packed_422("yuy2", 0, 1, 3), packed_422("uyvy", 1, 0, 2),
         packed_rgba("rgba", SampleType::u8, {0, 1, 2, 3}),
         packed_rgba("bgra", SampleType::u8, {2, 1, 0, 3}),
         Layout{{"rgb10a2", 1, 10, false, true},
                SampleType::packed32,
                {{{0, 0, 4, 0, 10}, {0, 0, 4, 10, 10}, {0, 0, 4, 20, 10}, {0, 0, 4, 30, 2}}}},
         packed_rgba("rgba16", SampleType::u16, {0, 1, 2, 3}),
         packed_rgba("rgba16f", SampleType::f16, {0, 1, 2, 3})});
    for (std::size_t i = 0; i < format_count; ++i) formats.push_back(static_cast<PixelFormat>(i));
  }

  std::vector<Layout> layouts;
  std::vector<PixelFormat> formats;

 private:
  void add_planar(bool alpha, int sampling, int bits) {
    names_.push_back(fmt::format("yuv{}{}p{}", alpha ? "a" : "", sampling,
                                 bits > 8 ? std::to_string(bits) : ""));
    layouts.push_back(planar_layout(
        {names_.back(), 0, bits, true, alpha, sampling == 444 ? 0 : 1, sampling == 420 ? 1 : 0},
        bits > 8 ? SampleType::u16 : SampleType::u8));
  }

  std::vector<std::string> names_;
};

const FormatTable& format_table() {
  static const FormatTable table;
  return table;
}

}  // namespace

Box intersect(const Box& a, const Box& b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

Size Layout::channel_size(int channel, Size size) const {
  return channel_box(channel, whole(size)).size();
}

Box Layout::channel_box(int channel, const Box& pixels) const {
  const int x = channels[channel].shift_x;
  const int y = channels[channel].shift_y;
  return {pixels.left >> x, pixels.top >> y, (pixels.right + x) >> x, (pixels.bottom + y) >> y};
}

std::size_t Layout::row_bytes(int plane, int width) const {
  int bytes = 0;
  for (int i = 0; i < channel_count(); ++i) {
    if (channels[i].plane != plane) continue;
    bytes = std::max(bytes, channel_size(i, {width, 1}).width * channels[i].step_bytes);
  }
  return static_cast<std::size_t>(bytes);
}

int Layout::row_count(int plane, int height) const {
  for (int i = 0; i < channel_count(); ++i) {
    if (channels[i].plane == plane) return channel_size(i, {1, height}).height;
  }
  return 0;
}

int Layout::texel_bytes(int plane) const {
  return std::ranges::find(channels, plane, &Channel::plane)->step_bytes;
}

const Layout& layout_of(PixelFormat format) {
  const auto index = static_cast<std::size_t>(format);
  if (index >= format_count) {
    throw Error(ErrorCode::invalid_input, fmt::format("{} is not a pixel format", index));
  }
  return format_table().layouts[index];
}

Layout planar_layout(FormatTraits traits, SampleType type) {
  Layout layout{traits, type};
  layout.traits.planes = layout.channel_count();
  for (int i = 0; i < layout.channel_count(); ++i) {
    layout.channels[i] = {.plane = i, .step_bytes = sample_bytes(type), .bits = traits.bits};
  }
  for (const int i : {1, 2}) {
    layout.channels[i].shift_x = traits.chroma_shift_x;
    layout.channels[i].shift_y = traits.chroma_shift_y;
  }
  return layout;
}

Packing::Packing(const Layout& layout, Size size) {
  for (int plane = 0; plane < layout.traits.planes; ++plane) {
    offsets[plane] = bytes;
    strides[plane] = round_up(layout.row_bytes(plane, size.width), row_alignment);
    bytes += strides[plane] * static_cast<std::size_t>(layout.row_count(plane, size.height));
  }
}

std::array<Plane, 4> Packing::planes_at(std::byte* block) const {
  std::array<Plane, 4> planes{};
  for (std::size_t i = 0; i < planes.size() && strides[i] != 0; ++i) {
    planes[i] = {block + offsets[i], static_cast<std::ptrdiff_t>(strides[i])};
  }
  return planes;
}

}  // namespace image

const FormatTraits& format_traits(PixelFormat format) { return image::layout_of(format).traits; }

std::span<const PixelFormat> pixel_formats() { return image::format_table().formats; }

std::size_t row_bytes(PixelFormat format, int plane, int width) {
  return image::layout_of(format).row_bytes(plane, width);
}

int row_count(PixelFormat format, int plane, int height) {
  return image::layout_of(format).row_count(plane, height);
}

}  // namespace stagelight
