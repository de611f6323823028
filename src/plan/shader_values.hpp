#pragma once

#include "plan/recent.hpp"
#include "shader/program.hpp"
#include "stagelight/frame.hpp"

// What a user's shader is told: its parameters, the built-in values and the sound.

namespace stagelight::plan {

/// Where and when one pass runs.
struct Circumstances {
  Size size;
  Vec2 density;
  int pass_index;
  Key place;
};

/// Colours are brought into the `space` of the shader's pictures.
std::vector<float> parameter_block(const ShaderEffect& effect, ColorSpace space);

std::vector<float> builtin_block(const ShaderEffect& effect, const Circumstances& where);

/// A grey picture of the wave or the spectrum, with a row for each channel.
Frame sound_picture(const ShaderEffect& effect, const shader::Texture& texture);

}  // namespace stagelight::plan
