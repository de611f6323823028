// Users' shaders, as effects and as sources.

#include <fmt/core.h>

#include "plan/layer_planner.hpp"
#include "plan/raster.hpp"
#include "plan/shader_values.hpp"
#include "stagelight/error.hpp"
#include "stagelight/limits.hpp"

namespace stagelight::plan {
namespace {

using Role = shader::Texture::Role;

/// Turns a program's passes into steps. Each step draws a surface of its own, so a pass that reads
/// its own buffer gets what was there before.
class StepWriter {
 public:
  StepWriter(const ShaderEffect& effect, RasterDraft& draft, const Circumstances& whole)
      : effect_(effect),
        program_(shader::program_of(effect.shader)),
        draft_(draft),
        whole_(whole) {}

  /// `textures` holds the surface of each of the program's that comes from outside.
  void write(std::vector<int> textures, const Box& needed, ColorSpace space) {
    const int parameters = draft_.add_block(parameter_block(effect_, space));
    std::vector<int> buffers;
    for (const shader::Buffer& buffer : program_.buffers) {
      Surface surface = target_of(program_.passes[buffer.pass]);
      if (buffer.is_persistent) surface.recalls = history(Role::buffer, buffers.size());
      buffers.push_back(draft_.add_surface(surface));
    }
    const auto previous_output =
        std::ranges::find(program_.textures, Role::previous_output, &shader::Texture::role);
    if (previous_output != program_.textures.end()) {
      Surface surface = target_of(program_.passes.back());
      surface.recalls = history(Role::previous_output);
      textures[previous_output - program_.textures.begin()] = draft_.add_surface(surface);
    }

    std::vector<RasterStep>& steps = draft_.work.steps;
    for (const shader::Pass& pass : program_.passes) {
      for (std::size_t i = 0; i < textures.size(); ++i) {
        const auto [role, index] = program_.textures[i];
        if (role == Role::buffer) textures[i] = buffers[index];
      }
      const int target =
          pass.draws_over ? steps.back().target : draft_.add_surface(target_of(pass));
      const Size size = draft_.work.surfaces[target].size;
      const Circumstances where{size, whole_.density, static_cast<int>(steps.size()), whole_.place};
      steps.push_back(
          {.module = pass.module,
           .target = target,
           .textures = textures,
           .parameters = parameters,
           .builtins = draft_.add_block(builtin_block(effect_, where)),
           .vertex_count = vertex_count(pass),
           .region = size == whole_.size && !keeps_history_ ? needed : image::whole(size),
           .draws_over = pass.draws_over});
      if (pass.buffer) buffers[*pass.buffer] = target;
    }

    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (program_.buffers[i].is_persistent)
        draft_.work.surfaces[buffers[i]].stores = history(Role::buffer, i);
    }
    if (previous_output != program_.textures.end())
      draft_.work.surfaces[steps.back().target].stores = history(Role::previous_output);
  }

  /// Names something that is kept from frame to frame.
  Key history(Role role, std::size_t index = 0) {
    keeps_history_ = true;
    draft_.salt = mixed_key(whole_.place, effect_.clock.frame);
    return mixed_key(whole_.place, program_.passes.back().module->id, role, index);
  }

 private:
  [[nodiscard]] double evaluate(const shader::Formula& formula, double otherwise) const {
    if (!formula) return otherwise;
    const double value = formula([&](std::string_view name) -> std::optional<double> {
      if (name == "WIDTH") return whole_.size.width;
      if (name == "HEIGHT") return whole_.size.height;
      return shader::numbers_of(effect_.value_of(name)).front();
    });
    // The margin keeps 3 * (1 / 3) from becoming 0.
    return std::isnan(value) ? 0 : std::floor(value + 1e-9);
  }

  [[nodiscard]] Surface target_of(const shader::Pass& pass) const {
    const bool clamps = program_.clamps_buffers && program_.pixels == ShaderPixels::encoded;
    const bool is_float = pass.buffer ? program_.buffers[*pass.buffer].is_float : pass.is_float;
    return {checked_size(evaluate(pass.width, whole_.size.width),
                         evaluate(pass.height, whole_.size.height), program_.info.name),
            is_float ? TexelFormat::single
            : clamps ? TexelFormat::unorm16
                     : TexelFormat::half};
  }

  [[nodiscard]] std::uint32_t vertex_count(const shader::Pass& pass) const {
    const double count = std::max(evaluate(pass.vertex_count, 0), 0.0);
    if (count > limits::mesh_vertices) {
      throw Error(ErrorCode::limit_exceeded,
                  fmt::format("{} draws {} vertices, past the limit of {}", program_.info.name,
                              count, limits::mesh_vertices));
    }
    return static_cast<std::uint32_t>(count);
  }

  const ShaderEffect& effect_;
  const shader::Program& program_;
  RasterDraft& draft_;
  Circumstances whole_;
  bool keeps_history_ = false;
};

/// The size of a Frame that keeps its own pixels as an input.
std::optional<Vec2> own_size(const Layer& input) {
  const auto* frame = std::get_if<Frame>(&input.source);
  if (frame == nullptr || !*frame || input.size != Lengths{auto_length, auto_length}) return {};
  const std::optional<Placement> placement = place_in(input, {1, 1});
  return placement ? std::optional(placement->extent) : std::nullopt;
}

}  // namespace

Affine to_pixels(const Rect& area, Size size) {
  return Affine::scaling(size.width / area.width, size.height / area.height) *
         Affine::translation(-area.x, -area.y);
}

int LayerPlanner::add_picture(RasterDraft& draft, Size size, const Texels& texels) {
  const auto draw = [&](Target& target) {
    place_plainly(target, picture_, {extent_}, to_pixels(extent_, size));
  };
  return draft.add_source(builder_.texture(size, texels, draw), size);
}

int LayerPlanner::add_input(RasterDraft& draft, const Layer& input, const Parent& parent, Size size,
                            const Texels& texels) {
  const auto draw = [&](Target& target) { draw_input(target, input, parent); };
  return draft.add_source(builder_.texture(size, texels, draw), size);
}

Picture LayerPlanner::shaded(const ShaderEffect& effect, const Rect& area, Size size,
                             const Box& needed, bool has_picture) {
  const shader::Program& program = shader::program_of(effect.shader);
  Texels texels{ColorSpace::sdr, false, Alpha::straight};
  if (program.pixels == ShaderPixels::linear) {
    const bool is_alone = has_picture && effect.inputs.empty();
    texels = {is_alone ? working_space(picture_, target_.space) : target_.space, true};
  }
  const Key place = mixed_key(place_, effects_left_);
  const Affine way = to_pixels(area, size);
  RasterDraft draft;
  draft.work.is_bottom_up = program.is_bottom_up;
  StepWriter writer(effect, draft, {size, way.stretch(), 0, place});

  const auto surface_of_input = [&](const Layer& input, int index) {
    if (const std::optional<Vec2> own = own_size(input)) {
      const Size pixels = checked_size(own->x, own->y, program.info.name);
      return add_input(draft, input, {*own, to_pixels({0, 0, own->x, own->y}, pixels), place},
                       pixels, texels);
    }
    const Vec2 box = has_picture ? placement_.extent : placement_.source_size;
    return add_input(draft, input, {box, way, mixed_key(place, index)}, size, texels);
  };
  Texels of_picture = texels;
  if (program.premultiplies_picture) of_picture.alpha = Alpha::premultiplied;
  std::vector<int> textures;
  for (const shader::Texture& texture : program.textures) {
    const auto input = texture.role == Role::input
                           ? effect.inputs.find(program.info.inputs[texture.index].name)
                           : effect.inputs.end();
    if (input != effect.inputs.end() && input->second) {
      textures.push_back(surface_of_input(*input->second, texture.index));
    } else if (texture.role == Role::wave || texture.role == Role::spectrum) {
      textures.push_back(surface_of_input(
          {.source = sound_picture(effect, texture), .size = {auto_length, auto_length}}, -1));
    } else if (texture.role == Role::picture && has_picture) {
      textures.push_back(add_picture(draft, size, of_picture));
    } else if (texture.role == Role::previous_picture && has_picture) {
      const int present = add_picture(draft, size, of_picture);
      const Key kept = draft.work.surfaces[present].stores = writer.history(texture.role);
      textures.push_back(draft.add_surface({.size = size, .recalls = kept}));
    } else if (texture.role == Role::volume) {
      textures.push_back(draft.add_surface({.is_volume = true}));
    } else {
      textures.push_back(draft.add_surface({.size = size}));
    }
  }
  writer.write(std::move(textures), needed, texels.space);
  Picture result = builder_.raster(std::move(draft), texels);
  result.to_local = to_pixels(area, result.readable.size()).inverse();
  result.depth_bits = picture_.depth_bits;
  return result;
}

bool LayerPlanner::load(const ShaderEffect& generator) {
  const Rect area{0, 0, placement_.source_size.x, placement_.source_size.y};
  const Size size = checked_size(area.width, area.height, generator.shader.info().name);
  picture_ = shaded(generator, area, size, image::whole(size), false);
  picture_.readable =
      intersect(enclosing(picture_.to_local.inverse()(placement_.crop)), picture_.readable);
  picture_.to_local = placement_.source_to_local * picture_.to_local;
  return !picture_.readable.empty();
}

void LayerPlanner::apply(const ShaderEffect& effect) {
  const Vec2 density = placement_.source_to_local.inverse().stretch();
  const Size size = checked_size(extent_.width * density.x, extent_.height * density.y,
                                 effect.shader.info().name);
  // As in `grid`, a region that follows a moving layer must be worth it.
  const Box whole = image::whole(size);
  const Box needed =
      intersect(snapped_out(enclosing(grown(to_pixels(extent_, size)(needed_), 4, 4)), 64), whole);
  const bool saves = shader::program_of(effect.shader).reach && !needed.empty() &&
                     needed.area() < whole.area() / 2;
  picture_ = shaded(effect, extent_, size, saves ? needed : whole, true);
}

}  // namespace stagelight::plan
