#pragma once

#include "plan/placement.hpp"
#include "plan/planner.hpp"

namespace stagelight::plan {

/// What a layer is laid out in.
struct Parent {
  Vec2 size;
  Affine to_target;
  Key place = 0;  ///< Stands for the way to it through the scene.
};

void draw_layers(Builder& builder, Memory& memory, Target& target, std::span<const Layer> layers,
                 const Parent& parent);

/// From an area to the pixels of a picture that covers it.
Affine to_pixels(const Rect& area, Size size);

/// Takes one layer from its source, through its effects, to a draw.
class LayerPlanner {
 public:
  LayerPlanner(Builder& builder, Memory& memory, Target& target, const Layer& layer,
               const Placement& placement, const Parent& parent);

  void draw();

 private:
  // In layer_planner.cpp.
  bool draw_members_in_place(const Group& group);
  bool load(const Frame& frame);
  bool load(const Color& color);
  bool load(const Group& group);
  bool load(const std::shared_ptr<const Graphic>& graphic);
  [[nodiscard]] Style style() const;
  /// At about `density`, with whole pixels to the extent, over what is needed of `area`.
  [[nodiscard]] Grid grid(Vec2 density, const Rect& area) const;

  // In layer_effects.cpp.
  void apply(const ColorKey& key);
  void apply(const ChromaKey& key);
  void apply(const LumaKey& key);
  void apply(const ColorAdjust& adjust);
  void apply(const Lut& lut);
  void apply(const Blur& blur);
  void apply(const Shadow& shadow);
  void apply(const Mask& mask);
  /// One that keeps the default size is stretched over its parent.
  void draw_input(Target& target, Layer input, const Parent& parent);
  void add_step(effect::Step step);
  void place_plainly(Target& target, Picture picture, const Window& window, const Affine& way);
  Picture baked(const Grid& grid, bool in_linear_light);
  void mask_with(const Grid& grid, Picture matte, const formulas::MatteStep& step);
  [[nodiscard]] Vec2 density_to_blur(double sigma) const;
  std::optional<Screen> remembered_screen(const ChromaKey& key);

  // In layer_shaders.cpp.
  bool load(const ShaderEffect& generator);
  void apply(const ShaderEffect& effect);
  Picture shaded(const ShaderEffect& effect, const Rect& area, Size size, const Box& needed,
                 bool has_picture);
  /// Each adds a surface: the picture as it is now, or an input.
  int add_picture(RasterDraft& draft, Size size, const Texels& texels);
  int add_input(RasterDraft& draft, const Layer& input, const Parent& parent, Size size,
                const Texels& texels);

  // In layer_meshes.cpp.
  bool load(const Mesh& mesh);
  void apply(const Relief& relief);

  Builder& builder_;
  Memory& memory_;
  Target& target_;
  const Layer& layer_;
  const Placement& placement_;
  Key place_;
  Affine to_target_;  ///< From local units.
  Rect needed_;       ///< What can affect the target.

  Picture picture_;
  Rect extent_;
  Window window_;
  std::size_t effects_left_;
};

}  // namespace stagelight::plan
