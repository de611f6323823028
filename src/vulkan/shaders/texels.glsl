// What the two shaders share that move a picture between planes of half floats and a texture. A
// thread moves two neighbouring pixels.

#extension GL_EXT_buffer_reference : require

layout(local_size_x = 16, local_size_y = 16) in;

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Pairs { uint at[]; };
layout(push_constant) uniform Push {
  Pairs planes;
  ivec2 size;
  uint row_pairs;
  uint plane_pairs;
  int flips;
  int premultiplies;
  float ceiling;
};

ivec2 first_texel() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy) * ivec2(2, 1);
  return ivec2(at.x, flips != 0 ? size.y - 1 - at.y : at.y);
}

bool is_outside() { return any(greaterThanEqual(ivec2(gl_GlobalInvocationID.xy) * ivec2(2, 1), size)); }

uint pair_index(uint channel) {
  return channel * plane_pairs + gl_GlobalInvocationID.y * row_pairs + gl_GlobalInvocationID.x;
}
