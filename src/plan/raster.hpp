#pragma once

#include <optional>

#include "plan/graph.hpp"
#include "shader/program.hpp"

// The inside of a raster pass: surfaces that only it sees, and the steps that draw them.

namespace stagelight::plan {

enum class TexelFormat { unorm16, half, single };

/// Starts transparent, unless it has a source or recalls something.
struct Surface {
  Size size{1, 1};
  TexelFormat format = TexelFormat::half;
  bool is_volume = false;
  std::optional<int> source{};  ///< Among the pass's.
  Key recalls = 0;  ///< It starts as the surface of its size that an earlier frame stored so.
  Key stores = 0;
};

struct RasterStep {
  std::shared_ptr<const shader::Module> module{};
  int target = 0;
  std::vector<int> textures{};  ///< Surfaces, never the target.
  /// Among the pass's tables.
  int parameters = 0;
  int builtins = 0;
  std::optional<int> geometry{};
  std::uint32_t vertex_count = 0;
  std::uint32_t instance_count = 1;
  Box region{};  ///< Of the target. The rest is not looked at.
  bool draws_over = false;
  bool has_depth = false;
  bool is_multisampled = false;
};

struct RasterWork {
  std::vector<Surface> surfaces{};
  std::vector<RasterStep> steps{};  ///< The last one's target is the result.
  bool is_bottom_up = false;        ///< Sources and result are flipped on their way.
  bool result_is_straight = false;  ///< It is premultiplied on its way.
  float ceiling = 1;                ///< Of the result's colour.
};

/// A raster pass that is being filled.
class RasterDraft {
 public:
  int add_surface(const Surface& surface);
  int add_source(ImageId image, Size size);
  int add_table(std::shared_ptr<const effect::Table> table);
  /// Named by its contents, so that a block that has not changed is not uploaded again.
  int add_block(std::vector<float> values);

  RasterPass pass{};
  RasterWork work{};
  Key salt = 0;  ///< For what the result depends on beyond the pass itself: its history.
};

}  // namespace stagelight::plan
