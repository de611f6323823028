// The C API's Vulkan devices, images, buffers and windows.

#include "stagelight/vulkan.h"

#include "c/handles.hpp"
#include "stagelight/vulkan.hpp"

struct stagelight_window {
  stagelight::VulkanWindow value;
};

using namespace stagelight;
using namespace stagelight::c;

namespace {

Renderer& own(stagelight_renderer* renderer) { return required(renderer, "renderer").value; }

VulkanImage to_image(const stagelight_vulkan_image* image) {
  const stagelight_vulkan_image& given = understood(image, "image");
  VulkanImage result{std::to_array(given.images), given.layout, {}, given.array_layer};
  if (given.final_layout != VK_IMAGE_LAYOUT_UNDEFINED) result.final_layout = given.final_layout;
  if (given.has_other_owner) result.queue_family = given.queue_family;
  result.usage = given.usage;
  return result;
}

std::array<PlaneLayout, 4> to_planes(const stagelight_plane_layout* planes, PixelFormat format) {
  required(planes, "planes");
  std::array<PlaneLayout, 4> result{};
  for (int i = 0; i < format_traits(format).planes; ++i)
    result[i] = {planes[i].offset, planes[i].stride};
  return result;
}

VkExternalMemoryHandleTypeFlagBits handle_type(const stagelight_external_memory& memory) {
  return memory.is_dma_buf ? VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT
                           : VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
}

}  // namespace

stagelight_error* stagelight_vulkan_get_needs(PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                                              VkInstance instance, VkPhysicalDevice physical_device,
                                              stagelight_vulkan_needs* needs) {
  return guarded([&] {
    const VulkanNeeds found = vulkan_needs(get_instance_proc_addr, instance, physical_device);
    stagelight_vulkan_needs& result = required(needs, "needs");
    result = {found.api_version,
              found.queue_flags,
              found.features,
              found.features_11,
              found.features_12,
              {},
              static_cast<std::uint32_t>(found.extensions.size()),
              0,
              {}};
    for (const std::vector<const char*>& names : {found.extensions, found.optional_extensions}) {
      for (const char* name : names) result.extensions[result.extension_count++] = name;
    }
  });
}

stagelight_error* stagelight_renderer_create_on(const stagelight_vulkan_device* device,
                                                const stagelight_renderer_options* options,
                                                stagelight_renderer** renderer) {
  return created(renderer, [&] {
    const stagelight_vulkan_device& given = understood(device, "device");
    VulkanDevice shared{given.get_instance_proc_addr, given.instance,
                        given.physical_device,        given.device,
                        given.queue_family,           given.queue_index};
    for (std::uint32_t i = 0; i < given.extension_count; ++i) {
      required(given.extensions, "extensions");
      shared.extensions.emplace_back(&required(given.extensions[i], "an extension"));
    }
    if (given.lock_queue != nullptr)
      shared.lock_queue = std::bind_front(given.lock_queue, given.user);
    if (given.unlock_queue != nullptr)
      shared.unlock_queue = std::bind_front(given.unlock_queue, given.user);
    RendererOptions own_options = to_cpp(options);
    own_options.vulkan_device = std::make_shared<const VulkanDevice>(std::move(shared));
    return Renderer(own_options);
  });
}

stagelight_error* stagelight_wait_semaphore(stagelight_renderer* renderer, VkSemaphore semaphore,
                                            uint64_t value) {
  return guarded([&] { wait_semaphore(own(renderer), semaphore, value); });
}

stagelight_error* stagelight_signal_semaphore(stagelight_renderer* renderer, VkSemaphore semaphore,
                                              uint64_t value) {
  return guarded([&] { signal_semaphore(own(renderer), semaphore, value); });
}

stagelight_error* stagelight_frame_wrap_image(stagelight_renderer* renderer,
                                              const stagelight_frame_info* info,
                                              const stagelight_vulkan_image* image,
                                              stagelight_release release, void* user,
                                              stagelight_frame** frame) {
  return created_with_owner(frame, release, user, [&](const std::shared_ptr<const void>& owner) {
    return wrap_vulkan_image(own(renderer), to_cpp(info), to_image(image), owner);
  });
}

stagelight_error* stagelight_frame_from_image(stagelight_renderer* renderer,
                                              const stagelight_frame_info* info,
                                              const stagelight_vulkan_image* image,
                                              stagelight_frame** frame) {
  return created(frame,
                 [&] { return from_vulkan_image(own(renderer), to_cpp(info), to_image(image)); });
}

stagelight_error* stagelight_frame_wrap_buffer(stagelight_renderer* renderer,
                                               const stagelight_frame_info* info, VkBuffer buffer,
                                               uint64_t bytes,
                                               const stagelight_plane_layout* planes,
                                               stagelight_release release, void* user,
                                               stagelight_frame** frame) {
  return created_with_owner(frame, release, user, [&](const std::shared_ptr<const void>& owner) {
    const FrameInfo own_info = to_cpp(info);
    return wrap_vulkan_buffer(own(renderer), own_info,
                              {buffer, bytes, to_planes(planes, own_info.format)}, owner);
  });
}

stagelight_error* stagelight_frame_import(stagelight_renderer* renderer,
                                          const stagelight_frame_info* info,
                                          const stagelight_external_memory* memory,
                                          stagelight_frame** frame) {
  return created(frame, [&] {
    const stagelight_external_memory& given = understood(memory, "memory");
    const FrameInfo own_info = to_cpp(info);
    return import_memory(
        own(renderer), own_info,
        {given.fd, handle_type(given), given.bytes, to_planes(given.planes, own_info.format),
         given.has_memory_type ? std::optional(given.memory_type) : std::nullopt,
         given.is_dedicated});
  });
}

stagelight_error* stagelight_frame_export(stagelight_renderer* renderer,
                                          const stagelight_frame_info* info,
                                          stagelight_external_memory* memory,
                                          stagelight_frame** frame) {
  return created(frame, [&] {
    const auto [result, made] =
        export_memory(own(renderer), to_cpp(info), handle_type(understood(memory, "memory")));
    *memory = {
        made.fd, memory->is_dma_buf, made.is_dedicated, true, *made.memory_type, made.bytes, {},
        {}};
    for (std::size_t i = 0; i < made.planes.size(); ++i)
      memory->planes[i] = {made.planes[i].offset, made.planes[i].stride};
    return result;
  });
}

stagelight_error* stagelight_submit_to_image(stagelight_renderer* renderer,
                                             const stagelight_scene* scene,
                                             const stagelight_output* output,
                                             const stagelight_vulkan_image* target,
                                             stagelight_pending** pending) {
  return created(pending, [&] {
    return submit_to(own(renderer), to_cpp(scene), to_cpp(output), to_image(target));
  });
}

stagelight_error* stagelight_submit_to_frame(stagelight_renderer* renderer,
                                             const stagelight_scene* scene,
                                             const stagelight_output* output,
                                             const stagelight_frame* target,
                                             stagelight_pending** pending) {
  return created(pending, [&] {
    return submit_to(own(renderer), to_cpp(scene), to_cpp(output),
                     required(target, "target").value);
  });
}

stagelight_error* stagelight_window_create(stagelight_renderer* renderer, VkSurfaceKHR surface,
                                           stagelight_window** window) {
  return created(window, [&] { return VulkanWindow(own(renderer), surface); });
}

stagelight_error* stagelight_window_present(stagelight_window* window,
                                            const stagelight_scene* scene, int32_t width,
                                            int32_t height, int32_t color_space, bool* was_shown) {
  return guarded([&] {
    const bool shown = required(window, "window")
                           .value.present(to_cpp(scene), {width, height},
                                          {.color_space = to_color_space(color_space)});
    if (was_shown != nullptr) *was_shown = shown;
  });
}

void stagelight_window_destroy(stagelight_window* window) { delete window; }
