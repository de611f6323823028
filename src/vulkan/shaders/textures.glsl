// The caller's images, read and written in place. A shader is built with READS_TEXTURES or
// WRITES_TEXTURES only for the dispatches that have such images.

// The largest value of a texel's component.
float largest_stored(ChannelArguments channel) {
  return channel.type == u16_samples ? 65535.0 : float((1 << channel.bits) - 1);
}

#ifdef READS_TEXTURES
#extension GL_EXT_samplerless_texture_functions : require

// No more than this many planes are bound. Indices are constants, which every device allows.
layout(constant_id = 3) const int texture_count = 16;
layout(set = 1, binding = 0) uniform texture2D textures[16];

vec4 read_texels(ChannelArguments channel, ivec4 x, ivec4 y) {
  x = x * channel.step + int(channel.first.x);
  mat4 texels = mat4(0);
#define FETCH(slot, lane) texelFetch(textures[slot], ivec2(x[lane], y[lane]), 0)
#define READ_IF(slot) \
  if (slot < texture_count && channel.texture == slot + 1) texels = mat4(FETCH(slot, 0), FETCH(slot, 1), FETCH(slot, 2), FETCH(slot, 3));
  READ_IF(0) READ_IF(1) READ_IF(2) READ_IF(3) READ_IF(4) READ_IF(5) READ_IF(6) READ_IF(7)
  READ_IF(8) READ_IF(9) READ_IF(10) READ_IF(11) READ_IF(12) READ_IF(13) READ_IF(14) READ_IF(15)
  texels = transpose(texels);
  uint component = channel.first.y;
  vec4 values = component < 2 ? (component == 0 ? texels[0] : texels[1]) : (component == 2 ? texels[2] : texels[3]);
  if (channel.type == f16_samples) return from_stored(channel, f16_samples, to_half_bits(values));
  return from_stored(channel, u16_samples, uvec4(values * largest_stored(channel) + 0.5));
}
#endif

// `type` is the channel's, or `in_texture`.
vec4 read_at(ChannelArguments channel, int type, ivec4 x, ivec4 y) {
#ifdef READS_TEXTURES
  if (type == in_texture) return read_texels(channel, x, y);
#endif
  return read_codes(channel, type, index_of(channel, x, y));
}

#ifdef WRITES_TEXTURES
layout(set = 1, binding = 1) writeonly uniform image2D target_planes[4];

// What an image store turns into the same bits as a buffer would get.
vec4 to_texels(ChannelArguments channel, vec4 codes) {
  uvec4 stored = to_stored(channel, codes);
  return channel.type == f16_samples ? from_stored(channel, f16_samples, stored) : vec4(stored) / largest_stored(channel);
}

// Each column of `texels` is a component, for the quad's four pixels. Those from `end` on are left out.
#define STORE_QUAD(plane, corner, end, texels)                                       \
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {                                  \
    ivec2 at = corner + ivec2(lane & 1, lane >> 1);                                  \
    if (all(lessThan(at, end))) imageStore(target_planes[plane], at, transpose(texels)[lane]); \
  }
#endif
