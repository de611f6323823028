#include "views.hpp"

#include <algorithm>
#include <array>

namespace stagelight::app {
namespace {

/// Leaves only the layer and the groups that it lies in. Null if it does not show now.
Layer* isolate(std::vector<Layer>& layers, const std::string& id) {
  for (Layer& layer : layers) {
    auto* group = std::get_if<Group>(&layer.source);
    if (layer.id != id && (group == nullptr || isolate(group->layers, id) == nullptr)) continue;
    std::swap(layer, layers.front());
    layers.resize(1);
    Layer& kept = layers.front();
    return kept.id == id ? &kept : isolate(std::get<Group>(kept.source).layers, id);
  }
  layers.clear();
  return nullptr;
}

bool is_key_effect(const Effect& effect) {
  return std::holds_alternative<ChromaKey>(effect) || std::holds_alternative<ColorKey>(effect) ||
         std::holds_alternative<LumaKey>(effect);
}

}  // namespace

Scene matte_of(const Scene& scene, const std::string& layer) {
  Group alone{scene.layers};
  isolate(alone.layers, layer);
  const Mask alpha{std::make_shared<const Layer>(Layer{.source = std::move(alone)})};
  return {
      .size = scene.size,
      .background = {0, 0, 0, 1},
      .layers = {
          {.source = Color{1, 1, 1, 1}, .effects = {alpha}, .blend_space = BlendSpace::encoded}}};
}

Scene under_overlay(Scene scene, Size pixels, Layer overlay) {
  const Size size = scene.size.value_or(pixels);
  const double width = size.width;
  const double height = size.height;
  const double scale = std::min(pixels.width / width, pixels.height / height);
  scene.layers.insert(scene.layers.begin(), Layer{.source = scene.background});
  Layer picture{.source = Group{std::move(scene.layers)},
                .size = {width, height},
                .position = {percent(50), percent(50)},
                .anchor = Vec2{0.5, 0.5},
                .scale = {scale, scale}};
  return {.background = {0, 0, 0, 1}, .layers = {std::move(picture), std::move(overlay)}};
}

std::optional<Color> color_before_key(Renderer& renderer, const Scene& scene,
                                      const std::string& layer, Size pixels, Vec2 point) {
  Scene alone{.size = scene.size, .layers = scene.layers};
  Layer* keyed = isolate(alone.layers, layer);
  if (keyed == nullptr) return std::nullopt;
  keyed->effects.erase(std::ranges::find_if(keyed->effects, is_key_effect), keyed->effects.end());
  const Frame frame = renderer.render(alone, {.size = pixels, .format = PixelFormat::rgba});

  constexpr int reach = 2;  // A few pixels, against noise.
  std::array<double, 4> sum{};
  const auto [x, y] = std::pair(static_cast<int>(point.x), static_cast<int>(point.y));
  for (int row = std::max(y - reach, 0); row <= std::min(y + reach, pixels.height - 1); ++row) {
    for (int at = std::max(x - reach, 0); at <= std::min(x + reach, pixels.width - 1); ++at) {
      const std::byte* pixel = frame.plane(0).data + row * frame.plane(0).stride + 4 * at;
      const double alpha = std::to_integer<int>(pixel[3]);
      for (int channel = 0; channel < 3; ++channel)
        sum[channel] += alpha * std::to_integer<int>(pixel[channel]) / 255;
      sum[3] += alpha;
    }
  }
  if (sum[3] == 0) return std::nullopt;
  const auto mean = [&](int channel) { return sum[channel] / sum[3]; };
  return Color{mean(0), mean(1), mean(2)};
}

}  // namespace stagelight::app
