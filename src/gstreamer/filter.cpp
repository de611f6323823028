#include "gstreamer/filter.hpp"

#include <cmath>

namespace stagelight::gstreamer {
namespace {

/// A timeline wants a source for every layer, and drops a chroma key that finds no screen in it. So
/// it gets a green one, which `put_input` replaces.
SceneFile with_stand_in(const std::string& file, const std::string& layer_id) {
  SceneFile scene =
      file.empty() ? SceneFile::parse(R"({"layers": [{"id": "main"}]})") : SceneFile::open(file);
  scene.set(layer_id + ".color", "#00ff00");
  return scene;
}

bool put_input(std::vector<Layer>& layers, const std::string& id, const Frame& input) {
  for (Layer& layer : layers) {
    auto* group = std::get_if<Group>(&layer.source);
    if (layer.id == id) {
      layer.source = input;
    } else if (group == nullptr || !put_input(group->layers, id, input)) {
      continue;
    }
    // What was measured is the stand-in. The renderer measures the real screen.
    for (Effect& effect : layer.effects) {
      if (auto* key = std::get_if<ChromaKey>(&effect)) key->screen.reset();
    }
    return true;
  }
  return false;
}

}  // namespace

SceneFilter::SceneFilter(const std::string& file, std::string layer_id,
                         const TimelineOptions& options)
    : layer_id_(file.empty() ? "main" : std::move(layer_id)),
      timeline_(with_stand_in(file, layer_id_), options) {}

std::optional<Size> SceneFilter::stated_size() const {
  const Canvas& canvas = timeline_.canvas();
  return canvas.size_is_default ? std::nullopt : std::optional(canvas.size);
}

Scene SceneFilter::scene_at(double seconds, const Frame& input) {
  Scene scene = timeline_.scene_at(std::llround(seconds * timeline_.canvas().fps.per_second()));
  put_input(scene.layers, layer_id_, input);
  return scene;
}

}  // namespace stagelight::gstreamer
