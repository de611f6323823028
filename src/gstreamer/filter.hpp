#pragma once

#include <optional>
#include <string>

#include "stagelight/timeline.hpp"

namespace stagelight::gstreamer {

/// A scene file with one layer that shows the caller's video.
struct FilterScene {
  /// An empty `path` is that layer alone. Throws if the file cannot be read.
  FilterScene(const std::string& path, const std::string& id);

  SceneFile file;
  std::string layer_id;
};

class SceneFilter {
 public:
  /// Throws if the scene is wrong, or lacks the layer.
  SceneFilter(const FilterScene& scene, const TimelineOptions& options);

  /// The size that the scene states, if it does.
  [[nodiscard]] std::optional<Size> stated_size() const;

  Scene scene_at(double seconds, const Frame& input);

 private:
  Timeline timeline_;
};

}  // namespace stagelight::gstreamer
