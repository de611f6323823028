#version 450
#include "vulkan/shaders/texels.glsl"

layout(binding = 2, rgba16f) uniform writeonly image2D target;

void main() {
  if (is_outside()) return;
  mat4x2 pairs;
  for (uint channel = 0; channel < 4; ++channel) pairs[channel] = unpackHalf2x16(planes.at[pair_index(channel)]);
  mat2x4 pixels = transpose(pairs);
  ivec2 at = first_texel();
  imageStore(target, at, pixels[0]);
  if (at.x + 1 < size.x) imageStore(target, at + ivec2(1, 0), pixels[1]);
}
