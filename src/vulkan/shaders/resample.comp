#version 450
#include "vulkan/shaders/language.glsl"
#include "vulkan/shaders/samples.glsl"

layout(local_size_x = resample_threads) in;
layout(constant_id = 0) const int source_type = u8_samples;

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Channels { ResampleArguments of[]; };
layout(push_constant) uniform Push { Channels channels; };

// One component for each of the group's four rows.
shared vec4 columns[resample_columns];

void main() {
  ResampleArguments job = channels.of[gl_WorkGroupID.z];
  int first = int(gl_WorkGroupID.x) * job.group_outputs;
  int top = 4 * int(gl_WorkGroupID.y);
  // Subsampled channels need fewer groups.
  if (first >= job.across.count || top >= job.down.count) return;
  int last = min(first + job.group_outputs, job.across.count) - 1;
  Table across = Table(job.across.table);
  Table down = Table(job.down.table);
  int left = int(min(across.values[first], across.values[last]));
  int width = int(abs(across.values[last] - across.values[first])) + job.across.taps;

  ivec4 rows = min(top + ivec4(0, 1, 2, 3), job.down.count - 1);
  ivec4 starts = ivec4(down.values[rows.x], down.values[rows.y], down.values[rows.z], down.values[rows.w]);
  ivec4 weights = job.down.count + rows * job.down.taps;
  for (int column = int(gl_LocalInvocationID.x); column < width; column += resample_threads) {
    uvec4 index = index_of(job.source, ivec4(left + column), starts);
    vec4 sum = vec4(0);
    for (int tap = 0; tap < job.down.taps; ++tap, index += uint(job.source.stride)) {
      ivec4 at = weights + tap;
      sum += read_codes(job.source, source_type, index) *
             vec4(down.values[at.x], down.values[at.y], down.values[at.z], down.values[at.w]);
    }
    columns[column] = sum;
  }
  barrier();

  int x = first + int(gl_LocalInvocationID.x);
  if (x > last) return;
  int start = int(across.values[x]) - left;
  int first_weight = job.across.count + x * job.across.taps;
  vec4 sum = vec4(0);
  for (int tap = 0; tap < job.across.taps; ++tap) sum += columns[start + tap] * across.values[first_weight + tap];
  uvec4 stored = to_stored(job.target, sum * job.gain + job.bias);
  [[unroll]] for (int row = 0; row < 4; ++row) {
    if (top + row < job.down.count) write_stored(job.target, x, top + row, stored[row]);
  }
}
