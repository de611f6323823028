#pragma once

// What the window shows of a scene, beside the scene itself.

#include "stagelight/renderer.hpp"

namespace stagelight::app {

/// The alpha of one layer, as grey.
Scene matte_of(const Scene& scene, const std::string& layer);

/// The scene letterboxed in a window of `pixels`, under a layer that is placed in those.
Scene under_overlay(Scene scene, Size pixels, Layer overlay);

/// The colour that a layer's first key is given at a point of the window. Nothing off the layer.
std::optional<Color> color_before_key(Renderer& renderer, const Scene& scene,
                                      const std::string& layer, Size pixels, Vec2 point);

}  // namespace stagelight::app
