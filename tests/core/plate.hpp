#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "stagelight/stagelight.hpp"

// Synthetic shots whose true matte is known.

namespace stagelight::test {

inline constexpr Color srgb(int red, int green, int blue, double alpha = 1) {
  return {red / 255.0, green / 255.0, blue / 255.0, alpha};
}

struct Plate {
  Size size{256, 144};
  Color screen = srgb(0, 177, 64);
  /// The subject's colour and coverage at a pixel.
  std::function<Color(int x, int y)> subject = [](int, int) { return Color{0, 0, 0, 0}; };
  /// The light on the screen at a pixel.
  std::function<double(int x, int y)> lighting = [](int, int) { return 1.0; };
  double noise_codes = 0;  ///< The deviation of each of Y, U and V.
  std::uint32_t seed = 1;
  PixelFormat format = PixelFormat::yuv420p;  ///< Or yuv444p.
};

/// Falls off to one side, with creases and a hard shadow: from 1.4 down to 0.25.
double poor_lighting(int x, int y);

/// `top` over `under` times `light`, mixed in linear light as a lens would.
Color laid_over(const Color& top, const Color& under, double light = 1);

/// As limited-range BT.709.
Frame film(const Plate& plate);

}  // namespace stagelight::test
