#pragma once

#include <array>
#include <map>
#include <string>

#include "media/playback.hpp"

namespace stagelight::live {

enum class Kind { camera, microphone, screen, stream };

/// The scene's keys, in the order of Kind.
inline constexpr std::array kind_names{"camera", "microphone", "screen", "stream"};

/// A live source as a layer names it.
struct Address {
  Kind kind = Kind::camera;
  std::string target{};  ///< A device, a display, a URL or "default".
  std::map<std::string, std::string> options{};
  media::Interpretation interpretation{};

  bool operator==(const Address&) const = default;
};

/// For messages: it holds no secret.
std::string name_of(const Address& address);

/// With FFmpeg's `format` among the options, and the target that FFmpeg opens. A camera gets the
/// name that it keeps when it is plugged in again, if it has one. Throws if there is no such
/// source.
Address resolve(Address address);

}  // namespace stagelight::live
