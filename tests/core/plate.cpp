#include "plate.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "oracle.hpp"
#include "pictures.hpp"

namespace stagelight::test {

double poor_lighting(int x, int y) {
  const double creases = 1 + 0.12 * std::sin(x / 5.0 + 3 * std::sin(y / 30.0));
  const double shadow = std::hypot(x - 190, y - 40) < 30 ? 0.45 : 1;
  return (1.25 - x / 380.0) * creases * shadow;
}

Color laid_over(const Color& top, const Color& under, double light) {
  const auto mix = [&](double over, double beneath) {
    return oracle::srgb_encode(
        std::lerp(oracle::srgb_decode(beneath) * light, oracle::srgb_decode(over), top.a));
  };
  return {mix(top.r, under.r), mix(top.g, under.g), mix(top.b, under.b)};
}

Frame film(const Plate& plate) {
  const auto [width, height] = plate.size;
  std::vector<oracle::Triple> exact;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Color color = laid_over(plate.subject(x, y), plate.screen, plate.lighting(x, y));
      exact.push_back(oracle::Yuv().from_rgb({color.r, color.g, color.b}));
    }
  }
  std::mt19937 random(plate.seed);
  std::normal_distribution<double> noise;
  const auto code_at = [&](int channel, int x, int y) {
    const int step = channel > 0 && plate.format == PixelFormat::yuv420p ? 2 : 1;
    double code = plate.noise_codes * noise(random);
    for (int i = 0; i < step * step; ++i) {
      code += exact[(y * step + i / step) * width + x * step + i % step][channel] / (step * step);
    }
    return std::round(std::clamp(code, 0.0, 255.0));
  };
  return make_frame(
      {.size = plate.size, .format = plate.format, .color = {.siting = Siting::center}}, code_at);
}

}  // namespace stagelight::test
