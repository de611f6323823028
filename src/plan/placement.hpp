#pragma once

#include <optional>

#include "plan/affine.hpp"
#include "stagelight/scene.hpp"

namespace stagelight::plan {

/// Where a layer lies: crop, orientation, mirror, fit, scale, rotate and position, worked out.
struct Placement {
  Vec2 source_size{};      ///< A frame's stored pixels; for other sources, the box that they fill.
  Rect crop{};             ///< In those units.
  Affine source_to_local;  ///< Local units are canvas pixels before `scale`.
  Vec2 extent{};           ///< The cropped picture, which starts at the local origin.
  Rect window{};           ///< The part of it inside the box.
  Affine local_to_parent;
};

/// Nothing if the layer has no area. Throws if its crop lies outside its source.
std::optional<Placement> place_in(const Layer& layer, Vec2 parent);

}  // namespace stagelight::plan
