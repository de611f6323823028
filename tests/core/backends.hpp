#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "pictures.hpp"
#include "stagelight/stagelight.hpp"

namespace stagelight::test {

/// Vulkan, or the CPU held to one instruction set.
struct BackendChoice {
  std::string name;
  Backend backend = Backend::cpu;
  std::int64_t highway_target = 0;
};

/// Every instruction set that this processor has, and Vulkan if it is built.
const std::vector<BackendChoice>& backend_choices();

/// Vulkan with its validation layer; anything that it logs as a warning or error fails the test.
RendererOptions test_options(Backend backend);

/// One for all tests, because a software driver takes seconds to compile the shaders.
Renderer& shared_renderer(const BackendChoice& choice);

inline Output rgba8(Size size) { return {.size = size, .format = PixelFormat::rgba}; }

class EveryBackend : public testing::TestWithParam<BackendChoice> {
 protected:
  static Renderer& renderer() { return shared_renderer(GetParam()); }
  static Frame render(const Scene& scene, const Output& output) {
    return renderer().render(scene, output);
  }
  static Frame render(const Layer& layer, const Output& output) {
    return render(Scene{.layers = {layer}}, output);
  }
};

void PrintTo(const BackendChoice& choice, std::ostream* stream);

}  // namespace stagelight::test
