#include "workloads.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

namespace stagelight::bench {
namespace {

/// 8-bit Y, Cb and Cr at a place given in fractions of the picture.
using Pattern = std::function<std::array<int, 3>(double x, double y)>;

std::array<int, 3> colourful(double x, double y) {
  return {static_cast<int>(40 + 170 * x), static_cast<int>(88 + 80 * y),
          static_cast<int>(168 - 80 * x * y)};
}

/// A subject of skin colour, on 30% of the picture, before #00b140.
std::array<int, 3> green_screen(double x, double y) {
  const bool is_subject = x > 0.318 && x < 0.682 && y > 0.176;
  return is_subject ? std::array{169, 93, 154} : std::array{129, 93, 55};
}

std::vector<Frame> noisy_clip(const Renderer& renderer, const FrameInfo& info,
                              const Pattern& pattern) {
  std::minstd_rand random(1);
  std::normal_distribution<float> grain(0, 3.5);
  std::vector<int> noise(1 << 16);
  std::ranges::generate(noise, [&] { return static_cast<int>(grain(random)); });

  const int bytes = format_traits(info.format).bits > 8 ? 2 : 1;
  std::vector<Frame> clip(Workload::frames_per_clip);
  std::ranges::generate(clip, [&] { return renderer.allocate(info); });
  for (int plane = 0; plane < 3; ++plane) {
    const int width = info.size.width >> std::min(plane, 1);
    const int height = row_count(info.format, plane, info.size.height);
    std::vector<int> clean(width);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) clean[x] = pattern(1.0 * x / width, 1.0 * y / height)[plane];
      for (const Frame& frame : clip) {
        std::byte* row = frame.plane(plane).data + y * frame.plane(plane).stride;
        const int* grains = &noise[random() % (noise.size() - width)];
        for (int x = 0; x < width; ++x) {
          const auto code = static_cast<std::uint16_t>((clean[x] + grains[x]) << (2 * bytes - 2));
          bytes == 1 ? std::memcpy(row + x, &code, 1) : std::memcpy(row + 2 * x, &code, 2);
        }
      }
    }
  }
  return clip;
}

constexpr FrameInfo full_hd{.size = {1920, 1080}};
constexpr FrameInfo small_hd{.size = {1280, 720}};

Workload studio(const Renderer& renderer) {
  return {{.layers = {{},
                      {.effects = {ChromaKey{.color = parse_color("#00b140")}}},
                      {.size = {640, 360}, .position = {1206, 112}, .rotate = 10},
                      {.source = *parse_color("#102040b3"),
                       .size = {1600, 140},
                       .position = {160, 880}}}},
          {noisy_clip(renderer, full_hd, colourful), noisy_clip(renderer, full_hd, green_screen),
           noisy_clip(renderer, small_hd, colourful)}};
}

Workload grid(const Renderer& renderer) {
  Workload workload;
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) {
      workload.scene.layers.push_back(
          {.size = {480, 270}, .position = {480.0 * column, 270.0 * row}});
      workload.clips.push_back(noisy_clip(renderer, small_hd, colourful));
    }
  }
  return workload;
}

Workload hdr(const Renderer& renderer) {
  const ColorTags pq{
      .matrix = Matrix::bt2020, .transfer = Transfer::pq, .primaries = Primaries::bt2020};
  return {{.layers = {Layer{}}},
          {noisy_clip(renderer, {{3840, 2160}, PixelFormat::yuv420p10, pq}, colourful)}};
}

Workload dissolve(const Renderer& renderer) {
  return {{.layers = {{}, {.opacity = 0.5}}},
          {noisy_clip(renderer, full_hd, colourful), noisy_clip(renderer, full_hd, green_screen)}};
}

Workload with_effect(const Renderer& renderer, const Effect& effect) {
  return {{.layers = {{.effects = {effect}}}}, {noisy_clip(renderer, full_hd, colourful)}};
}

Workload relief(const Renderer& renderer) { return with_effect(renderer, Relief{}); }

/// It does next to nothing, which leaves what any shader costs.
[[maybe_unused]] Workload shader(const Renderer& renderer) {
  const ShaderPass swap{.fragment = "void main() { sl_color = texture(picture, sl_uv).bgra; }"};
  return with_effect(renderer, ShaderEffect{Shader({.name = "swap", .passes = {swap}})});
}

}  // namespace

Workload convert(const Renderer& renderer) {
  return {{.layers = {Layer{}}},
          {noisy_clip(renderer, full_hd, colourful)},
          {.format = PixelFormat::rgba}};
}

const Scene& Workload::at(int frame) {
  for (std::size_t i = 0; i < clips.size(); ++i)
    scene.layers[i].source = clips[i][frame % frames_per_clip].renewed();
  return scene;
}

std::vector<NamedWorkload> workloads() {
  return {{"studio", studio},       {"grid", grid},       {"hdr", hdr},
          {"dissolve", dissolve},   {"convert", convert},
#if STAGELIGHT_HAS_SHADERS
          {"shader", shader, true},
#endif
          {"relief", relief, true}};
}

}  // namespace stagelight::bench
