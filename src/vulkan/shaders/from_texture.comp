#version 450
#include "vulkan/shaders/texels.glsl"

layout(binding = 2) uniform sampler2D source;

// Whatever a user's shader wrote, what goes on is finite and in range.
vec4 pixel_at(ivec2 at) {
  vec4 pixel = texelFetch(source, min(at, size - 1), 0);
  bvec4 is_nan = greaterThan(floatBitsToUint(pixel) & 0x7fffffffu, uvec4(0x7f800000u));
  pixel = clamp(mix(pixel, vec4(0), is_nan), vec4(0), vec4(vec3(ceiling), 1));
  return premultiplies != 0 ? vec4(pixel.rgb * pixel.a, pixel.a) : pixel;
}

void main() {
  if (is_outside()) return;
  mat4x2 pairs = transpose(mat2x4(pixel_at(first_texel()), pixel_at(first_texel() + ivec2(1, 0))));
  for (uint channel = 0; channel < 4; ++channel) planes.at[pair_index(channel)] = packHalf2x16(pairs[channel]);
}
