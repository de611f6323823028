#include <algorithm>

#include "image/sampling.hpp"
#include "stagelight/effects.hpp"

namespace stagelight {

std::optional<Screen> find_screen(const Frame& frame, const std::optional<Color>& hint,
                                  const std::optional<Rect>& region) {
  if (hint) return Screen{*hint};
  const Rect area =
      region.value_or(Rect{0, 0, 1.0 * frame.size().width, 1.0 * frame.size().height});
  const Color corner = image::Sampler(frame).at(static_cast<int>(area.x + area.width / 10),
                                                static_cast<int>(area.y + area.height / 10));
  if (std::max({corner.r, corner.g, corner.b}) - std::min({corner.r, corner.g, corner.b}) < 0.1)
    return {};
  return Screen{corner};
}

}  // namespace stagelight
