#pragma once

// What the functions of stagelight/vulkan.hpp share.

#include "stagelight/vulkan.hpp"
#include "vulkan/open_engine.hpp"

namespace stagelight::vulkan {

/// Throws unless the renderer runs on Vulkan.
OpenEngine& engine_of(const Renderer& renderer);

/// Of a renderer for which engine_of holds.
plan::Graph plan_for(Renderer& renderer, const Scene& scene, Output output);

enum class Direction { from_image, to_image };

struct ImageState {
  vk::ImageLayout layout;
  std::uint32_t family = VK_QUEUE_FAMILY_IGNORED;
};

/// Between all that comes before and all that comes after.
void change_image(const vk::raii::CommandBuffer& commands, vk::Image image, std::uint32_t layer,
                  ImageState from, ImageState to);

/// A copy between a frame on the device and an image, with its changes of layout and owner. Throws
/// if the image is described wrongly.
Errand copy_errand(const Context& context, const Frame& frame, Direction direction,
                   const VulkanImage& image);

/// Throws ErrorCode::unsupported, and names `purpose`.
void require_extension(const Context& context, std::string_view name, std::string_view purpose);

}  // namespace stagelight::vulkan
