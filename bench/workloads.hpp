#pragma once

#include <functional>
#include <string>
#include <vector>

#include "stagelight/stagelight.hpp"

namespace stagelight::bench {

/// A scene, and the eight noisy frames that each of its video layers shows in turn.
struct Workload {
  static constexpr int frames_per_clip = 8;

  Scene scene{};
  std::vector<std::vector<Frame>> clips{};  ///< For the first layers, in order.
  Output output{};

  /// Every frame under a new id, so that nothing is reused.
  const Scene& at(int frame);
};

struct NamedWorkload {
  std::string name;
  /// The frames are in the renderer's lent memory.
  std::function<Workload(const Renderer&)> make;
  bool needs_vulkan = false;
};

std::vector<NamedWorkload> workloads();

Workload convert(const Renderer& renderer);

}  // namespace stagelight::bench
