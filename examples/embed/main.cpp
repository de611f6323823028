// Keys a camera's picture and lays it over a slide, from memory to memory.

#include <array>
#include <cstdint>
#include <cstdio>
#include <vector>

#include <stagelight/stagelight.hpp>

using namespace stagelight;
using Pixel = std::array<std::uint8_t, 4>;

constexpr Size size{640, 360};
constexpr Pixel screen{40, 180, 60, 255};
constexpr Pixel shirt{200, 40, 60, 255};
constexpr Pixel paper{240, 240, 230, 255};

// The pixels are not copied. The frame keeps them for as long as anything needs them.
Frame picture(Pixel left, Pixel rest) {
  const auto pixels = std::make_shared<std::vector<Pixel>>(size.width * size.height);
  for (int i = 0; Pixel & pixel : *pixels) pixel = i++ % size.width < 200 ? left : rest;
  const std::array planes{Plane{reinterpret_cast<std::byte*>(pixels->data()), 4 * size.width}};
  return Frame::wrap({.size = size, .format = PixelFormat::rgba}, planes, pixels);
}

Pixel pixel_at(const Frame& frame, int x, int y) {
  const auto [data, stride] = frame.plane(0);
  return reinterpret_cast<const Pixel*>(data + y * stride)[x];
}

int main() try {
  Renderer renderer;  // A GPU if there is one, else the CPU.

  const Frame slide = picture(paper, paper);
  const Frame camera = picture(shirt, screen);
  const Scene scene{.layers = {
                        {.source = slide},
                        {.source = camera, .effects = {ChromaKey{}}, .mirror = Mirror::horizontal},
                    }};
  const PendingFrame pending = renderer.submit(scene, {.size = size, .format = PixelFormat::rgba});
  const Frame result = pending.wait();

  // The screen is gone, and the mirror has moved the shirt to the right.
  const bool is_right = pixel_at(result, 100, 180) == paper && pixel_at(result, 540, 180) == shirt;
  std::printf("%s on %s\n", is_right ? "Keyed" : "Wrong pixels", renderer.device().name.c_str());
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
