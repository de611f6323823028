#version 450
#include "vulkan/shaders/language.glsl"
#include "vulkan/shaders/samples.glsl"

layout(local_size_x = warp_group_width, local_size_y = warp_group_height) in;
layout(constant_id = 0) const int source_type = u8_samples;
layout(constant_id = 1) const int kernel = bicubic_kernel;

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Channels { WarpArguments of[]; };
layout(push_constant) uniform Push { Channels channels; };

void main() {
  WarpArguments job = channels.of[gl_WorkGroupID.z];
  ivec2 at = ivec2(gl_GlobalInvocationID.xy) * ivec2(4, 1);
  if (at.x >= job.target_size[0] || at.y >= job.target_size[1]) return;
  vec4 x = vec4(at.x + ivec4(0, 1, 2, 3));
  vec4 across = warped_place(job.x[0], job.x[1], job.x[2], x, vec4(at.y), job.source_size[0]);
  vec4 down = warped_place(job.y[0], job.y[1], job.y[2], x, vec4(at.y), job.source_size[1]);
  Weights column_weights = kernel_weights(kernel, across - floor(across));
  Weights row_weights = kernel_weights(kernel, down - floor(down));
  uvec4 corner = index_of(job.source, ivec4(across) - 2, ivec4(down) - 2);

  int radius = max(kernel, 1);
  vec4 sum = vec4(0);
  [[unroll]] for (int row = 3 - radius; row < 3 + radius; ++row) {
    vec4 row_sum = vec4(0);
    [[unroll]] for (int column = 3 - radius; column < 3 + radius; ++column) {
      row_sum += read_codes(job.source, source_type, corner + uint(row * job.source.stride + column)) * column_weights.of[column];
    }
    sum += row_sum * row_weights.of[row];
  }
  uvec4 stored = to_stored(job.target, sum);
  write_pair(job.target, at.x, at.y, stored.xy);
  write_pair(job.target, at.x + 2, at.y, stored.zw);
}
