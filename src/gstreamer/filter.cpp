#include "gstreamer/filter.hpp"

#include <cmath>

namespace stagelight::gstreamer {
namespace {

TimelineOptions feeding(const std::string& id, TimelineOptions options) {
  options.fed_layers = {id};
  return options;
}

}  // namespace

FilterScene::FilterScene(const std::string& path, const std::string& id)
    : file(path.empty() ? SceneFile::parse(R"({"layers": [{"id": "main"}]})")
                        : SceneFile::open(path)),
      layer_id(path.empty() ? "main" : id) {}

SceneFilter::SceneFilter(const FilterScene& scene, const TimelineOptions& options)
    : timeline_(scene.file, feeding(scene.layer_id, options)) {}

std::optional<Size> SceneFilter::stated_size() const {
  const Canvas& canvas = timeline_.canvas();
  return canvas.size_is_default ? std::nullopt : std::optional(canvas.size);
}

Scene SceneFilter::scene_at(double seconds, const Frame& input) {
  return timeline_.scene_at(std::llround(seconds * timeline_.canvas().fps.per_second()),
                            {&input, 1});
}

}  // namespace stagelight::gstreamer
