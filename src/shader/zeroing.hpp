#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace stagelight::shader {

/// Valid SPIR-V in which every variable starts at zero. Many published shaders read one before they
/// set it, and work because their authors' drivers gave them zero; Mesa's gives NaN.
std::vector<std::uint32_t> with_zeroed_variables(std::span<const std::uint32_t> code);

}  // namespace stagelight::shader
