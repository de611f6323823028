#include "image/pool.hpp"

#include <fmt/core.h>

#include <new>

#include "stagelight/error.hpp"

namespace stagelight::image {

std::shared_ptr<std::byte> allocate_aligned(std::size_t bytes) {
  static constexpr std::align_val_t alignment{Packing::row_alignment};
  void* block = ::operator new(bytes, alignment, std::nothrow);
  if (block == nullptr) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("out of memory for a picture of {} MiB", bytes >> 20U));
  }
  return {static_cast<std::byte*>(block), [](std::byte* p) { ::operator delete(p, alignment); }};
}

}  // namespace stagelight::image
