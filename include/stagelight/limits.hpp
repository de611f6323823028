#pragma once

#include <cstddef>

/// Input past these is refused with ErrorCode::limit_exceeded before any large allocation.
namespace stagelight::limits {

/// Of a canvas, a source or an intermediate picture.
inline constexpr int pixels_per_side = 16384;
inline constexpr int layers = 4096;  ///< In one scene, groups' members and inputs included.
inline constexpr int nesting = 32;
inline constexpr int effects_per_layer = 64;
inline constexpr int passes_per_effect = 64;
inline constexpr std::size_t mesh_vertices = 16'000'000;  ///< And three times as many indices.
inline constexpr std::size_t scene_file_bytes = std::size_t{64} << 20U;

}  // namespace stagelight::limits
