// The caller's semaphores, images and buffers, and external memory.

#include "vulkan/interop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "renderer/state.hpp"

namespace stagelight {
namespace vulkan {
namespace {

using Layout = vk::ImageLayout;
using HandleType = vk::ExternalMemoryHandleTypeFlagBits;

constexpr vk::BufferUsageFlags guest_usage =
    vk::BufferUsageFlagBits::eStorageBuffer | vk::BufferUsageFlagBits::eShaderDeviceAddress |
    vk::BufferUsageFlagBits::eTransferSrc | vk::BufferUsageFlagBits::eTransferDst;

/// A plane is copied as texels of this size: a sample, a pair of them or a pixel.
int texel_bytes(const image::Layout& layout, int plane) {
  return std::ranges::find(layout.channels, plane, &image::Channel::plane)->step_bytes;
}

void check(const VulkanImage& image, PixelFormat format, Direction direction) {
  const auto is_set = [](VkImage one) { return one != VK_NULL_HANDLE; };
  const auto count = std::ranges::find_if_not(image.images, is_set) - image.images.begin();
  const FormatTraits& kind = format_traits(format);
  const bool may_be_one = vulkan_format(format) != VK_FORMAT_UNDEFINED;
  if (count != kind.planes && (count != 1 || !may_be_one)) {
    throw Error(ErrorCode::usage,
                fmt::format("a {} picture needs {}one image for each of its {} planes, not {}",
                            kind.name, may_be_one ? "one image, or " : "", kind.planes, count));
  }
  if (direction == Direction::from_image && image.layout == VK_IMAGE_LAYOUT_UNDEFINED)
    throw Error(ErrorCode::usage, "an image in an undefined layout holds no picture to read");
  if (image.final_layout.value_or(image.layout) == VK_IMAGE_LAYOUT_UNDEFINED)
    throw Error(ErrorCode::usage, "an image cannot be left undefined; give it a final_layout");
}

void record_copy(const Context& context, const vk::raii::CommandBuffer& commands,
                 const Frame& frame, Direction direction, const VulkanImage& image) {
  const auto change = [&](Layout from, Layout to,
                          std::uint32_t from_family = VK_QUEUE_FAMILY_IGNORED,
                          std::uint32_t to_family = VK_QUEUE_FAMILY_IGNORED) {
    for (VkImage one : image.images) {
      if (one == VK_NULL_HANDLE) return;
      change_image(commands, vk::Image(one), image.array_layer, {from, from_family},
                   {to, to_family});
    }
  };
  const bool is_read = direction == Direction::from_image;
  const auto before = static_cast<Layout>(image.layout);
  const auto after = static_cast<Layout>(image.final_layout.value_or(image.layout));
  // Others may be reading an image that is in the general layout, so it is left in it.
  const Layout during = before == Layout::eGeneral ? before
                        : is_read                  ? Layout::eTransferSrcOptimal
                                                   : Layout::eTransferDstOptimal;
  const std::uint32_t own_family = context.compute.family;
  const bool is_lent =
      image.queue_family != VK_QUEUE_FAMILY_IGNORED && image.queue_family != own_family;
  if (is_lent && before != Layout::eUndefined)
    change(before, before, image.queue_family, own_family);
  change(before, during);

  const auto& [memory, packing] = *storage_of(frame);
  const image::Layout& layout = image::layout_of(frame.format());
  const bool is_multi_planar = layout.traits.planes > 1 && image.images[1] == VK_NULL_HANDLE;
  for (int i = 0; i < layout.traits.planes; ++i) {
    const auto texels = [&](std::size_t bytes) {
      return static_cast<std::uint32_t>(bytes / texel_bytes(layout, i));
    };
    const vk::BufferImageCopy region{
        .bufferOffset = memory->offset + packing.offsets[i],
        .bufferRowLength = texels(packing.strides[i]),
        .imageSubresource = {is_multi_planar
                                 ? vk::ImageAspectFlags(VK_IMAGE_ASPECT_PLANE_0_BIT << i)
                                 : vk::ImageAspectFlagBits::eColor,
                             0, image.array_layer, 1},
        .imageExtent = {texels(layout.row_bytes(i, frame.size().width)),
                        static_cast<std::uint32_t>(layout.row_count(i, frame.size().height)), 1}};
    const vk::Image one(image.images[is_multi_planar ? 0 : i]);
    if (is_read) {
      commands.copyImageToBuffer(one, during, memory->slab->handle, region);
    } else {
      commands.copyBufferToImage(memory->slab->handle, one, during, region);
    }
  }

  change(during, after);
  if (is_lent) change(after, after, own_family, image.queue_family);
}

/// The shaders move up to 16 bytes at a time, even where that goes past the end of a row.
image::Packing checked_packing(const FrameInfo& info, const std::array<PlaneLayout, 4>& planes,
                               VkDeviceSize bytes) {
  image::check(info);
  const image::Layout& layout = image::layout_of(info.format);
  image::Packing packing;
  for (int i = 0; i < layout.traits.planes; ++i) {
    const auto refuse = [&](std::string_view cause) {
      throw Error(ErrorCode::invalid_input,
                  fmt::format("plane {} of a {}x{} {} buffer {}", i, info.size.width,
                              info.size.height, layout.traits.name, cause));
    };
    const auto [offset, stride] = planes[i];
    const std::size_t least = layout.row_bytes(i, info.size.width);
    const auto rows = static_cast<VkDeviceSize>(layout.row_count(i, info.size.height));
    if (stride < least)
      refuse(fmt::format("has a stride of {} bytes, but a row takes {}", stride, least));
    if ((offset | stride) % 16 != 0) refuse("must have an offset and a stride in multiples of 16");
    if (offset > bytes || stride > (bytes - offset) / rows)
      refuse(fmt::format("does not fit in its {} bytes", bytes));
    if (stride * rows >= VkDeviceSize{1} << 31U) refuse("must be smaller than 2 GiB");
    packing.offsets[i] = offset;
    packing.strides[i] = stride;
    packing.bytes = std::max<std::size_t>(packing.bytes, offset + stride * rows);
  }
  return packing;
}

/// A slab that belongs to no pool.
Frame guest_frame(const FrameInfo& info, const image::Packing& packing, Slab slab,
                  std::shared_ptr<const void> owner) {
  struct Guest {
    std::shared_ptr<const void> owner;
    Slab slab;
    Pool::Piece piece{&slab, 0, slab.bytes};
  };
  slab.is_guest = true;
  slab.address = slab.context->device.getBufferAddress({.buffer = slab.handle});
  const std::shared_ptr<Guest> guest(new Guest{std::move(owner), std::move(slab)});
  return frame_in({{guest, &guest->piece}, packing}, info);
}

/// A buffer, as yet without memory.
struct ExternalBuffer {
  ExternalBuffer(const std::shared_ptr<const Context>& context, HandleType type, VkDeviceSize bytes,
                 vk::ExternalMemoryFeatureFlagBits wanted)
      : slab{.context = context, .bytes = bytes} {
    if (type != HandleType::eOpaqueFd && type != HandleType::eDmaBufEXT)
      throw Error(ErrorCode::unsupported, "external memory is an opaque descriptor or a dma-buf");
    require_extension(*context, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, "external memory");
    if (type == HandleType::eDmaBufEXT)
      require_extension(*context, VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME, "a dma-buf");
    const vk::ExternalMemoryFeatureFlags features =
        context->physical.getExternalBufferProperties({.usage = guest_usage, .handleType = type})
            .externalMemoryProperties.externalMemoryFeatures;
    if (!(features & wanted))
      throw Error(ErrorCode::unsupported, "this device cannot share buffers in that way");
    must_be_dedicated = bool{features & vk::ExternalMemoryFeatureFlagBits::eDedicatedOnly};

    const vk::ExternalMemoryBufferCreateInfo external{.handleTypes = type};
    slab.buffer =
        context->device.createBuffer({.pNext = &external, .size = bytes, .usage = guest_usage});
    slab.handle = *slab.buffer;
    // A dma-buf may come from a camera or another GPU, which is more than external.
    const bool is_foreign = type == HandleType::eDmaBufEXT &&
                            context->has_extension(VK_EXT_QUEUE_FAMILY_FOREIGN_EXTENSION_NAME);
    slab.owner_family = is_foreign ? VK_QUEUE_FAMILY_FOREIGN_EXT : VK_QUEUE_FAMILY_EXTERNAL;
    needs = slab.buffer.getMemoryRequirements();
  }

  /// The first that is device-local, or else the first.
  [[nodiscard]] std::uint32_t best_memory_type() const {
    const vk::PhysicalDeviceMemoryProperties memory = slab.context->physical.getMemoryProperties();
    for (std::uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
      if ((needs.memoryTypeBits >> i & 1U) != 0 &&
          (memory.memoryTypes[i].propertyFlags & vk::MemoryPropertyFlagBits::eDeviceLocal)) {
        return i;
      }
    }
    return std::countr_zero(needs.memoryTypeBits);
  }

  /// `sharing` is the structure that imports or exports it.
  void allocate(const ExternalMemory& memory, const void* sharing) {
    const vk::MemoryDedicatedAllocateInfo dedicated{.pNext = sharing, .buffer = slab.handle};
    const vk::MemoryAllocateFlagsInfo flags{.pNext = memory.is_dedicated ? &dedicated : sharing,
                                            .flags = vk::MemoryAllocateFlagBits::eDeviceAddress};
    slab.memory = slab.context->device.allocateMemory(
        {.pNext = &flags, .allocationSize = memory.bytes, .memoryTypeIndex = *memory.memory_type});
    slab.buffer.bindMemory(*slab.memory, 0);
  }

  Slab slab;
  vk::MemoryRequirements needs;
  bool must_be_dedicated = false;
};

const DeviceStorage& guest_storage(const OpenEngine& engine, const Frame& target) {
  const DeviceStorage* storage = storage_of(target);
  if (storage == nullptr || !storage->memory->slab->is_guest ||
      storage->memory->slab->context != engine.context()) {
    throw Error(
        ErrorCode::usage,
        "a target comes from this renderer's wrap_vulkan_buffer, import_memory or export_memory");
  }
  return *storage;
}

SemaphoreValue checked(VkSemaphore semaphore, std::uint64_t value) {
  if (semaphore == VK_NULL_HANDLE) throw Error(ErrorCode::usage, "the semaphore is null");
  return {vk::Semaphore(semaphore), value};
}

}  // namespace

OpenEngine& engine_of(const Renderer& renderer) {
  auto* engine = dynamic_cast<OpenEngine*>(detail::Access::inside(renderer).engine.get());
  if (engine == nullptr) {
    throw Error(ErrorCode::usage,
                "this renderer runs on the CPU; make one for Backend::vulkan or on your device");
  }
  return *engine;
}

plan::Graph plan_for(Renderer& renderer, const Scene& scene, Output output) {
  output.residency = Residency::device;
  return plan::make_graph(scene, output, detail::Access::inside(renderer).memory);
}

void require_extension(const Context& context, std::string_view name, std::string_view purpose) {
  if (context.has_extension(name)) return;
  throw Error(
      ErrorCode::unsupported,
      fmt::format("{} needs {}, which is not among the device's extensions", purpose, name));
}

void change_image(const vk::raii::CommandBuffer& commands, vk::Image image, std::uint32_t layer,
                  ImageState from, ImageState to) {
  constexpr auto all = vk::PipelineStageFlagBits::eAllCommands;
  commands.pipelineBarrier(
      all, all, {}, {}, {},
      vk::ImageMemoryBarrier{
          .srcAccessMask = vk::AccessFlagBits::eMemoryWrite,
          .dstAccessMask = any_access,
          .oldLayout = from.layout,
          .newLayout = to.layout,
          .srcQueueFamilyIndex = from.family,
          .dstQueueFamilyIndex = to.family,
          .image = image,
          .subresourceRange = {vk::ImageAspectFlagBits::eColor, 0, 1, layer, 1}});
}

Errand copy_errand(const Context& context, const Frame& frame, Direction direction,
                   const VulkanImage& image) {
  check(image, frame.format(), direction);
  return {.record =
              [&context, frame, direction, image](const vk::raii::CommandBuffer& commands) {
                record_copy(context, commands, frame, direction, image);
              },
          .copied = frame};
}

}  // namespace vulkan

using namespace vulkan;

std::shared_ptr<const VulkanDevice> vulkan_device(const Renderer& renderer) {
  const std::shared_ptr<const Context>& context = engine_of(renderer).context();
  return {context, &context->handles()};
}

void wait_semaphore(Renderer& renderer, VkSemaphore semaphore, std::uint64_t value) {
  engine_of(renderer).run({.wait = checked(semaphore, value)});
}

void signal_semaphore(Renderer& renderer, VkSemaphore semaphore, std::uint64_t value) {
  engine_of(renderer).run({.signal = checked(semaphore, value)});
}

VkFormat vulkan_format(PixelFormat format) {
  using enum PixelFormat;
  static constexpr std::array<std::pair<PixelFormat, VkFormat>, 9> multi_planar{{
      {yuv420p, VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM},
      {yuv422p, VK_FORMAT_G8_B8_R8_3PLANE_422_UNORM},
      {yuv444p, VK_FORMAT_G8_B8_R8_3PLANE_444_UNORM},
      {yuv420p16, VK_FORMAT_G16_B16_R16_3PLANE_420_UNORM},
      {yuv422p16, VK_FORMAT_G16_B16_R16_3PLANE_422_UNORM},
      {yuv444p16, VK_FORMAT_G16_B16_R16_3PLANE_444_UNORM},
      {nv12, VK_FORMAT_G8_B8R8_2PLANE_420_UNORM},
      {p010, VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16},
      {p016, VK_FORMAT_G16_B16R16_2PLANE_420_UNORM},
  }};
  if (format_traits(format).planes == 1) return vulkan_format(format, 0);
  for (const auto& [ours, theirs] : multi_planar) {
    if (ours == format) return theirs;
  }
  return VK_FORMAT_UNDEFINED;
}

VkFormat vulkan_format(PixelFormat format, int plane) {
  const image::Layout& layout = image::layout_of(format);
  if (plane < 0 || plane >= layout.traits.planes) return VK_FORMAT_UNDEFINED;
  if (format == PixelFormat::rgba) return VK_FORMAT_R8G8B8A8_UNORM;
  if (format == PixelFormat::bgra) return VK_FORMAT_B8G8R8A8_UNORM;
  if (format == PixelFormat::rgb10a2) return VK_FORMAT_A2B10G10R10_UNORM_PACK32;
  if (format == PixelFormat::rgba16) return VK_FORMAT_R16G16B16A16_UNORM;
  if (format == PixelFormat::rgba16f) return VK_FORMAT_R16G16B16A16_SFLOAT;
  const bool has_pairs = texel_bytes(layout, plane) > image::sample_bytes(layout.type);
  if (layout.type == image::SampleType::u8)
    return has_pairs ? VK_FORMAT_R8G8_UNORM : VK_FORMAT_R8_UNORM;
  return has_pairs ? VK_FORMAT_R16G16_UNORM : VK_FORMAT_R16_UNORM;
}

Frame from_vulkan_image(Renderer& renderer, const FrameInfo& info, const VulkanImage& image) {
  OpenEngine& engine = engine_of(renderer);
  Frame frame = engine.allocate(info);
  engine.run(copy_errand(*engine.context(), frame, Direction::from_image, image));
  return frame;
}

PendingFrame submit_to(Renderer& renderer, const Scene& scene, const Output& output,
                       const VulkanImage& target) {
  OpenEngine& engine = engine_of(renderer);
  const Frame frame = engine.start(plan_for(renderer, scene, output), nullptr);
  engine.run(copy_errand(*engine.context(), frame, Direction::to_image, target));
  return engine.when_done(frame);
}

Frame wrap_vulkan_buffer(Renderer& renderer, const FrameInfo& info, const VulkanBuffer& buffer,
                         std::shared_ptr<const void> owner) {
  if (buffer.buffer == VK_NULL_HANDLE) throw Error(ErrorCode::usage, "the buffer is null");
  return guest_frame(info, checked_packing(info, buffer.planes, buffer.bytes),
                     {.context = engine_of(renderer).context(),
                      .handle = vk::Buffer(buffer.buffer),
                      .bytes = buffer.bytes},
                     std::move(owner));
}

PendingFrame copy_vulkan_image(Renderer& renderer, const VulkanImage& image, const Frame& target) {
  OpenEngine& engine = engine_of(renderer);
  const std::array<const Slab*, 1> guests{guest_storage(engine, target).memory->slab};
  Errand errand = copy_errand(*engine.context(), target, Direction::from_image, image);
  errand.record = [guests, copy = errand.record](const vk::raii::CommandBuffer& commands) {
    take_turn(commands, Turn::ours, guests);
    copy(commands);
    take_turn(commands, Turn::theirs, guests);
  };
  engine.run(errand);
  return engine.when_done(target);
}

PendingFrame submit_to(Renderer& renderer, const Scene& scene, const Output& output,
                       const Frame& target) {
  OpenEngine& engine = engine_of(renderer);
  const DeviceStorage* storage = &guest_storage(engine, target);
  if (target.size() != output.size || target.format() != output.format)
    throw Error(ErrorCode::usage, "the target's size and format must be the output's");
  const plan::Graph graph = plan_for(renderer, scene, output);
  for (const plan::Image& image : graph.images) {
    const auto* source = std::get_if<Frame>(&image.origin);
    if (source != nullptr && storage_of(*source) != nullptr &&
        storage_of(*source)->memory == storage->memory) {
      throw Error(ErrorCode::usage, "a scene cannot show the frame that it is rendered into");
    }
  }
  return engine.when_done(engine.start(graph, storage));
}

Frame import_memory(Renderer& renderer, const FrameInfo& info, const ExternalMemory& memory) {
  if (memory.fd < 0) throw Error(ErrorCode::usage, "external memory needs its file descriptor");
  const image::Packing packing = checked_packing(info, memory.planes, memory.bytes);
  const std::shared_ptr<const Context>& context = engine_of(renderer).context();
  const auto type = static_cast<HandleType>(memory.type);
  return translating_errors([&] {
    ExternalBuffer buffer(context, type, packing.bytes,
                          vk::ExternalMemoryFeatureFlagBits::eImportable);
    if (type == HandleType::eDmaBufEXT) {
      buffer.needs.memoryTypeBits &=
          context->device.getMemoryFdPropertiesKHR(type, memory.fd).memoryTypeBits;
    }
    ExternalMemory chosen = memory;
    chosen.memory_type = memory.memory_type.value_or(buffer.best_memory_type());
    chosen.is_dedicated = memory.is_dedicated || buffer.must_be_dedicated;
    if (*chosen.memory_type >= VK_MAX_MEMORY_TYPES ||
        (buffer.needs.memoryTypeBits >> *chosen.memory_type & 1U) == 0 ||
        buffer.needs.size > memory.bytes) {
      throw Error(ErrorCode::unsupported, "no buffer can lie in memory of that type and size");
    }
    const vk::ImportMemoryFdInfoKHR sharing{.handleType = type, .fd = memory.fd};
    buffer.allocate(chosen, &sharing);
    return guest_frame(info, packing, std::move(buffer.slab), {});
  });
}

ExportedFrame export_memory(const Renderer& renderer, const FrameInfo& info,
                            VkExternalMemoryHandleTypeFlagBits type) {
  image::check(info);
  const image::Packing packing(image::layout_of(info.format), info.size);
  const std::shared_ptr<const Context>& context = engine_of(renderer).context();
  const auto handle_type = static_cast<HandleType>(type);
  return translating_errors([&] {
    ExternalBuffer buffer(context, handle_type, packing.bytes,
                          vk::ExternalMemoryFeatureFlagBits::eExportable);
    ExternalMemory memory{.type = type,
                          .bytes = buffer.needs.size,
                          .memory_type = buffer.best_memory_type(),
                          .is_dedicated = buffer.must_be_dedicated};
    for (std::size_t i = 0; i < memory.planes.size(); ++i)
      memory.planes[i] = {packing.offsets[i], packing.strides[i]};
    const vk::ExportMemoryAllocateInfo sharing{.handleTypes = handle_type};
    buffer.allocate(memory, &sharing);
    const vk::MemoryGetFdInfoKHR request{.memory = *buffer.slab.memory, .handleType = handle_type};
    ExportedFrame result{guest_frame(info, packing, std::move(buffer.slab), {}), memory};
    result.memory.fd = context->device.getMemoryFdKHR(request);  // Last, so that it cannot leak.
    return result;
  });
}

}  // namespace stagelight
