#pragma once

#include <memory>
#include <vector>

#include "stagelight/renderer.hpp"
#include "vulkan/api.hpp"

namespace stagelight::vulkan {

struct Queue {
  std::uint32_t family = 0;
  vk::raii::Queue queue = nullptr;
};

/// The instance and the device. Memory keeps it alive, so that frames can outlive their renderer.
class Context {
 public:
  /// Throws ErrorCode::no_device, and says what to install.
  explicit Context(const RendererOptions& options);

 private:
  Log log_;
  vk::raii::Context loader_;
  vk::raii::Instance instance_ = nullptr;
  vk::raii::DebugUtilsMessengerEXT messenger_ = nullptr;

 public:
  Device description;
  vk::raii::PhysicalDevice physical = nullptr;
  vk::raii::Device device = nullptr;
  /// Without a family for transfers, all three are one queue.
  Queue upload;
  Queue compute;
  Queue download;
};

/// The same failure, as the library reports it.
Error translated(const vk::SystemError& error);

template <class Call>
auto translating_errors(const Call& call) {
  try {
    return call();
  } catch (const vk::SystemError& error) {
    throw translated(error);
  }
}

}  // namespace stagelight::vulkan
