#include "gpu.hpp"

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace {

void check(VkResult result) {
  if (result < 0) throw std::runtime_error("Vulkan failed with " + std::to_string(result));
}

template <class Item, class List>
std::vector<Item> listed(const List& list) {
  std::uint32_t count = 0;
  list(&count, nullptr);
  std::vector<Item> items(count);
  list(&count, items.data());
  return items;
}

VkBufferImageCopy copy_of(const Gpu::Region& region) {
  return {.imageSubresource = {region.aspect, 0, region.layer, 1},
          .imageExtent = {static_cast<std::uint32_t>(region.size.width),
                          static_cast<std::uint32_t>(region.size.height), 1}};
}

}  // namespace

Gpu::Gpu(bool validates) {
  make_instance(validates);
  make_device();
}

Gpu::~Gpu() {
  for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
}

void Gpu::make_instance(bool validates) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_2};
  const auto synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT checks{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1,
                                       &synchronisation};
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const std::array extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                              VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pNext = validates ? &checks : nullptr,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = validates ? 1U : 0U,
                                  .ppEnabledLayerNames = &layer,
                                  .enabledExtensionCount = validates ? 2U : 0U,
                                  .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateInstance(&info, nullptr, &instance_));
  cleanups_.emplace_back([this] { vkDestroyInstance(instance_, nullptr); });
  if (!validates) return;

  const VkDebugUtilsMessengerCreateInfoEXT listener{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = [](auto, auto, const auto* data, void* gpu) -> VkBool32 {
        ++static_cast<Gpu*>(gpu)->complaints;
        std::fprintf(stderr, "%s\n", data->pMessage);
        return VK_FALSE;
      },
      .pUserData = this};
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  check(reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
      instance_, "vkCreateDebugUtilsMessengerEXT"))(instance_, &listener, nullptr, &messenger));
  cleanups_.emplace_back([this, messenger] {
    reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
        instance_, "vkDestroyDebugUtilsMessengerEXT"))(instance_, messenger, nullptr);
  });
}

void Gpu::make_device() {
  physical = listed<VkPhysicalDevice>([&](auto... list) {
               check(vkEnumeratePhysicalDevices(instance_, list...));
             }).at(0);
  // Start from what Stagelight needs, and add what you do.
  stagelight::VulkanNeeds needs =
      stagelight::vulkan_needs(vkGetInstanceProcAddr, instance_, physical);
  needs.features_11.pNext = &needs.features_12;
  extensions_ = needs.extensions;
  extensions_.insert(extensions_.end(), needs.optional_extensions.begin(),
                     needs.optional_extensions.end());
  const auto families = listed<VkQueueFamilyProperties>(
      [&](auto... list) { vkGetPhysicalDeviceQueueFamilyProperties(physical, list...); });
  while ((families.at(family_).queueFlags & needs.queue_flags) != needs.queue_flags) ++family_;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family_, 1, &priority};
  const VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &needs.features_11,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<std::uint32_t>(extensions_.size()),
      .ppEnabledExtensionNames = extensions_.data(),
      .pEnabledFeatures = &needs.features};
  check(vkCreateDevice(physical, &info, nullptr, &device));
  cleanups_.emplace_back([this] { vkDestroyDevice(device, nullptr); });
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                     family_};
  check(vkCreateCommandPool(device, &pool, nullptr, &pool_));
  cleanups_.emplace_back([this] { vkDestroyCommandPool(device, pool_, nullptr); });
}

std::shared_ptr<stagelight::VulkanDevice> Gpu::shared() {
  return std::make_shared<stagelight::VulkanDevice>(
      stagelight::VulkanDevice{.get_instance_proc_addr = vkGetInstanceProcAddr,
                               .instance = instance_,
                               .physical_device = physical,
                               .device = device,
                               .queue_family = family_,
                               .extensions = {extensions_.begin(), extensions_.end()},
                               .lock_queue = [this] { queue_mutex_.lock(); },
                               .unlock_queue = [this] { queue_mutex_.unlock(); }});
}

VkDeviceMemory Gpu::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) {
  VkPhysicalDeviceMemoryProperties types;
  vkGetPhysicalDeviceMemoryProperties(physical, &types);
  std::uint32_t type = 0;
  while ((needs.memoryTypeBits >> type & 1U) == 0 ||
         (types.memoryTypes[type].propertyFlags & flags) != flags) {
    ++type;  // Vulkan promises both kinds that are asked for here.
  }
  const VkMemoryAllocateFlagsInfo addressable{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                              VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressable, needs.size,
                                  type};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  check(vkAllocateMemory(device, &info, nullptr, &memory));
  cleanups_.emplace_back([this, memory] { vkFreeMemory(device, memory, nullptr); });
  return memory;
}

VkImage Gpu::make_image(VkFormat format, stagelight::Size size, VkImageUsageFlags usage,
                        VkImageCreateFlags flags, std::uint32_t layers) {
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = flags,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = format,
      .extent = copy_of({.size = size}).imageExtent,
      .mipLevels = 1,
      .arrayLayers = layers,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  VkImage image = VK_NULL_HANDLE;
  check(vkCreateImage(device, &info, nullptr, &image));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, image, &needs);
  check(vkBindImageMemory(device, image, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
  cleanups_.emplace_back([this, image] { vkDestroyImage(device, image, nullptr); });
  return image;
}

Gpu::Buffer Gpu::make_buffer(VkDeviceSize bytes) {
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = bytes,
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  VkBuffer buffer = VK_NULL_HANDLE;
  check(vkCreateBuffer(device, &info, nullptr, &buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  VkDeviceMemory memory =
      allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device, buffer, memory, 0));
  cleanups_.emplace_back([this, buffer] { vkDestroyBuffer(device, buffer, nullptr); });
  void* mapped = nullptr;
  check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  return {buffer, static_cast<std::byte*>(mapped)};
}

VkSemaphore Gpu::make_timeline() {
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE};
  const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
  VkSemaphore semaphore = VK_NULL_HANDLE;
  check(vkCreateSemaphore(device, &info, nullptr, &semaphore));
  cleanups_.emplace_back([this, semaphore] { vkDestroySemaphore(device, semaphore, nullptr); });
  return semaphore;
}

void Gpu::run(const std::function<void(VkCommandBuffer)>& record) {
  const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                        pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  const VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(vkAllocateCommandBuffers(device, &one, &commands));
  check(vkBeginCommandBuffer(commands, &begin));
  record(commands);
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &to_host, 0, nullptr, 0, nullptr);
  check(vkEndCommandBuffer(commands));

  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
  VkQueue queue = VK_NULL_HANDLE;
  vkGetDeviceQueue(device, family_, 0, &queue);
  const std::scoped_lock lock(queue_mutex_);
  check(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(queue));
  vkFreeCommandBuffers(device, pool_, 1, &commands);
}

void Gpu::write(const std::vector<Region>& regions,
                const std::vector<std::vector<std::byte>>& rows) {
  run([&](VkCommandBuffer commands) {
    for (std::size_t i = 0; i < regions.size(); ++i) {
      const VkImageMemoryBarrier prepare{
          .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
          .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
          .newLayout = layout,
          .image = regions[i].image,
          .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, regions[i].layer, 1}};
      if (i == 0 || regions[i].image != regions[i - 1].image) {
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1,
                             &prepare);
      }
      const Buffer staging = make_buffer(rows[i].size());
      std::ranges::copy(rows[i], staging.mapped);
      const VkBufferImageCopy copy = copy_of(regions[i]);
      vkCmdCopyBufferToImage(commands, staging.handle, regions[i].image, layout, 1, &copy);
    }
  });
}

std::vector<std::byte> Gpu::read(const Region& region) {
  const std::size_t bytes = region.texel_bytes * region.size.width * region.size.height;
  const Buffer staging = make_buffer(bytes);
  const VkBufferImageCopy copy = copy_of(region);
  run([&](VkCommandBuffer commands) {
    vkCmdCopyImageToBuffer(commands, region.image, layout, staging.handle, 1, &copy);
  });
  return {staging.mapped, staging.mapped + bytes};
}
