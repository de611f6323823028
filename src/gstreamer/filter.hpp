#pragma once

#include <optional>
#include <string>

#include "stagelight/timeline.hpp"

namespace stagelight::gstreamer {

/// A scene file with one layer that shows the caller's video.
class SceneFilter {
 public:
  /// An empty `file` is that layer alone. Throws if the scene is wrong, or lacks the layer.
  SceneFilter(const std::string& file, std::string layer_id, const TimelineOptions& options);

  /// The size that the scene states, if it does.
  [[nodiscard]] std::optional<Size> stated_size() const;

  Scene scene_at(double seconds, const Frame& input);

 private:
  std::string layer_id_;
  Timeline timeline_;
};

}  // namespace stagelight::gstreamer
