#pragma once

#include <functional>

#include "plan/picture.hpp"

namespace stagelight::plan {

using Filters = Recent<std::shared_ptr<const Filter>>;

/// A grid of pixels in a layer's local units, and the part of it to make.
struct Grid {
  Vec2 density{1, 1};  ///< Pixels to a unit.
  Box region{};

  [[nodiscard]] Affine from_local() const {
    return Affine::translation(-region.left, -region.top) * Affine::scaling(density.x, density.y);
  }
};

/// How a raster pass's pictures are coded.
struct Texels {
  ColorSpace space = ColorSpace::sdr;
  bool in_linear_light = false;
  Alpha alpha = Alpha::premultiplied;

  [[nodiscard]] color::Light light() const {
    color::Light result = color::light_of(space);
    if (in_linear_light) result.transfer = Transfer::linear;
    return result;
  }
};

class RasterDraft;

/// Adds the passes that bring pictures onto a target.
class Builder {
 public:
  Builder(const Output& output, Filters& filters);

  [[nodiscard]] Target output_target() const;
  Graph finish(Target target) &&;

  /// The whole frame, with its stored pixels as local units.
  Picture add_frame(const Frame& frame);

  /// Draws the part of `picture` inside `window`.
  void place(Target& target, Picture picture, const Window& window, const Affine& local_to_target,
             const Style& style);

  /// A new picture of whatever `draw` places, given the way from local units to the target.
  Picture bake(const Grid& grid, ColorSpace space, bool in_linear_light,
               const std::function<void(Target&, const Affine&)>& draw);

  /// Of a baked picture; `sigma` is in local units. With `only_alpha`, the colour becomes white.
  Picture blurred(Picture picture, double sigma, bool only_alpha = false);

  /// Whatever `draw` places, as a source for a raster pass.
  ImageId texture(Size size, const Texels& texels, const std::function<void(Target&)>& draw);

  /// The result of a raster pass whose last step writes `texels`, with its pixels as local units.
  Picture raster(RasterDraft draft, const Texels& texels);

 private:
  ImageId add_image(Image image);
  ImageId add_composite(Target target);
  std::shared_ptr<const Filter> filter(const FilterSpec& spec);

  Picture flattened(Picture picture, const Box& pixels, ColorSpace space);
  Picture resampled(Picture picture, const Affine& to_grid, const Box& region, const Coding& coding,
                    Resample kernel, Vec2 sigma = {});
  Picture warped(Picture picture, const Affine& to_target, const Box& region, const Coding& coding,
                 Resample kernel);

  Graph graph_;
  Filters& filters_;
};

image::Layout half_floats(bool has_alpha);

/// Rounded, and at least 1x1. Past the limit, it throws an Error that names `user`.
Size checked_size(double width, double height, std::string_view user);

/// The space that a picture can be worked on in without losing anything that the canvas can show.
ColorSpace working_space(const Picture& picture, ColorSpace canvas);

}  // namespace stagelight::plan
