#pragma once

#include <optional>

#include "image/pool.hpp"
#include "vulkan/context.hpp"

namespace stagelight {
namespace vulkan {

/// One allocation, with a buffer over all of it.
struct Slab {
  /// Make what the host wrote visible to the GPU, and the other way round.
  void flush(std::size_t offset, std::size_t count) const;
  void invalidate(std::size_t offset, std::size_t count) const;

  std::shared_ptr<const Context> context;
  vk::raii::DeviceMemory memory = nullptr;
  vk::raii::Buffer buffer = nullptr;
  std::size_t bytes = 0;
  vk::DeviceAddress address = 0;  ///< Of a slab on the device.
  std::byte* host = nullptr;      ///< Of a staging slab: where the host reads and writes.
  std::byte* mapped = nullptr;    ///< The same, unless incoherent memory is emulated.
  std::shared_ptr<std::byte> emulated_cache{};
  bool is_coherent = true;
};

using Pool = image::Pool<Slab>;
using Lease = Pool::Lease;

std::shared_ptr<Pool> make_device_pool(std::shared_ptr<const Context> context);

/// Host memory that the GPU copies from and to. It is cached where possible, because decoders and
/// encoders read it.
std::shared_ptr<Pool> make_staging_pool(std::shared_ptr<const Context> context, bool emulates_incoherence);

inline std::byte* host_of(const Lease& lease) { return lease->slab->host + lease->offset; }
inline vk::DeviceAddress address_of(const Lease& lease) { return lease->slab->address + lease->offset; }

}  // namespace vulkan

class DeviceStorage {
 public:
  vulkan::Lease memory;
  image::Packing packing;
};

}  // namespace stagelight
