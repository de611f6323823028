// The Builder's part in raster passes.

#include "plan/raster.hpp"

#include <fmt/core.h>

#include "plan/builder.hpp"
#include "stagelight/error.hpp"
#include "stagelight/limits.hpp"

namespace stagelight::plan {
namespace {

Key key_of(const RasterDraft& draft, const Graph& graph) {
  Key key = mixed_key(draft.salt, draft.work.ceiling, draft.work.result_is_straight,
                      draft.work.is_bottom_up);
  for (const ImageId source : draft.pass.sources) key = mixed_key(key, graph.images[source].key);
  for (const auto& table : draft.pass.tables) key = mixed_key(key, table->id);
  for (const Surface& surface : draft.work.surfaces) {
    key = mixed_key(key, surface.size, surface.format, surface.source.value_or(-1), surface.recalls,
                    surface.stores);
  }
  for (const RasterStep& step : draft.work.steps) {
    key = mixed_key(key, step.module->id, step.target, step.vertex_count, step.region,
                    step.has_depth, step.is_multisampled);
    for (const int texture : step.textures) key = mixed_key(key, texture);
  }
  return key;
}

}  // namespace

Size checked_size(double width, double height, std::string_view user) {
  const Vec2 whole{std::max(std::round(width), 1.0), std::max(std::round(height), 1.0)};
  if (whole.x <= limits::pixels_per_side && whole.y <= limits::pixels_per_side)
    return {static_cast<int>(whole.x), static_cast<int>(whole.y)};
  throw Error(ErrorCode::limit_exceeded,
              fmt::format("{} needs a picture of {}x{}, past the limit of {} pixels a side", user,
                          whole.x, whole.y, limits::pixels_per_side));
}

int RasterDraft::add_surface(const Surface& surface) {
  work.surfaces.push_back(surface);
  return static_cast<int>(work.surfaces.size()) - 1;
}

int RasterDraft::add_source(ImageId image, Size size) {
  pass.sources.push_back(image);
  return add_surface({.size = size, .source = static_cast<int>(pass.sources.size()) - 1});
}

int RasterDraft::add_table(std::shared_ptr<const effect::Table> table) {
  pass.tables.push_back(std::move(table));
  return static_cast<int>(pass.tables.size()) - 1;
}

int RasterDraft::add_block(std::vector<float> values) {
  if (values.empty()) values.resize(4);  // Vulkan has no empty buffers.
  Key key = 0;
  for (const float value : values) key = mixed_key(key, value);
  return add_table(std::make_shared<const effect::Table>(effect::Table{key, std::move(values)}));
}

ImageId Builder::texture(Size size, const Texels& texels,
                         const std::function<void(Target&)>& draw) {
  const color::Light light = texels.light();
  Target target{
      size,
      {half_floats(true), {.transfer = light.transfer, .primaries = light.primaries}, texels.alpha},
      texels.space};
  draw(target);
  cull_hidden(target);
  return add_composite(std::move(target));
}

Picture Builder::raster(RasterDraft draft, const Texels& texels) {
  constexpr float largest_half = 65504;
  draft.work.ceiling = texels.in_linear_light ? largest_half : 1;
  draft.work.result_is_straight = texels.alpha == Alpha::straight;
  const Size size = draft.work.surfaces[draft.work.steps.back().target].size;
  const Key key = key_of(draft, graph_);
  draft.pass.work = std::make_shared<const RasterWork>(std::move(draft.work));
  graph_.has_raster_passes = true;
  const color::Light light = texels.light();
  return {.image = add_image({half_floats(true), size, key, std::move(draft.pass)}),
          .coding = {half_floats(true),
                     {.transfer = light.transfer, .primaries = light.primaries},
                     Alpha::premultiplied},
          .readable = image::whole(size),
          .light = light};
}

}  // namespace stagelight::plan
