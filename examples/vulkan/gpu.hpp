#pragma once

// Stands for the Vulkan code that an application has already: a device, textures and buffers.

#include <vulkan/vulkan.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <stagelight/vulkan.hpp>
#include <vector>

class Gpu {
 public:
  struct Buffer {
    VkBuffer handle;
    std::byte* mapped;
  };

  /// `validates` loads the validation layer, with its synchronisation checks.
  explicit Gpu(bool validates);
  ~Gpu();

  /// The device, as Stagelight takes it.
  std::shared_ptr<stagelight::VulkanDevice> shared();

  /// These last as long as the Gpu. An image can be copied too. A buffer is visible to the host.
  VkImage make_image(VkFormat format, stagelight::Size size, VkImageUsageFlags usage,
                     VkImageCreateFlags flags = 0, std::uint32_t layers = 1);
  Buffer make_buffer(VkDeviceSize bytes);
  VkSemaphore make_timeline();

  /// One plane's rows, without padding. `write` leaves the whole image in `layout`, and `read`
  /// expects it so. Both block.
  struct Region {
    VkImage image;
    stagelight::Size size;
    std::size_t texel_bytes;
    VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT;
    std::uint32_t layer = 0;
  };
  void write(const std::vector<Region>& regions, const std::vector<std::vector<std::byte>>& rows);
  std::vector<std::byte> read(const Region& region);
  static constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;

  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  std::atomic<int> complaints = 0;  ///< Of the validation layer, which are printed too.

 private:
  void make_instance(bool validates);
  void make_device();
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags);
  void run(const std::function<void(VkCommandBuffer)>& record);

  VkInstance instance_ = VK_NULL_HANDLE;
  std::uint32_t family_ = 0;
  std::vector<const char*> extensions_;
  std::mutex queue_mutex_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  std::vector<std::function<void()>> cleanups_;
};
