#include "vulkan/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "vulkan/engine.hpp"

namespace stagelight::vulkan {
namespace {

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";
constexpr const char* portability_subset = "VK_KHR_portability_subset";

[[noreturn]] void refuse(std::string_view cause) {
  throw Error(
      ErrorCode::no_device,
      fmt::format("{}. Install a Vulkan driver (on Debian, libvulkan1 with mesa-vulkan-drivers or "
                  "the GPU maker's){}",
                  cause, cpu_advice));
}

vk::raii::Context open_loader() {
  try {
    return {};
  } catch (const std::runtime_error&) {
    refuse("the Vulkan loader was not found");
  }
}

bool lists(const std::vector<vk::ExtensionProperties>& extensions, std::string_view name) {
  return std::ranges::any_of(extensions, [&](const vk::ExtensionProperties& one) {
    return name == one.extensionName.data();
  });
}

vk::raii::Instance make_instance(const vk::raii::Context& loader, bool validates) {
  const vk::ApplicationInfo application{.pEngineName = "Stagelight",
                                        .apiVersion = VK_API_VERSION_1_2};
  vk::InstanceCreateInfo info{.pApplicationInfo = &application};
  std::vector<const char*> extensions;
  // MoltenVK is listed only for those who ask.
  if (lists(loader.enumerateInstanceExtensionProperties(),
            VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
    extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
    info.flags = vk::InstanceCreateFlagBits::eEnumeratePortabilityKHR;
  }
  constexpr auto synchronisation = vk::ValidationFeatureEnableEXT::eSynchronizationValidation;
  const vk::ValidationFeaturesEXT checks{.enabledValidationFeatureCount = 1,
                                         .pEnabledValidationFeatures = &synchronisation};
  if (validates) {
    extensions.insert(extensions.end(), {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                         VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME});
    info.pNext = &checks;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &validation_layer;
  }
  info.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
  info.ppEnabledExtensionNames = extensions.data();
  try {
    return {loader, info};
  } catch (const vk::LayerNotPresentError&) {
    throw Error(ErrorCode::no_device,
                "Vulkan's validation layer is not installed (on Debian, vulkan-validationlayers)");
  } catch (const vk::SystemError&) {
    refuse("no Vulkan driver was found");
  }
}

/// The loader unloads the drivers with the last instance, and NVIDIA's fails to load after a few
/// such rounds. So one instance stays for the life of the process.
void keep_drivers_loaded() {
  static const auto* const loader = new vk::raii::Context(open_loader());
  [[maybe_unused]] static const auto* const instance =
      new vk::raii::Instance(make_instance(*loader, false));
}

vk::raii::DebugUtilsMessengerEXT make_messenger(const vk::raii::Instance& instance, Log& log) {
  // The C structure, because Vulkan-Hpp's versions differ on the callback's type.
  VkDebugUtilsMessengerCreateInfoEXT info{};
  info.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT;
  info.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
  info.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
  info.pUserData = &log;
  info.pfnUserCallback = [](VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                            const VkDebugUtilsMessengerCallbackDataEXT* data,
                            void* user) -> VkBool32 {
    (*static_cast<Log*>(user))(LogLevel::error, data->pMessage);
    return VK_FALSE;
  };
  return {instance, vk::DebugUtilsMessengerCreateInfoEXT{} = info};
}

using Features = vk::StructureChain<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features,
                                    vk::PhysicalDeviceVulkan12Features>;

std::array<vk::Bool32*, 5> needed_in(Features& features) {
  auto& newer = features.get<vk::PhysicalDeviceVulkan12Features>();
  return {&features.get<vk::PhysicalDeviceVulkan11Features>().storageBuffer16BitAccess,
          &newer.storageBuffer8BitAccess, &newer.bufferDeviceAddress, &newer.timelineSemaphore,
          &newer.uniformBufferStandardLayout};
}

std::optional<std::uint32_t> find_family(const vk::raii::PhysicalDevice& physical,
                                         vk::QueueFlags with, vk::QueueFlags without = {}) {
  const std::vector families = physical.getQueueFamilyProperties();
  for (std::uint32_t i = 0; i < families.size(); ++i) {
    if ((families[i].queueFlags & (with | without)) == with) return i;
  }
  return {};
}

bool is_usable(const vk::raii::PhysicalDevice& physical) {
  const vk::PhysicalDeviceProperties properties = physical.getProperties();
  if (properties.apiVersion < VK_API_VERSION_1_2 ||
      properties.limits.maxComputeWorkGroupInvocations < 256 ||
      properties.limits.maxComputeWorkGroupSize[0] < 256) {
    return false;
  }
  Features features =
      physical.getFeatures2<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features,
                            vk::PhysicalDeviceVulkan12Features>();
  return std::ranges::all_of(needed_in(features),
                             [](const vk::Bool32* has) { return *has != 0; }) &&
         find_family(physical, vk::QueueFlagBits::eCompute);
}

/// Best first.
std::vector<vk::raii::PhysicalDevice> usable_devices(const vk::raii::Instance& instance) {
  using enum vk::PhysicalDeviceType;
  std::vector<vk::raii::PhysicalDevice> all;
  try {
    all = instance.enumeratePhysicalDevices();
  } catch (const vk::InitializationFailedError&) {
    // The loader's answer when drivers are installed but none finds its hardware.
    return {};
  }
  std::vector<vk::raii::PhysicalDevice> usable;
  for (const auto type : {eDiscreteGpu, eIntegratedGpu, eVirtualGpu, eOther, eCpu}) {
    for (vk::raii::PhysicalDevice& physical : all) {
      if (physical.getProperties().deviceType == type && is_usable(physical))
        usable.emplace_back(instance, *physical);
    }
  }
  return usable;
}

Device describe(const vk::raii::PhysicalDevice& physical) {
  const auto chain =
      physical.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceDriverProperties>();
  const vk::PhysicalDeviceProperties& properties =
      chain.get<vk::PhysicalDeviceProperties2>().properties;
  const auto& driver = chain.get<vk::PhysicalDeviceDriverProperties>();
  return {Backend::vulkan, properties.deviceName.data(),
          fmt::format("{} {}", driver.driverName.data(), driver.driverInfo.data()),
          properties.deviceType == vk::PhysicalDeviceType::eCpu};
}

}  // namespace

Context::Context(const RendererOptions& options)
    : injected_fault_(options.inject_fault),
      log_(options.log),
      loader_(open_loader()),
      instance_(make_instance(loader_, options.validate_vulkan)) {
  if (options.validate_vulkan && log_) messenger_ = make_messenger(instance_, log_);
  std::vector<vk::raii::PhysicalDevice> usable = usable_devices(instance_);
  if (usable.empty())
    refuse("no device has Vulkan 1.2 with buffer addresses and 8-bit and 16-bit storage");
  physical = std::move(usable.front());
  description = describe(physical);
  if (description.is_software && options.backend == Backend::automatic) {
    throw Error(ErrorCode::no_device, "the only Vulkan driver is a software one");
  }

  timeout_seconds_ = options.timeout_seconds.value_or(description.is_software ? 300 : 20);
  if (!description.is_software) keep_drivers_loaded();

  using enum vk::QueueFlagBits;
  // Only shaders and meshes need one that can draw.
  compute.family =
      find_family(physical, eCompute | eGraphics).value_or(*find_family(physical, eCompute));
  const std::optional transfers = find_family(physical, eTransfer, eCompute | eGraphics);
  upload.family = download.family = transfers.value_or(compute.family);
  const std::uint32_t transfer_count =
      transfers ? std::min(physical.getQueueFamilyProperties()[*transfers].queueCount, 2U) : 1;
  constexpr std::array priorities{1.0F, 1.0F};
  const std::array queues{vk::DeviceQueueCreateInfo{.queueFamilyIndex = compute.family,
                                                    .queueCount = 1,
                                                    .pQueuePriorities = priorities.data()},
                          vk::DeviceQueueCreateInfo{.queueFamilyIndex = upload.family,
                                                    .queueCount = transfer_count,
                                                    .pQueuePriorities = priorities.data()}};

  Features features;
  for (vk::Bool32* feature : needed_in(features)) *feature = VK_TRUE;
  // For users' vertex shaders that set gl_PointSize.
  features.get().features.largePoints = physical.getFeatures().largePoints;
  device = vk::raii::Device(
      physical,
      {.pNext = &features.get(),
       .queueCreateInfoCount = transfers ? 2U : 1U,
       .pQueueCreateInfos = queues.data(),
       .enabledExtensionCount =
           lists(physical.enumerateDeviceExtensionProperties(), portability_subset) ? 1U : 0U,
       .ppEnabledExtensionNames = &portability_subset});
  compute.queue = device.getQueue(compute.family, 0);
  upload.queue = device.getQueue(upload.family, 0);
  download.queue = device.getQueue(download.family, transfer_count - 1);
}

void Context::await(vk::Semaphore timeline, std::uint64_t value) const {
  check_alive();
  try {
    const vk::Result result =
        device.waitSemaphores({.semaphoreCount = 1, .pSemaphores = &timeline, .pValues = &value},
                              static_cast<std::uint64_t>(std::min(timeout_seconds_, 1e9) * 1e9));
    if (result == vk::Result::eTimeout) fault_ = Fault::timeout;
  } catch (const vk::DeviceLostError&) {
    fault_ = Fault::lost_device;
  }
  if (injected_fault_ != Fault::none) fault_ = injected_fault_;
  check_alive();
}

void Context::check_alive() const {
  if (fault_ == Fault::lost_device) throw translated(vk::DeviceLostError(""));
  if (fault_ == Fault::none) return;
  throw Error(
      ErrorCode::device_lost,
      fmt::format(
          "{} did not finish a frame in {:g} s; a shader may never end, or need a longer timeout",
          description.name, timeout_seconds_));
}

Error translated(const vk::SystemError& error) {
  const auto result = static_cast<vk::Result>(error.code().value());
  if (result == vk::Result::eErrorOutOfDeviceMemory ||
      result == vk::Result::eErrorOutOfHostMemory) {
    return {ErrorCode::limit_exceeded,
            "the GPU is out of memory; use fewer or smaller layers, or the cpu back end"};
  }
  if (result == vk::Result::eErrorDeviceLost)
    return {ErrorCode::device_lost,
            "the GPU was lost, as after a shader that hangs or a driver reset; make a new renderer "
            "to go on"};
  return {ErrorCode::no_device, fmt::format("the Vulkan driver failed: {}", error.what())};
}

std::vector<Device> list_devices() {
  std::vector<Device> found;
  try {
    const vk::raii::Context loader = open_loader();
    const vk::raii::Instance instance = make_instance(loader, false);
    for (const vk::raii::PhysicalDevice& physical : usable_devices(instance))
      found.push_back(describe(physical));
  } catch (const std::runtime_error&) {
    return {};
  }
  return found;
}

}  // namespace stagelight::vulkan
