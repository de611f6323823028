#include "gstreamer/filter.hpp"

#include <cmath>

namespace stagelight::gstreamer {
namespace {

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

FilterScene::FilterScene(const std::string& path, const std::string& id)
    : file(path.empty() ? SceneFile::parse(R"({"layers": [{"id": "main"}]})")
                        : SceneFile::open(path)),
      layer_id(path.empty() ? "main" : id) {
  // A timeline wants a source for every layer, and drops a chroma key that finds no screen in it.
  // So it gets a green one, which put_input replaces.
  file.set(layer_id + ".color", "#00ff00");
}

SceneFilter::SceneFilter(const FilterScene& scene, const TimelineOptions& options)
    : layer_id_(scene.layer_id), timeline_(scene.file, options) {}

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
