#pragma once

#include <atomic>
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

  /// Waits for a timeline semaphore, but not past the time limit. Throws ErrorCode::device_lost,
  /// and once it has, waits no more.
  void await(vk::Semaphore timeline, std::uint64_t value) const;

  /// Throws as `await` did, if it has.
  void check_alive() const;

 private:
  Fault injected_fault_;
  double timeout_seconds_ = 0;
  mutable std::atomic<Fault> fault_ = Fault::none;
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
