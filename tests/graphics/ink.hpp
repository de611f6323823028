#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "stagelight/graphics.hpp"

namespace stagelight::test {

using Rgba = std::array<int, 4>;

/// A Graphic's picture, with premultiplied alpha, and where its ink lies.
struct Ink {
  Ink(const Graphic& graphic, Vec2 box, int zoom = 1)
      : width(static_cast<int>(box.x) * zoom),
        height(static_cast<int>(box.y) * zoom),
        left(width),
        top(height) {
    const Frame frame = graphic.draw(box, {width, height});
    if (!frame) return;
    const Plane plane = frame.plane(0);
    for (int y = 0; y < height; ++y) {
      const auto* bgra = reinterpret_cast<const std::uint8_t*>(plane.data + y * plane.stride);
      for (int x = 0; x < width; ++x, bgra += 4) {
        pixels.push_back({bgra[2], bgra[1], bgra[0], bgra[3]});
        if (bgra[3] == 0) continue;
        area += bgra[3] / 255.0;
        left = std::min(left, x);
        top = std::min(top, y);
        right = std::max(right, x + 1);
        bottom = y + 1;
      }
    }
  }

  [[nodiscard]] Rgba at(int x, int y) const { return pixels.at(y * width + x); }
  [[nodiscard]] std::ptrdiff_t count(Rgba color) const { return std::ranges::count(pixels, color); }

  int width;
  int height;
  int left;
  int top;
  int right = 0;
  int bottom = 0;
  double area = 0;
  std::vector<Rgba> pixels;
};

inline Log log_into(std::vector<std::string>& messages) {
  return [&messages](LogLevel, std::string_view message) { messages.emplace_back(message); };
}

inline auto refuses_with(const std::string& words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace stagelight::test
