// The C API's errors, frames and rendering.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "c/handles.hpp"

struct stagelight_error {
  std::int32_t code;
  const char* message;
  std::unique_ptr<const std::string> storage{};  ///< Null for the one error that is never freed.
};

namespace stagelight::c {
namespace {

/// There must be an error to return when there is no memory for one.
const stagelight_error out_of_memory{STAGELIGHT_ERROR_LIMIT_EXCEEDED, "out of memory"};

stagelight_error* new_error(std::int32_t code, const char* message) noexcept {
  try {
    auto storage = std::make_unique<const std::string>(message);
    const char* text = storage->c_str();
    return new stagelight_error{code, text, std::move(storage)};
  } catch (const std::bad_alloc&) {
    return const_cast<stagelight_error*>(&out_of_memory);
  }
}

/// The C constants count as the enumerators do, up to `last`.
template <auto last, int last_in_c>
auto to_enum(std::int32_t number, std::string_view name) {
  static_assert(static_cast<int>(last) == last_in_c);
  if (number < 0 || number > last_in_c) {
    throw Error(ErrorCode::invalid_input,
                fmt::format("{} must be from 0 to {}, not {}", name, last_in_c, number));
  }
  return static_cast<decltype(last)>(number);
}

Range to_range(std::int32_t number) {
  return to_enum<Range::full, STAGELIGHT_RANGE_FULL>(number, "range");
}

Alpha to_alpha(std::int32_t number) {
  return to_enum<Alpha::opaque, STAGELIGHT_ALPHA_OPAQUE>(number, "alpha");
}

PixelFormat to_format(const char* name) {
  if (name == nullptr) return PixelFormat::yuv420p;
  for (const PixelFormat format : pixel_formats()) {
    if (format_traits(format).name == name) return format;
  }
  throw Error(ErrorCode::invalid_input,
              fmt::format("\"{}\" is not a pixel format, such as yuv420p, nv12 or rgba", name));
}

}  // namespace

stagelight_error* current_error() noexcept {
  static_assert(static_cast<int>(ErrorCode::device_lost) + 1 == STAGELIGHT_ERROR_DEVICE_LOST);
  try {
    throw;
  } catch (const Error& error) {
    return new_error(std::min<int>(static_cast<int>(error.code()) + 1, STAGELIGHT_ERROR_OTHER),
                     error.what());
  } catch (const std::bad_alloc&) {
    return new_error(out_of_memory.code, out_of_memory.message);
  } catch (const std::exception& error) {
    return new_error(STAGELIGHT_ERROR_OTHER, error.what());
  } catch (...) {
    return new_error(STAGELIGHT_ERROR_OTHER, "a callback threw an exception");
  }
}

void refuse_argument(std::string_view name, std::string_view cause) {
  throw Error(ErrorCode::usage, fmt::format("{}{}", name, cause));
}

std::filesystem::path path_of(std::string_view utf8) {
  return std::u8string(utf8.begin(), utf8.end());
}

ColorSpace to_color_space(std::int32_t number) {
  return to_enum<ColorSpace::hlg, STAGELIGHT_COLOR_SPACE_HLG>(number, "color_space");
}

FrameInfo to_cpp(const stagelight_frame_info* info) {
  const stagelight_frame_info& given = understood(info, "info");
  return {
      .size = {given.width, given.height},
      .format = to_format(given.format),
      .color = {to_enum<Matrix::fcc, STAGELIGHT_MATRIX_FCC>(given.matrix, "matrix"),
                to_range(given.range),
                to_enum<Transfer::linear, STAGELIGHT_TRANSFER_LINEAR>(given.transfer, "transfer"),
                to_enum<Primaries::dci_p3, STAGELIGHT_PRIMARIES_DCI_P3>(given.primaries,
                                                                        "primaries"),
                to_enum<Siting::bottom, STAGELIGHT_SITING_BOTTOM>(given.siting, "siting"),
                given.peak_nits},
      .alpha = to_alpha(given.alpha),
      .sample_aspect = given.sample_aspect == 0 ? 1 : given.sample_aspect};
}

Output to_cpp(const stagelight_output* output) {
  const stagelight_output& given = understood(output, "output");
  return {.size = {given.width, given.height},
          .format = to_format(given.format),
          .color_space = to_color_space(given.color_space),
          .range = to_range(given.range),
          .alpha = to_alpha(given.alpha),
          .residency = given.stays_on_device ? Residency::device : Residency::host};
}

std::vector<Layer> to_cpp(stagelight_layer* const* layers, std::size_t count) {
  if (count > limits::layers) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("{} layers are past the limit of {}", count, limits::layers));
  }
  if (count > 0) required(layers, "the list of layers");
  std::vector<Layer> copies(count);
  for (std::size_t i = 0; i < count; ++i) copies[i] = required(layers[i], "a layer").value;
  return copies;
}

Scene to_cpp(const stagelight_scene* scene) {
  const stagelight_scene& given = understood(scene, "scene");
  const auto [r, g, b, a] = given.background;
  Scene result{.background = {r, g, b, a}, .layers = to_cpp(given.layers, given.layer_count)};
  if (given.width != 0 || given.height != 0) result.size = {given.width, given.height};
  return result;
}

RendererOptions to_cpp(const stagelight_renderer_options* options) {
  static_assert(static_cast<int>(LogLevel::error) == STAGELIGHT_LOG_ERROR);
  RendererOptions result;
  if (options == nullptr) return result;
  const stagelight_renderer_options& given = understood(options, "options");
  result.backend = to_enum<Backend::cpu, STAGELIGHT_BACKEND_CPU>(given.backend, "backend");
  result.threads = given.threads;
  if (given.frames_in_flight != 0) result.frames_in_flight = given.frames_in_flight;
  if (given.cache_directory != nullptr) result.cache_directory = path_of(given.cache_directory);
  if (given.log != nullptr) {
    result.log = [log = given.log, user = given.log_user](LogLevel level, std::string_view text) {
      log(user, static_cast<std::int32_t>(level), std::string(text).c_str());
    };
  }
  return result;
}

}  // namespace stagelight::c

using namespace stagelight;
using namespace stagelight::c;

const char* stagelight_version() { return STAGELIGHT_VERSION_STRING; }

int32_t stagelight_error_code(const stagelight_error* error) {
  return error != nullptr ? error->code : 0;
}

const char* stagelight_error_message(const stagelight_error* error) {
  return error != nullptr ? error->message : "";
}

void stagelight_error_destroy(stagelight_error* error) {
  if (error != nullptr && error->storage) delete error;
}

stagelight_error* stagelight_frame_wrap(const stagelight_frame_info* info,
                                        const stagelight_plane* planes, stagelight_release release,
                                        void* user, stagelight_frame** frame) {
  return created_with_owner(frame, release, user, [&](const std::shared_ptr<const void>& owner) {
    const FrameInfo own_info = to_cpp(info);
    required(planes, "planes");
    std::array<Plane, 4> own{};
    for (int i = 0; i < format_traits(own_info.format).planes; ++i)
      own[i] = {static_cast<std::byte*>(planes[i].data), planes[i].stride};
    return Frame::wrap(own_info, own, owner);
  });
}

stagelight_error* stagelight_frame_allocate(const stagelight_renderer* renderer,
                                            const stagelight_frame_info* info,
                                            stagelight_frame** frame) {
  return created(frame,
                 [&] { return required(renderer, "renderer").value.allocate(to_cpp(info)); });
}

stagelight_error* stagelight_frame_renew(stagelight_frame* frame) {
  return guarded([&] {
    Frame& own = required(frame, "frame").value;
    own = own.renewed();
  });
}

stagelight_error* stagelight_frame_get_info(const stagelight_frame* frame,
                                            stagelight_frame_info* info) {
  return guarded([&] {
    const FrameInfo& own = required(frame, "frame").value.info();
    const auto number = [](auto value) { return static_cast<std::int32_t>(value); };
    // Every name in the table of formats ends in a zero byte.
    required(info, "info") = {own.size.width,
                              own.size.height,
                              &format_traits(own.format).name.front(),
                              number(own.color.matrix),
                              number(own.color.range),
                              number(own.color.transfer),
                              number(own.color.primaries),
                              number(own.color.siting),
                              number(own.alpha),
                              own.color.peak_nits,
                              own.sample_aspect,
                              {}};
  });
}

stagelight_error* stagelight_frame_get_plane(const stagelight_frame* frame, int32_t index,
                                             stagelight_plane* plane) {
  return guarded([&] {
    const auto [data, stride] = required(frame, "frame").value.plane(index);
    required(plane, "plane") = {data, stride};
  });
}

void stagelight_frame_destroy(stagelight_frame* frame) { delete frame; }

stagelight_error* stagelight_renderer_create(const stagelight_renderer_options* options,
                                             stagelight_renderer** renderer) {
  return created(renderer, [&] { return Renderer(to_cpp(options)); });
}

const char* stagelight_renderer_device_name(const stagelight_renderer* renderer) {
  return renderer != nullptr ? renderer->value.device().name.c_str() : "";
}

void stagelight_renderer_destroy(stagelight_renderer* renderer) { delete renderer; }

stagelight_error* stagelight_submit(stagelight_renderer* renderer, const stagelight_scene* scene,
                                    const stagelight_output* output, stagelight_pending** pending) {
  return created(pending, [&] {
    return required(renderer, "renderer").value.submit(to_cpp(scene), to_cpp(output));
  });
}

stagelight_error* stagelight_upload(stagelight_renderer* renderer, const stagelight_frame* frame,
                                    stagelight_frame** result) {
  return created(result, [&] {
    return required(renderer, "renderer").value.upload(required(frame, "frame").value);
  });
}

stagelight_error* stagelight_download(stagelight_renderer* renderer, const stagelight_frame* frame,
                                      stagelight_frame** result) {
  return created(result, [&] {
    return required(renderer, "renderer").value.download(required(frame, "frame").value);
  });
}

stagelight_error* stagelight_pending_is_ready(const stagelight_pending* pending, bool* is_ready) {
  return guarded(
      [&] { required(is_ready, "is_ready") = required(pending, "pending").value.is_ready(); });
}

stagelight_error* stagelight_pending_wait(const stagelight_pending* pending,
                                          stagelight_frame** frame) {
  const auto wait = [&] { return required(pending, "pending").value.wait(); };
  return frame != nullptr ? created(frame, wait) : guarded(wait);
}

void stagelight_pending_destroy(stagelight_pending* pending) { delete pending; }
