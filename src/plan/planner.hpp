#pragma once

#include <functional>

#include "plan/builder.hpp"

namespace stagelight::plan {

/// What planning keeps from frame to frame. Only the screens affect the picture.
struct Memory {
  struct Search {
    std::optional<Screen> screen{};
    int frames_to_wait = 0;
  };

  Filters filters{4};
  Recent<std::shared_ptr<const effect::Table>> tables{30};
  Recent<Search> screens{3600};
  /// Brings a frame to the host, to be measured.
  std::function<Frame(const Frame&)> download = [](const Frame& frame) { return frame; };
};

/// Throws if the scene or the output is invalid.
Graph make_graph(const Scene& scene, const Output& output, Memory& memory);

}  // namespace stagelight::plan
