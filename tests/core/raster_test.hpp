#pragma once

#include <gmock/gmock.h>

#include "backends.hpp"

namespace stagelight::test {

/// For what only Vulkan draws.
class VulkanRaster : public testing::Test {
 protected:
  static Renderer& renderer() { return shared_renderer({"Vulkan", Backend::vulkan}); }
  static Frame render(const Layer& layer, Size size) {
    return renderer().render({.layers = {layer}}, rgba8(size));
  }
};

/// The code and the message of the Error that `action` throws.
template <class Action>
std::pair<ErrorCode, std::string> failure_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return {error.code(), error.what()};
  }
  ADD_FAILURE() << "nothing was thrown";
  return {};
}

inline std::shared_ptr<const Layer> input(Source source) {
  return std::make_shared<const Layer>(Layer{.source = std::move(source)});
}

}  // namespace stagelight::test
