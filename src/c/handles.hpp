#pragma once

// What the handles of the C API hold, and the way between its structures and the C++ ones.

#include <type_traits>

#include "stagelight/stagelight.h"
#include "stagelight/stagelight.hpp"

struct stagelight_frame {
  stagelight::Frame value;
};

struct stagelight_layer {
  stagelight::Layer value;
};

struct stagelight_pending {
  stagelight::PendingFrame value;
};

struct stagelight_renderer {
  stagelight::Renderer value;
};

namespace stagelight::c {

/// Call it inside a `catch`.
stagelight_error* current_error() noexcept;

template <class Call>
stagelight_error* guarded(const Call& call) noexcept {
  try {
    call();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

[[noreturn]] void refuse_null(std::string_view name);

template <class Type>
Type& required(Type* pointer, std::string_view name) {
  if (pointer == nullptr) refuse_null(name);
  return *pointer;
}

/// Sets `*result` to a new handle of what `make` returns.
template <class Handle, class Make>
stagelight_error* created(Handle** result, const Make& make) noexcept {
  return guarded([&] {
    Handle*& place = required(result, "the place for the result");
    place = new Handle{make()};
  });
}

/// Calls `release` when the last copy goes, or at once if this throws.
std::shared_ptr<const void> owner_of(stagelight_release release, void* user);

ColorSpace to_color_space(std::int32_t number);
FrameInfo to_cpp(const stagelight_frame_info* info);
Output to_cpp(const stagelight_output* output);
Scene to_cpp(const stagelight_scene* scene);
RendererOptions to_cpp(const stagelight_renderer_options* options);
std::vector<Layer> to_cpp(stagelight_layer* const* layers, std::size_t count);
std::filesystem::path path_of(std::string_view utf8);

}  // namespace stagelight::c
