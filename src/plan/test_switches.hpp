#pragma once

#include "stagelight/renderer.hpp"

namespace stagelight::detail {

/// What the Vulkan back end meets when it waits for the device.
enum class Fault { none, timeout, lost_device };

/// For Renderer's private constructor: what only tests ask for.
struct TestSwitches {
  /// Keeps the host's view of staging memory apart from the GPU's, as a driver without coherent
  /// memory may, so that a missing flush shows on any driver.
  bool emulates_incoherent_memory = false;
  Fault fault = Fault::none;
};

}  // namespace stagelight::detail
